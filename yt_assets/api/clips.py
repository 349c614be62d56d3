"""Highlights, reels and frames."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from yt_assets import settings
from yt_assets.api.arguments import Day, check_count, parse_day, parse_time
from yt_assets.api.outputs import output_path
from yt_assets.api.searching import MAX_RESULTS, search
from yt_assets.api.videos import list_videos, stored_id
from yt_assets.errors import NotFoundError, UsageError
from yt_assets.files import write_atomically
from yt_assets.library import videos as stored
from yt_assets.library.database import open_library
from yt_assets.records import Stage, Video, Watcher

if TYPE_CHECKING:
    from yt_assets.documents.frames import Frame, Scenes
    from yt_assets.documents.highlights import Clip
    from yt_assets.documents.supercut import Reel

MAX_MINUTES, MAX_FRAMES = 600, 300


@dataclass(frozen=True)
class Highlights:
    clips: list["Clip"]
    name: str  # the day, the query or the video, for a file's name
    markdown: str
    path: Path | None
    note: str | None  # why there are none


def compile_highlights(
    since: Day = None,
    max_minutes: float = 20,
    *,
    query: str | None = None,
    videos: Sequence[str] = (),
    channel: str | None = None,
    out: str | Path | None = None,
    watcher: Watcher | None = None,
) -> Highlights:
    """Clips that last at most `max_minutes` in all: those that best match `query`, or else the videos' highlights.

    With nothing else to go by, the videos are those published today.
    """
    from yt_assets.documents import highlights
    from yt_assets.documents.rendering import render

    if not 0 < max_minutes <= MAX_MINUTES:
        raise UsageError(f"max_minutes must be over 0 and at most {MAX_MINUTES}, not {max_minutes:g}.")
    day = parse_day(since or (None if query or videos or channel else "today"), "since")
    named = [_video(each) for each in videos]
    current, budget_s, progress = settings.load(), max_minutes * 60, (watcher or Watcher()).overall
    if query:
        k = min(math.ceil(budget_s / highlights.USUAL_S) + 5, MAX_RESULTS)
        scopes = [video.video_id for video in named] or [""]
        hits = [hit for scope in scopes for hit in search(query, k=k, video=scope, channel=channel, since=day).hits]
        hits = highlights.on_subject(current, query, sorted(hits, key=lambda hit: -hit.score))
        clips = highlights.of_hits(current, hits, _videos([hit.video_id for hit in hits]), budget_s, progress)
        note = None if hits else "Nothing in the library is about that. Try other words."
    else:
        chosen = [each for each in named or list_videos(None, day, channel) if each.stage.reached(Stage.TRANSCRIBED)]
        clips = highlights.of_videos(current, chosen, budget_s, progress)
        note = None if chosen else f"No fetched video {f'was published since {day}' if day else 'matches'}."
    subjects = [query and f"“{query}”", *(video.name for video in named[:3]), channel, f"since {day}" if day else None]
    markdown = render("highlights.md.jinja", subject=", ".join(filter(None, subjects)), clips=clips)
    name = query or channel or (named[0].video_id if named else str(day))
    if path := output_path(out, f"{name} highlights", ".md", None) if out else None:
        write_atomically(path, markdown)
    return Highlights(clips, name, markdown, path, None if clips else note or "No clip fits in that time.")


def supercut(
    since: Day = None,
    max_minutes: float = 20,
    *,
    query: str | None = None,
    videos: Sequence[str] = (),
    channel: str | None = None,
    out: str | Path | None = None,
    keep_clips: bool = False,
    watcher: Watcher | None = None,
) -> "Reel":
    """The clips of `compile_highlights` as one 720p video. A clip that fails is left out, and listed."""
    from yt_assets.documents.supercut import make_reel

    found = compile_highlights(since, max_minutes, query=query, videos=videos, channel=channel, watcher=watcher)
    if not found.clips:
        raise NotFoundError(found.note)
    sources = _videos([clip.video_id for clip in found.clips])
    target = output_path(out, found.name, ".mp4", "supercuts")
    return make_reel(settings.load(), found.clips, sources, target, keep_clips, (watcher or Watcher()).overall)


def frame(video: str, at: str | float, out: str | Path | None = None) -> "Frame":
    """The picture at a time such as `83` or `"1:23"`, as PNG, or as JPEG if `out` ends so."""
    from yt_assets.documents.frames import frames_at

    at_s, shown = parse_time(at), _video(video)
    target = output_path(out, f"{shown.video_id}_{at_s:g}s", ".png .jpg .jpeg", None) if out else None
    is_png = target is None or target.suffix.lower() == ".png"
    [taken] = frames_at(settings.load(), shown, [at_s], "png" if is_png else "jpg")
    if target:
        write_atomically(target, taken.path.read_bytes())
    return replace(taken, path=target or taken.path)


def frames(video: str, limit: int = 40, *, watcher: Watcher | None = None) -> "Scenes":
    """A frame of each distinct slide or scene: at most `limit`, those that are shown longest."""
    from yt_assets.documents.frames import distinct_frames

    check_count(limit, "limit", MAX_FRAMES)
    return distinct_frames(settings.load(), _video(video), limit, (watcher or Watcher()).overall)


def _video(video: str) -> Video:
    video_id = stored_id(video)
    with open_library(settings.load().home) as db:
        return stored.get(db, video_id)


def _videos(ids: list[str]) -> dict[str, Video]:
    with open_library(settings.load().home) as db:
        return stored.find(db, ids)

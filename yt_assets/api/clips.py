"""Highlights, reels and frames."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from yt_assets import settings
from yt_assets.api.arguments import Day, check_count, parse_day, parse_time
from yt_assets.api.outputs import output_path
from yt_assets.api.searching import MAX_RESULTS, search
from yt_assets.api.videos import channel_hint
from yt_assets.documents import highlights
from yt_assets.documents.frames import Frame, Scenes, distinct_frames, frames_at, video_to_show
from yt_assets.documents.highlights import Clip
from yt_assets.documents.rendering import render
from yt_assets.documents.supercut import Reel, make_reel
from yt_assets.errors import NotFoundError, UsageError
from yt_assets.library import made_files
from yt_assets.library import videos as stored
from yt_assets.library.database import open_library
from yt_assets.records import Progress, Stage, Video, Watcher
from yt_assets.settings import Settings
from yt_assets.sources.resolver import stored_video
from yt_assets.text import clean, file_name

MAX_MINUTES, MAX_FRAMES = 600, 300


@dataclass(frozen=True)
class Highlights:
    clips: list[Clip]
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
    current = settings.load()
    found = _highlights(current, since, max_minutes, query, videos, channel, (watcher or Watcher()).overall)
    if not out:
        return found
    target = output_path(current.home, out, Path(f"{file_name(f'{found.name} highlights')}.md"), ".md")
    return replace(found, path=made_files.write(current.home, target, found.markdown))


def _highlights(
    current: Settings,
    since: Day,
    max_minutes: float,
    query: str | None,
    videos: Sequence[str],
    channel: str | None,
    progress: Progress,
) -> Highlights:
    if not 0 < max_minutes <= MAX_MINUTES:
        raise UsageError(f"max_minutes must be over 0 and at most {MAX_MINUTES}, not {max_minutes:g}.")
    day = parse_day(since or (None if query or videos or channel else "today"), "since")
    home, budget_s = current.home, max_minutes * 60
    named = [stored_video(home, each) for each in videos]
    if query:
        k = min(math.ceil(budget_s / highlights.USUAL_S) + 5, MAX_RESULTS)
        scopes = [video.video_id for video in named] or [""]
        hits = [hit for scope in scopes for hit in search(query, k=k, video=scope, channel=channel, since=day).hits]
        # A match in a summary's text has no moment.
        hits = sorted((hit for hit in hits if hit.match == "strong" and hit.end_s), key=lambda hit: -hit.score)
        clips = highlights.of_hits(current, hits, _videos(home, [hit.video_id for hit in hits]), budget_s, progress)
        note = None if hits else "Nothing in the library is about that. Try other words."
    else:
        chosen = [each for each in named or _newest(home, day, channel) if each.stage.reached(Stage.TRANSCRIBED)]
        clips = highlights.of_videos(current, chosen, budget_s, progress)
        note = None if chosen else f"No fetched video {f'was published since {day}' if day else 'matches'}."
    subjects = [query and f"“{query}”", *(video.name for video in named[:3]), channel, f"since {day}" if day else None]
    markdown = render("highlights.md.jinja", subject=", ".join(filter(None, subjects)), clips=clips)
    name = query or channel or (named[0].video_id if named else str(day))
    return Highlights(
        clips, name, markdown, None, None if clips else channel_hint(channel) or note or "No clip fits in that time."
    )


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
) -> Reel:
    """The clips of `compile_highlights` as one 720p video. A clip that fails is left out, and listed."""
    current, progress = settings.load(), (watcher or Watcher()).overall
    found = _highlights(current, since, max_minutes, query, videos, channel, progress)
    if not found.clips:
        raise NotFoundError(found.note)
    sources = _videos(current.home, [clip.video_id for clip in found.clips])
    target = output_path(current.home, out, current.home / "supercuts" / f"{file_name(found.name)}.mp4", ".mp4")
    return make_reel(current, found.clips, sources, target, keep_clips, progress)


def frame(video: str, at: str | float, out: str | Path | None = None) -> Frame:
    """The picture at a time such as `83` or `"1:23"`, as PNG, or as JPEG if `out` ends so."""
    current, at_s = settings.load(), parse_time(at)
    shown, media = video_to_show(current, video)
    target = output_path(current.home, out, Path(f"{shown.video_id}_{at_s:g}s.png"), ".png .jpg .jpeg") if out else None
    is_png = target is None or target.suffix.lower() == ".png"
    [taken] = frames_at(current, shown, [at_s], "png" if is_png else "jpg", media)
    return replace(taken, path=made_files.write(current.home, target, taken.path.read_bytes())) if target else taken


def frames(video: str, limit: int = 40, *, watcher: Watcher | None = None) -> Scenes:
    """A frame of each distinct slide or scene: at most `limit`, those that are shown longest."""
    check_count(limit, "limit", MAX_FRAMES)
    current = settings.load()
    return distinct_frames(current, *video_to_show(current, video), limit, (watcher or Watcher()).overall)


def _videos(home: Path, ids: list[str]) -> dict[str, Video]:
    with open_library(home) as db:
        return stored.find(db, ids)


def _newest(home: Path, day: date | None, channel: str | None) -> list[Video]:
    with open_library(home) as db:
        return stored.newest(db, None, day, clean(channel or "") or None, None, 0)

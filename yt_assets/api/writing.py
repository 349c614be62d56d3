"""Summaries and the daily digest."""

from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any

from yt_assets import settings
from yt_assets.api.arguments import Day, parse_day, video_id_of
from yt_assets.api.fetching import Fetched
from yt_assets.errors import UsageError
from yt_assets.library import summaries, videos
from yt_assets.library.database import open_library
from yt_assets.library.summaries import Highlight, Summary
from yt_assets.records import FIRST_DIGEST_DAY, Failure, Watcher, now


@dataclass(frozen=True)
class DigestEntry:
    video_id: str
    title: str | None
    url: str
    theme: str
    summarized: bool
    moments: list[Highlight]


@dataclass(frozen=True)
class Unfinished:
    video_id: str
    title: str | None
    failure: Failure | None  # None while it waits for its turn


@dataclass(frozen=True)
class Digest:
    date: str
    path: Path
    html_path: Path
    videos: list[DigestEntry]
    unfinished: list[Unfinished]


def save_summary(
    video: str,
    summary_md: str,
    highlights: str | list[dict[str, Any]] | None = None,
    qa: str | list[dict[str, Any]] | None = None,
    *,
    model: str | None = None,
) -> Summary:
    """Store a summary. A highlight is `{"quote", "label"}`, which is located and timed, or `{"start_s", "label"}`."""
    from yt_assets.documents.summaries import save

    return save(settings.load(), video_id_of(video), summary_md, highlights, qa, model)


def summarize(*named: str, force: bool = False, watcher: Watcher | None = None) -> Fetched:
    """Have the writer summarize these videos, or all that lack a summary. `force` writes a newer one."""
    from yt_assets.models.writer import Writer
    from yt_assets.pipeline import runs

    current = settings.load()
    Writer(current)
    with open_library(current.home) as db:
        ids = [videos.get(db, video_id_of(each)).video_id for each in named] or summaries.wanted(db, limit=None)
    return Fetched(runs.summarize(current, watcher or Watcher(), ids, force))


def digest(day: Day = None, *, watcher: Watcher | None = None) -> Digest:
    """Write a day's digest, today's by default, as Markdown and as a page."""
    current = settings.load()
    today = now().astimezone(current.zone).date()
    chosen = parse_day(day, "date", today) or today
    if not FIRST_DIGEST_DAY <= chosen <= today + timedelta(days=1):
        raise UsageError(f"The date must be from {FIRST_DIGEST_DAY} to tomorrow, not {chosen}.")
    from yt_assets.pipeline import runs

    (watcher or Watcher()).overall("writing the digest", 0, 1)
    written = runs.digest(current, chosen)
    entries = [
        DigestEntry(each.video.video_id, each.video.title, each.video.url, theme.name, bool(each.summary), each.moments)
        for theme in written.themes
        for each in theme.entries
    ]
    unfinished = [Unfinished(video.video_id, video.title, video.failure) for video in written.unfinished]
    return Digest(chosen.isoformat(), written.markdown_path, written.html_path, entries, unfinished)

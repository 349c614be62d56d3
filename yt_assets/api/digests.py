"""The daily digest."""

from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from yt_assets import days, settings
from yt_assets.api.arguments import Day, parse_day
from yt_assets.errors import UsageError
from yt_assets.library.summaries import Highlight
from yt_assets.records import FIRST_DIGEST_DAY, Failure, Watcher
from yt_assets.serve import runs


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


def digest(day: Day = None, *, watcher: Watcher | None = None) -> Digest:
    """Write a day's digest, today's by default, as Markdown and as a page."""
    current = settings.load()
    today = days.today()
    chosen = parse_day(day, "date") or today
    if not FIRST_DIGEST_DAY <= chosen <= today + timedelta(days=1):
        raise UsageError(f"The date must be from {FIRST_DIGEST_DAY} to tomorrow, not {chosen}.")
    (watcher := watcher or Watcher()).overall("writing the digest", 0, 1)
    written = runs.digest(current, watcher, chosen)
    page = written.page
    entries = [
        DigestEntry(each.video.video_id, each.video.title, each.video.url, theme.name, bool(each.summary), each.moments)
        for theme in page.themes
        for each in theme.cards
    ]
    unfinished = [Unfinished(video.video_id, video.title, video.failure) for video in page.failed + page.waiting]
    return Digest(chosen.isoformat(), written.markdown_path, written.html_path, entries, unfinished)

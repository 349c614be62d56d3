"""The daily digest."""

from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from yt_assets import days, settings
from yt_assets.api.arguments import Day, parse_day
from yt_assets.documents import delivery
from yt_assets.documents.delivery import Sending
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
    undelivered: list[Sending]  # the services in YT_DIGEST_TO that did not take it, and why


def digest(day: Day = None, *, send: bool = False, watcher: Watcher | None = None) -> Digest:
    """Write a day's digest, today's by default, as Markdown and as a page.

    From its time on, today's also goes to YT_DIGEST_TO, once. With `send`, any digest goes at any time.
    """
    current = settings.load()
    today = days.today()
    chosen = parse_day(day, "date") or today
    if not FIRST_DIGEST_DAY <= chosen <= today + timedelta(days=1):
        raise UsageError(f"The date must be from {FIRST_DIGEST_DAY} to tomorrow, not {chosen}.")
    if send and not current.digest_to:
        raise UsageError("There is nowhere to send it. Set YT_DIGEST_TO.")
    (watcher := watcher or Watcher()).overall("writing the digest", 0, 1)
    written = runs.digest(current, watcher, chosen)
    page, undelivered = written.page, delivery.failures(current, chosen)
    if send:
        undelivered = [each for each in delivery.send(current, chosen, asked=True) if each.error]
    entries = [
        DigestEntry(each.video.video_id, each.video.title, each.video.url, theme.name, bool(each.summary), each.moments)
        for theme in page.themes
        for each in theme.cards
    ]
    unfinished = [Unfinished(video.video_id, video.title, video.failure) for video in page.failed + page.waiting]
    return Digest(chosen.isoformat(), written.markdown_path, written.html_path, entries, unfinished, undelivered)

"""Subscriptions and channel listings."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, date, timedelta
from itertools import islice

from yt_assets import days, settings, text
from yt_assets.api.arguments import Day, check_count, parse_day
from yt_assets.errors import UsageError
from yt_assets.ingest import subscriptions as following
from yt_assets.ingest.subscriptions import Subscribed as Subscribed
from yt_assets.library.database import open_library
from yt_assets.library.subscriptions import Subscription, everything
from yt_assets.records import Watcher
from yt_assets.sources.registry import Sources


def subscribe(
    sources: str | Sequence[str],
    *,
    min_duration_s: int | None = None,
    shorts: bool | None = None,
    streams: bool | None = None,
    title_filter: str | None = None,
    since: Day = None,
    watcher: Watcher | None = None,
) -> Subscribed:
    """Follow channels, playlists, podcast feeds, or everything in an export. Subscribing again changes the rules given.

    The result is a list of subscriptions. Of several, one that cannot be read is in its `failed` and stops no other.
    """
    if min_duration_s is not None and min_duration_s < 0:
        raise UsageError("The minimum duration cannot be negative.")
    if (start := parse_day(since, "since")) and start > days.today() + timedelta(days=1):
        raise UsageError(f"since must be tomorrow at the latest, not {start}.")
    given = {
        "min_duration_s": min_duration_s,
        "shorts": shorts,
        "streams": streams,
        "title_filter": title_filter and text.clean(title_filter),
        "since": start and days.start_of(start).astimezone(UTC),
    }
    rules = {name: rule for name, rule in given.items() if rule is not None}
    named = [sources] if isinstance(sources, str) else sources
    return following.subscribe(settings.load(), named, rules, (watcher or Watcher()).overall)


def subscriptions() -> list[Subscription]:
    """What is followed, with each one's rules and its last poll."""
    with open_library(settings.load().home) as db:
        return everything(db)


@dataclass(frozen=True)
class ListedVideo:
    video_id: str
    url: str
    title: str | None
    channel_id: str | None
    channel: str | None
    published_at: str | None
    duration_s: int | None
    live_status: str | None


def channel_list(url: str, limit: int = 20, after: Day = None, before: Day = None) -> list[ListedVideo]:
    """A channel's, playlist's or feed's videos, unstored. Beyond a channel's newest 15, dates are approximate."""
    check_count(limit, "limit")
    first, last = parse_day(after, "after"), parse_day(before, "before")
    with closing(Sources(settings.load())) as sources:
        videos = sources.listing(url).list_dated(url, days.start_of(first) if first else None)
        dated = ((video, days.day_of(video.published) if video.published else None) for video in videos)
        chosen = ((video, day) for video, day in dated if not day or (first or date.min) <= day <= (last or date.max))
        return [
            ListedVideo(
                *(video.video_id, video.url, video.title, video.channel_id, video.channel),
                *(str(day) if day else None, video.duration_s, video.live_status),
            )
            for video, day in islice(chosen, limit)
        ]

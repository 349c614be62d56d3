"""Subscriptions, channel listings and the watch history."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time
from functools import cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from yt_assets import settings, text
from yt_assets.api.arguments import Day, check_count, parse_day
from yt_assets.errors import NotFoundError, UsageError
from yt_assets.library import subscriptions as stored
from yt_assets.library import videos
from yt_assets.library.database import open_library
from yt_assets.library.subscriptions import Subscription
from yt_assets.records import Outcome, Video, Watcher, exit_code_of, now
from yt_assets.sources.youtube import exports
from yt_assets.sources.youtube.links import ChannelLink, PlaylistLink, VideoLink, parse_link, parse_source
from yt_assets.sources.youtube.pacing import Pacer

if TYPE_CHECKING:
    from yt_assets.sources.youtube.connection import Connection


@dataclass(frozen=True)
class Discovered:
    polled: int
    videos: list[Video]
    problems: list[Outcome]  # subscriptions that could not be read

    @property
    def exit_code(self) -> int:
        return exit_code_of(self.problems, self.polled)


def subscribe(
    sources: str | Sequence[str],
    *,
    min_duration_s: int | None = None,
    shorts: bool | None = None,
    streams: bool | None = None,
    title_filter: str | None = None,
    since: Day = None,
    watcher: Watcher | None = None,
) -> list[Subscription]:
    """Follow channels, playlists, or everything in an export file. Subscribing again changes the rules given."""
    if min_duration_s is not None and min_duration_s < 0:
        raise UsageError("The minimum duration cannot be negative.")
    start = parse_day(since, "since")
    given = {
        "min_duration_s": min_duration_s,
        "shorts": shorts,
        "streams": streams,
        "title_filter": title_filter and text.clean(title_filter),
        "since": start and _midnight(start),
    }
    rules: dict[str, Any] = {name: rule for name, rule in given.items() if rule is not None}
    current = settings.load()
    named = _named(current, [sources] if isinstance(sources, str) else sources, watcher or Watcher())
    with open_library(current.home) as db:
        known = {each.subscription_id: each for each in stored.everything(db)}
        result = [_with_rules(known.get(new.subscription_id, new), rules) for new in named]
        stored.save(db, [each for each in result if each != known.get(each.subscription_id)])
    return result


def _with_rules(subscription: Subscription, rules: dict[str, Any]) -> Subscription:
    changed = replace(subscription, **rules)
    if changed == subscription or subscription.polled_at is None:
        return changed
    return replace(changed, polled_at=None, has_gap=True)  # look again at what the old rules left out


def _named(current: settings.Settings, sources: Sequence[str], watcher: Watcher) -> list[Subscription]:
    since = (now() - stored.DEFAULT_LOOK_BACK).replace(microsecond=0)
    youtube = cache(lambda: _connect(current))
    found = {}
    for index, source in enumerate(sources):
        watcher.overall("looking up", index, len(sources))
        if source == stored.ACCOUNT:
            found[source] = Subscription(source, "account", "Your YouTube subscriptions", since)
            continue
        parsed = parse_source(source)
        if isinstance(parsed, VideoLink):
            raise UsageError(f"{source} is one video. Subscribe to a channel, an @handle, a playlist or an export.")
        listed = exports.read_subscriptions(parsed) if isinstance(parsed, Path) else [(parsed, None)]
        for link, title in listed:
            key = link.playlist_id if isinstance(link, PlaylistLink) else link.channel_id
            if key is None or not isinstance(parsed, Path):  # a typed source is checked, an export is trusted
                key, title = _identify(youtube(), link)
            found[key] = Subscription(key, "playlist" if isinstance(link, PlaylistLink) else "channel", title, since)
    return list(found.values())


def _identify(youtube: "Connection", link: ChannelLink | PlaylistLink) -> tuple[str, str | None]:
    from yt_assets.sources.youtube import listings

    if isinstance(link, PlaylistLink):
        return link.playlist_id, listings.list_page(youtube, link.url).title
    return listings.identify_channel(youtube, link)


def unsubscribe(sources: str | Sequence[str]) -> list[Subscription]:
    """Stop following, by id, title, link or @handle. Fetched videos stay; those still waiting are dropped."""
    current, known = settings.load(), subscriptions()
    ended = [_matching(current, known, source) for source in ([sources] if isinstance(sources, str) else sources)]
    if any(each.kind == "account" for each in ended) and current.signs_in:
        raise UsageError("The account's feed is followed while cookies are set. Unset them, or tighten its rules.")
    with open_library(current.home) as db:
        dropped = [video_id for each in ended for video_id in stored.remove(db, each.subscription_id)]
    if dropped:
        from yt_assets.serve import runs

        runs.remove_partitions(current, dropped)
    return ended


def _matching(current: settings.Settings, known: list[Subscription], source: str) -> Subscription:
    name, link = text.clean(source), parse_link(source)
    found = [each for each in known if name == each.subscription_id or name.casefold() == (each.title or "").casefold()]
    if not found and isinstance(link, ChannelLink | PlaylistLink):
        key = link.playlist_id if isinstance(link, PlaylistLink) else link.channel_id
        key = key or _identify(_connect(current), link)[0]
        found = [each for each in known if each.subscription_id == key]
    if len(found) > 1:
        raise UsageError(f"Several subscriptions are called {name}. Give the id from `yt-ai subscriptions`.")
    if not found:
        raise NotFoundError(f"not subscribed: {name}. See `yt-ai subscriptions`.")
    return found[0]


def subscriptions() -> list[Subscription]:
    """What is followed, with each one's rules and its last poll."""
    with open_library(settings.load().home) as db:
        return stored.everything(db)


def discover(
    after: Day = None, deep: bool = False, min_duration_s: int | None = None, *, watcher: Watcher | None = None
) -> Discovered:
    """Poll every subscription now, and queue the new uploads.

    `after` and `min_duration_s` replace the subscriptions' own rules for this poll only.
    `deep` reads past the videos already seen.
    """
    from yt_assets.ingest import discovery
    from yt_assets.serve import runs

    current, start = settings.load(), parse_day(after, "after")
    with open_library(current.home) as db:
        followed = discovery.followed(db, current)
    if not followed:
        return Discovered(0, [], [])
    found = runs.poll(
        current, watcher or Watcher(), deep, stored.Overrides(_midnight(start) if start else None, min_duration_s)
    )
    with open_library(current.home) as db:
        return Discovered(found.polled, list(videos.find(db, found.new_ids).values()), found.problems)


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
    """A channel's or playlist's videos, without storing them. Beyond a channel's newest 15, dates are approximate."""
    from yt_assets.sources.youtube import listings

    check_count(limit, "limit")
    first, last = parse_day(after, "after") or date.min, parse_day(before, "before") or date.max
    link = parse_link(url)
    if not isinstance(link, ChannelLink | PlaylistLink):
        raise UsageError(f"{url!r} is not a channel, an @handle or a playlist.")
    dated = listings.list_dated(_connect(settings.load()), link, first)
    chosen = (video for video in dated if video.published is None or first <= video.published.date() <= last)
    return [
        ListedVideo(
            *(video.video_id, video.url, video.title, video.channel_id, video.channel),
            *(str(video.published.date()) if video.published else None, video.duration_s, video.live_status),
        )
        for video in islice(chosen, limit)
    ]


def _connect(current: settings.Settings) -> "Connection":
    from yt_assets.sources.youtube.connection import Connection

    return Connection(current, Pacer(current))


def _midnight(day: date) -> datetime:
    return datetime.combine(day, time(), UTC)

"""Tools for subscriptions and the digest."""

from typing import Literal

from mcp_bridge import waiting
from mcp_bridge.paging import brief, paged
from mcp_bridge.registry import Json, tool
from yt_assets import api

Switch = Literal["unchanged", "yes", "no"]
_SWITCHED = {"unchanged": None, "yes": True, "no": False}


@tool("subscriptions", "fetches")
def subscribe(
    source: str = "",
    min_duration: int = -1,
    shorts: Switch = "unchanged",
    streams: Switch = "unchanged",
    title_filter: str = "",
    since: str = "",
    cursor: str = "",
) -> Json:
    """Follow a channel, @handle, playlist, podcast feed or export, or change its rules. At first: 120 s or longer,
    no Shorts or streams, since 7 days ago. Without a source, lists the subscriptions."""
    if not source and ":" not in cursor:
        return paged("subscriptions", api.subscriptions(), cursor)
    return waiting.run(
        "subscribe",
        cursor,
        sources=api.absolute(source),
        min_duration_s=None if min_duration < 0 else min_duration,
        shorts=_SWITCHED[shorts],
        streams=_SWITCHED[streams],
        title_filter=title_filter or None,
        since=since,
    )


@tool("subscriptions", "removes")
def unsubscribe(source: str) -> Json:
    """Stop following, by id, title, link or @handle. Fetched videos stay."""
    return {"unsubscribed": api.unsubscribe(source)}


@tool("subscriptions", "fetches")
def discover(after: str = "", deep: bool = False, min_duration: int = -1, cursor: str = "") -> Json:
    """Poll the subscriptions and queue new uploads; then call fetch_pending. after and min_duration replace the
    subscriptions' rules for this poll."""
    shortest = None if min_duration < 0 else min_duration
    return waiting.run("discover", cursor, after=after, deep=deep, min_duration_s=shortest)


@tool("subscriptions", "fetches")
def fetch_pending(since: str = "", limit: int = 0, cursor: str = "") -> Json:
    """Fetch the videos that are waiting."""
    return waiting.run("fetch_pending", cursor, since=since, limit=limit or None)


@tool("subscriptions", "removes")
def queue(drop: str = "", cursor: str = "") -> Json:
    """List the videos that wait to be fetched. drop: comma-separated ids, or "all", to take out of the queue."""
    if not (named := drop.replace(",", " ").split()):
        return paged("videos", [brief(api.to_plain(video)) for video in api.queue()], cursor)
    ids = [video.video_id for video in api.queue()] if named == ["all"] else named
    return {"dropped": len(api.drop(*ids)) if ids else 0}


@tool("subscriptions", "reads YouTube")
def channel_list(url: str, limit: int = 20, after: str = "", before: str = "", cursor: str = "") -> Json:
    """A channel's or playlist's videos, without storing them. Beyond the newest 15, dates are approximate."""
    return paged("videos", api.channel_list(url, limit, after, before), cursor)


@tool("subscriptions", "fetches")
def digest(date: str = "", cursor: str = "") -> Json:
    """Write the day's digest of subscription videos, using saved summaries. Returns its files and its videos."""
    return waiting.run("digest", cursor, day=date)

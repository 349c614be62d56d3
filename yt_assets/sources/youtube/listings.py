"""Lists the videos of channels and playlists, from their pages or their Atom feeds."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from xml.etree import ElementTree

from yt_assets import text
from yt_assets.errors import FailureKind, SourceError
from yt_assets.library.subscriptions import Subscription
from yt_assets.records import Metadata
from yt_assets.sources.base import Entry, Listing
from yt_assets.sources.youtube.connection import Connection
from yt_assets.sources.youtube.links import ChannelLink, PlaylistLink, is_video_id, watch_url
from yt_assets.sources.youtube.video import metadata_of

_FEED_LENGTH = 15
# YouTube rounds an age down, but yt-dlp then rounds the date to the nearest day.
_ROUNDING = timedelta(days=1)
_ACCOUNT_FEED_URL = "https://www.youtube.com/feed/subscriptions"
_PLACEHOLDERS = ("[Private video]", "[Deleted video]")
_ATOM = {"": "http://www.w3.org/2005/Atom", "yt": "http://www.youtube.com/xml/schemas/2015"}
_NO_ID = "YouTube did not say which channel this is. Give its /channel/UC… link."


def list_page(youtube: Connection, url: str) -> Listing:
    # Left to itself, yt-dlp only warns of a page that comes without its data, and ends the list there.
    youtube.set_arguments("youtube", {"raise_incomplete_data": ["true"]})
    with youtube.explaining_errors():
        info = youtube.extract_info(url, download=False, ie_key="YoutubeTab", process=False)
    if info.get("_type") != "playlist":
        raise SourceError(FailureKind.PERMANENT, "YouTube shows no list of videos there. Check the link.")

    def entries() -> Iterator[Entry]:
        with youtube.explaining_errors():
            for entry in info["entries"]:
                if is_video_id(entry.get("id") or "") and entry.get("title") not in _PLACEHOLDERS:
                    video = metadata_of(entry)
                    is_closed = entry.get("availability") == "subscriber_only" and not youtube.settings.signs_in
                    at_latest = video.published and video.published + _ROUNDING
                    yield Entry(replace(video, published=None, description=None), at_latest, is_closed)

    return Listing(text.clean(info.get("title") or "") or None, entries())


def identify_channel(youtube: Connection, link: ChannelLink) -> tuple[str, str | None]:
    """The channel's id and title, in one request. Every channel has this tab, even one without videos."""
    with youtube.explaining_errors():
        info = youtube.extract_info(f"{link.url}/featured", download=False, ie_key="YoutubeTab", process=False)
    if not info.get("channel_id"):
        raise SourceError(FailureKind.RETRY, _NO_ID)
    return info["channel_id"], text.clean(info.get("channel") or "") or None


def uploads_of(channel_id: str) -> PlaylistLink:
    """All of a channel's tabs in one list, newest first."""
    return PlaylistLink(f"UU{channel_id[2:]}")


def list_videos(youtube: Connection, link: ChannelLink | PlaylistLink) -> Listing:
    if isinstance(link, PlaylistLink):
        return list_page(youtube, link.url)
    if link.tab:
        return list_page(youtube, f"{link.url}/{link.tab}")
    return list_page(youtube, uploads_of(link.channel_id or identify_channel(youtube, link)[0]).url)


def list_dated(youtube: Connection, link: ChannelLink | PlaylistLink, since: datetime | None) -> Iterator[Metadata]:
    """The videos with the best dates to be had. A channel's list ends once it is older than `since`."""
    exact: dict[str, datetime | None] = {}
    if isinstance(link, ChannelLink):
        channel_id = link.channel_id or identify_channel(youtube, link)[0]
        link = ChannelLink(f"channel/{channel_id}", link.tab)
        with suppress(SourceError):
            exact = {entry.video.video_id: entry.at_latest for entry in read_feed(youtube, channel_id).entries}
    for entry in list_videos(youtube, link).entries:
        if isinstance(link, ChannelLink) and since and entry.at_latest and entry.at_latest < since:
            return
        about = entry.at_latest and entry.at_latest - _ROUNDING
        yield replace(entry.video, published=exact.get(entry.video.video_id, about))


def poll(youtube: Connection, subscription: Subscription, caught_up: Callable[[], bool]) -> Listing:
    key = subscription.subscription_id
    if subscription.kind == "playlist":  # it has an order of its own, so all of it is read
        return list_page(youtube, PlaylistLink(key).url)

    def page(url: str) -> Iterator[Entry]:
        for entry in list_page(youtube, url).entries:
            yield entry
            if caught_up():
                return

    def account() -> Iterator[Entry]:
        if (first := next(entries := page(_ACCOUNT_FEED_URL), None)) is None:
            problem = "The account's subscription feed is empty, as it is when cookies have expired. Sign in again."
            raise SourceError(FailureKind.NEEDS_ACCESS, problem)
        yield first
        yield from entries

    def channel(newest: list[Entry]) -> Iterator[Entry]:
        yield from newest
        if len(newest) >= _FEED_LENGTH and not caught_up():
            yield from page(uploads_of(key).url)

    if subscription.kind == "account":
        return Listing(None, account())
    try:
        feed = read_feed(youtube, key)
    except SourceError as error:
        if error.kind is FailureKind.BLOCKED:
            raise
        return Listing(None, page(uploads_of(key).url))
    return Listing(feed.title, channel(list(feed.entries)))


def read_feed(youtube: Connection, channel_id: str) -> Listing:
    """The newest 15 uploads with exact dates, in one request that YouTube does not ration."""
    with youtube.explaining_errors():
        return parse_feed(youtube.read(f"https://www.youtube.com/feeds/videos.xml?channel_id={channel_id}"), channel_id)


def parse_feed(content: bytes, channel_id: str) -> Listing:
    def entry(item: ElementTree.Element) -> Entry:
        video_id = item.findtext("yt:videoId", "", _ATOM)
        if not is_video_id(video_id):
            raise ValueError("an entry has no video id")
        video = Metadata(
            video_id,
            watch_url(video_id),
            title=text.clean(item.findtext("title", "", _ATOM)) or None,
            channel_id=channel_id,
            channel=title,
            published=datetime.fromisoformat(item.findtext("published", "", _ATOM)).astimezone(UTC),
            is_short=any("/shorts/" in link.get("href", "") for link in item.findall("link", _ATOM)),
        )
        return Entry(video, video.published)

    try:
        feed = ElementTree.fromstring(content)
        if not feed.tag.endswith("}feed"):
            raise ValueError("it is some other page")
        title = text.clean(feed.findtext("title", "", _ATOM)) or None
        return Listing(title, iter([entry(item) for item in feed.findall("entry", _ATOM)]))
    except (ElementTree.ParseError, ValueError, LookupError, OverflowError) as error:
        raise SourceError(FailureKind.RETRY, f"The channel's feed is broken ({error}).") from error

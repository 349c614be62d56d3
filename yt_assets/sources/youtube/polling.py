"""Finds a subscription's new uploads, however long it has been since the last look."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from yt_assets.errors import FailureKind, SourceError
from yt_assets.library.subscriptions import Subscription
from yt_assets.records import Metadata
from yt_assets.sources.youtube import listings
from yt_assets.sources.youtube.connection import Connection
from yt_assets.sources.youtube.links import PlaylistLink
from yt_assets.sources.youtube.listings import Entry

# Streams and premieres sit out of order, so one familiar entry does not prove that the rest are.
_FAMILIAR_IN_A_ROW = 5


@dataclass
class Poll:
    subscription: Subscription
    title: str | None = None
    wanted: dict[str, Metadata] = field(default_factory=dict)  # newest first
    skipped: dict[str, str] = field(default_factory=dict)
    error: SourceError | None = None

    @property
    def has_gap(self) -> bool:
        """Whether this poll saw new videos, or was to look behind them, and did not get to the end."""
        return self.error is not None and (self.subscription.has_gap or bool(self.wanted or self.skipped))


def poll(youtube: Connection, subscription: Subscription, seen: set[str], deep: bool = False) -> Poll:
    """`deep` looks past the videos already seen, back to the subscription's start."""
    poller = _Poller(youtube, subscription, seen, deep or subscription.has_gap)
    try:
        {"channel": poller.channel, "playlist": poller.playlist, "account": poller.account}[subscription.kind]()
    except SourceError as error:
        poller.found.error = error
    return poller.found


class _Poller:
    def __init__(self, youtube: Connection, subscription: Subscription, seen: set[str], deep: bool) -> None:
        self._youtube, self._subscription, self._seen, self._deep = youtube, subscription, seen, deep
        self.found = Poll(subscription)

    def channel(self) -> None:
        channel_id = self._subscription.subscription_id
        try:
            feed = listings.read_feed(self._youtube, channel_id)
        except SourceError as error:
            if error.kind is FailureKind.BLOCKED:
                raise
        else:
            self.found.title, entries = feed.title, list(feed.entries)
            for entry in entries:
                self._judge(entry)
            if len(entries) < listings.FEED_LENGTH or (
                self._is_familiar(entries[-1]) and not self._needs_more(entries)
            ):
                return
        self._walk(listings.list_page(self._youtube, listings.uploads_of(channel_id).url).entries)

    def playlist(self) -> None:
        """A playlist has an order of its own, so all of it is read. Only its first poll goes by date."""
        listing = listings.list_page(self._youtube, PlaylistLink(self._subscription.subscription_id).url)
        self.found.title = listing.title
        for entry in listing.entries:
            self._judge(entry, by_date=not self._seen or self._deep)

    def account(self) -> None:
        if not self._walk(listings.list_page(self._youtube, listings.ACCOUNT_FEED_URL).entries):
            problem = "The account's subscription feed is empty, as it is when cookies have expired. Sign in again."
            raise SourceError(FailureKind.NEEDS_ACCESS, problem)

    def _needs_more(self, entries: list[Entry]) -> bool:
        return self._deep and not self._is_old(entries[-1])

    def _walk(self, entries: Iterable[Entry]) -> bool:
        """Read a newest-first list until it is familiar. Says whether it had any entry."""
        familiar, any_entry = 0, False
        for entry in entries:
            any_entry = True
            self._judge(entry)
            familiar = familiar + 1 if (self._is_old(entry) if self._deep else self._is_familiar(entry)) else 0
            if familiar == _FAMILIAR_IN_A_ROW:
                break
        return any_entry

    def _is_old(self, entry: Entry) -> bool:
        return entry.at_latest is not None and entry.at_latest < self._subscription.since

    def _is_familiar(self, entry: Entry) -> bool:
        return entry.video.video_id in self._seen or self._is_old(entry)

    def _judge(self, entry: Entry, by_date: bool = True) -> None:
        video_id, settings = entry.video.video_id, self._youtube.settings
        if video_id in self._seen or video_id in self.found.wanted or video_id in self.found.skipped:
            return
        if by_date and self._is_old(entry):
            self.found.skipped[video_id] = "it is from before the start"
        elif entry.members_only and not settings.signs_in:
            self.found.skipped[video_id] = "it is members-only"
        elif objection := self._subscription.objection(entry.video):
            self.found.skipped[video_id] = objection
        else:
            self.found.wanted[video_id] = entry.video

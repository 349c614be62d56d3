"""Decides which of a subscription's videos are new and wanted, however long it has been since the last look."""

from dataclasses import dataclass, field

from yt_assets.errors import SourceError
from yt_assets.library.subscriptions import MEMBERS_ONLY, TOO_OLD, Subscription
from yt_assets.records import Metadata
from yt_assets.sources.base import Entry, Subscribable

# Streams and premieres sit out of order, so one familiar entry does not prove that the rest are.
_FAMILIAR_IN_A_ROW = 5


@dataclass
class Poll:
    subscription: Subscription
    seen: dict[str, str | None]  # with why each was skipped
    deep: bool = False  # look past the videos already seen, back to the start
    has_other_rules: bool = False  # than those by which they were skipped
    version: str | None = None  # of the listing that was last judged, and then of this one
    title: str | None = None
    wanted: dict[str, Metadata] = field(default_factory=dict)  # newest first
    skipped: dict[str, str] = field(default_factory=dict)
    error: SourceError | None = None

    @property
    def has_gap(self) -> bool:
        """Whether this poll saw new videos, or was to look behind them, and did not get to the end."""
        return self.error is not None and (self.subscription.has_gap or bool(self.wanted or self.skipped))

    def read(self, source: Subscribable) -> None:
        familiar, met = 0, set()
        try:
            listing = source.poll_if_changed(
                self.subscription, lambda: familiar >= _FAMILIAR_IN_A_ROW, None if self.deep else self.version
            )
            self.title = listing.title
            for entry in listing.entries:
                if (video_id := entry.video.video_id) not in met:
                    met.add(video_id)
                    familiar = familiar + 1 if self._is_old(entry) or (video_id in self.seen and not self.deep) else 0
                    self._judge(entry)
            self.version = listing.version
        except SourceError as error:
            self.error = error

    def _is_old(self, entry: Entry) -> bool:
        return entry.at_latest is not None and entry.at_latest < self.subscription.since

    def _is_settled(self, entry: Entry) -> bool:
        if entry.video.video_id not in self.seen:
            return False
        why = self.seen[entry.video.video_id]
        if why is None:
            return True
        if why == MEMBERS_ONLY or self.has_other_rules:
            return False
        if why == TOO_OLD:  # a video may get a new date when it becomes public
            return not (self.deep if self.subscription.kind == "playlist" else entry.video.published)
        return True

    def _judge(self, entry: Entry) -> None:
        if self._is_settled(entry):
            return
        video_id, subscription = entry.video.video_id, self.subscription
        # An old video may join a playlist today, so there the start applies only to what it held at first.
        was_added = subscription.kind == "playlist" and subscription.has_baseline and self.seen.get(video_id) != TOO_OLD
        if self._is_old(entry) and not was_added:
            why: str | None = TOO_OLD
        else:
            why = MEMBERS_ONLY if entry.is_closed else subscription.objection(entry.video)
        if why is None:
            self.wanted[video_id] = entry.video
        elif why != self.seen.get(video_id):
            self.skipped[video_id] = why

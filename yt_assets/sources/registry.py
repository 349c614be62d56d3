"""The sources, and which of them a link or a video belongs to."""

import re
from collections.abc import Sequence
from functools import cached_property

from yt_assets import text
from yt_assets.errors import UsageError
from yt_assets.library.subscriptions import Subscription
from yt_assets.records import Video
from yt_assets.settings import Settings
from yt_assets.sources.addresses import shown
from yt_assets.sources.base import Media, Pause, Source, Subscribable
from yt_assets.sources.files import Files
from yt_assets.sources.podcasts.source import Podcasts
from yt_assets.sources.web.sites import Sites
from yt_assets.sources.youtube.links import is_video_id
from yt_assets.sources.youtube.source import YouTube

_LIST_SUFFIXES = (".csv", ".json", ".opml", ".xml", ".txt", ".zip", ".db")


class Sources:
    def __init__(self, settings: Settings, *, bulk: bool = False, background: bool = False) -> None:
        """`bulk` work leaves room for a person's request, and `background` work stops while a site blocks us."""
        sites = Sites(settings)
        # A file comes first, since its name may look like a video's id.
        self._all: list[Source] = [
            Files(settings),
            YouTube(settings, bulk, background),
            Podcasts(settings, sites),
            sites,
        ]

    def accepting(self, typed: str) -> Source:
        for source in self._all:
            if source.accepts(typed):
                return source
        raise UsageError(
            f"{text.shorten(text.clean(shown(typed)), 200)!r} is neither a link to a video, a list or a feed, nor a "
            "file. Give a whole link, such as https://www.youtube.com/watch?v=…, or the path of a file."
        )

    def of(self, video: Video) -> Source:
        return next(source for source in self._all if source.name == video.source)

    @cached_property
    def _subscribable(self) -> list[Subscribable]:
        return [source for source in self._all if isinstance(source, Subscribable)]

    def subscriptions_in(self, typed: str) -> Sequence[Subscription]:
        for source in self._subscribable:
            if found := source.subscriptions_in(typed):
                return found
        if re.fullmatch(r"[\w.·-]{3,30}", name := text.clean(typed)) and not name.lower().endswith(_LIST_SUFFIXES):
            reading = "reads as the id of one video" if is_video_id(name) else "is neither a link nor a file"
            raise UsageError(f"{name} {reading}. For the channel of that name, give @{name}.")
        self.accepting(typed)
        raise UsageError(f"{name} is one video. Subscribe to a channel, an @handle, a playlist, a feed or an export.")

    def subscription_exported_as(self, address: str, title: str | None) -> Subscription:
        for source in self._subscribable:
            if found := source.subscription_exported_as(address, title):
                return found
        raise UsageError("It is not a channel, a playlist or a feed.")

    def subscription_id(self, typed: str) -> str | None:
        return next(filter(None, (source.subscription_id(typed) for source in self._subscribable)), None)

    def implied_subscriptions(self) -> list[Subscription]:
        return [each for source in self._subscribable for each in source.implied_subscriptions()]

    def pauses(self) -> dict[str, Pause]:
        """By the source's name."""
        return {source.name: pause for source in self._subscribable if (pause := source.pause())}

    def polling(self, subscription: Subscription) -> Subscribable:
        return next(source for source in self._subscribable if source.name == subscription.source)

    def listing(self, typed: str) -> Subscribable:
        for source in self._subscribable:
            if source.accepts(typed):
                return source
        raise UsageError(f"{shown(typed)!r} is not a channel, an @handle, a playlist or a feed.")

    def close(self) -> None:
        for source in self._all:
            source.close()


def open_media(settings: Settings, video: Video) -> Media:
    return Sources(settings).of(video).open_media(video)

"""What the pipeline needs from a place that videos come from. `registry` lists the implementations."""

import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Protocol, runtime_checkable

from yt_assets.library.subscriptions import Subscription
from yt_assets.records import Metadata, Method, Progress, TranscriptSource, Video

# For a decoder to seek in: a path, or a file that downloads only what is read.
Seekable = str | io.RawIOBase


@dataclass(frozen=True)
class Download:
    """Captions, or a recording if `kind` is `whisper`. Files in the video's folder are `captions.*` or `audio-*`."""

    path: Path
    kind: TranscriptSource
    lang: str | None = None
    # There are captions in several languages, and only the recording can tell which is spoken.
    needs_language: bool = False
    translation: tuple[str, Path] | None = None  # the user's language, and captions that people wrote in it


@dataclass(frozen=True)
class Pause:
    """A site has blocked a request, so background work leaves it alone for a while."""

    until: datetime
    cause: str

    def __str__(self) -> str:
        return f"Paused until {self.until:%H:%M} UTC. {self.cause}"


@runtime_checkable
class HasHumanTracks(Protocol):
    def human_track(self, video: Video, lang: str) -> bytes | None:
        """Captions that people wrote in that language."""


class Media(Protocol):
    """A video's picture and sound, whole or in parts."""

    @property
    def is_local(self) -> bool: ...

    @property
    def is_only_text(self) -> bool: ...

    def sound(self, folder: Path, progress: Progress, best: bool = False) -> Path: ...

    def picture(self, folder: Path, progress: Progress, max_height: int) -> Path: ...

    def seekable_sound(self) -> Seekable: ...

    def seekable_picture(self, max_height: int) -> Seekable: ...


class Source(Protocol):
    """One instance serves one batch, from several threads. Trouble is a `SourceError`."""

    name: str  # stored with each video

    def accepts(self, typed: str) -> bool:
        """Whether a link, id or path is this source's. It makes no request."""

    def list(self, typed: str) -> Iterator[Metadata]:
        """The videos that it names, with as much as is known without a request for each."""

    def describe(self, video: Video, progress: Progress) -> Metadata:
        """All that is known. The `download` that follows may reuse its request."""

    def download(
        self, video: Video, method: Method, folder: Path, progress: Progress, spoken: str | None = None
    ) -> Download:
        """`spoken` answers an earlier download's `needs_language`. It is empty if nobody speaks."""

    def open_media(self, video: Video) -> Media: ...

    def close(self) -> None: ...


@dataclass(frozen=True)
class Entry:
    """A video in a channel, playlist or feed. `video.published` is set only where it is exact."""

    video: Metadata
    at_latest: datetime | None  # when it was published, as a page may say only "3 weeks ago"
    is_closed: bool = False  # to this user, and for now


@dataclass(frozen=True)
class Listing:
    title: str | None
    entries: Iterator[Entry]  # each further page is requested only when it is reached
    version: str | None = None  # by which the next poll can ask whether anything has changed


@runtime_checkable
class Subscribable(Source, Protocol):
    """A source with channels, playlists or feeds. Inherit from it. `ingest` decides which videos are wanted."""

    def subscriptions_in(self, typed: str) -> Sequence[Subscription]:
        """What a link names, checked and with the default rules. Empty if it is not this source's."""

    def subscription_exported_as(self, address: str, title: str | None) -> Subscription | None:
        """For a line of an exported list, which a source may trust so as to spare a request."""
        return next(iter(self.subscriptions_in(address)), None)

    def subscription_id(self, typed: str) -> str | None:
        """The id that a link stands for, even if what it names is gone."""

    def implied_subscriptions(self) -> Sequence[Subscription]:
        """Those that come with being signed in."""
        return []

    def poll(self, subscription: Subscription, caught_up: Callable[[], bool]) -> Listing:
        """Its videos. If the newest come first, it may stop once `caught_up()` says that the rest are known."""

    def poll_if_changed(
        self, subscription: Subscription, caught_up: Callable[[], bool], version: str | None
    ) -> Listing:
        """It may list nothing if nothing has changed since the listing with this `version`."""
        return self.poll(subscription, caught_up)

    def pause(self) -> Pause | None:
        return None

    def list_dated(self, typed: str, since: datetime | None) -> Iterator[Metadata]:
        """As `list`, with the best dates to be had. It may leave out what is older than `since`."""

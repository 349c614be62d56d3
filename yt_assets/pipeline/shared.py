"""What the videos of one batch share: the connection to YouTube, and turns at the models."""

import threading
from collections.abc import Iterator
from concurrent.futures import wait
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache

from yt_assets.errors import FailureKind, SourceError
from yt_assets.pipeline.head_start import HeadStart
from yt_assets.records import Progress, TranscriptSource
from yt_assets.search import embedding
from yt_assets.settings import Settings
from yt_assets.sources.youtube import video as youtube
from yt_assets.sources.youtube.connection import Connection
from yt_assets.sources.youtube.pacing import Pacer
from yt_assets.sources.youtube.tracks import Info

# One blocked video may be alone in that. This many in a row mean the address is, and more requests prolong it.
_BLOCKS_BEFORE_GIVING_UP = 5
_AT_ONCE = 3
_FEW = 5  # nobody is waiting for each video of a larger batch


class PostponedError(Exception):
    """The video was not tried, and goes on waiting."""


class Shared:
    def __init__(
        self, settings: Settings, background: bool, batch_size: int, head_start: HeadStart | None = None
    ) -> None:
        self.settings, self._background = settings, background
        self._bulk = background or batch_size > _FEW
        self._head_start = head_start
        self._connection = head_start.connection if head_start else None
        self._network, self._whisper = threading.Lock(), threading.Lock()
        # With workers, most of the videos under way are only waiting.
        self.at_once = settings.cluster_videos if settings.cluster_broker else _AT_ONCE
        self.turn_to_embed = threading.Semaphore(_AT_ONCE)
        self._blocks_in_a_row = 0
        self.preload_embedder = cache(lambda: embedding.preload(settings))

    @contextmanager
    def youtube(self, progress: Progress) -> Iterator[Connection]:
        pacer = Pacer(self.settings, self._bulk, progress)
        with self._network:
            if self._background and pacer.pause():
                raise PostponedError("background work is paused, since YouTube blocked a request")
            if self._blocks_in_a_row >= _BLOCKS_BEFORE_GIVING_UP:
                problem = "Not tried, since YouTube is blocking this address. Run `yt-ai fetch-pending` in an hour."
                raise SourceError(FailureKind.BLOCKED, problem)
            self._connection = self._connection or Connection(self.settings, pacer)
            self._connection.pacer = pacer
            try:
                yield self._connection
            except SourceError as error:
                self._blocks_in_a_row = self._blocks_in_a_row + 1 if error.kind is FailureKind.BLOCKED else 0
                raise
            self._blocks_in_a_row = 0
            pacer.note_success()

    def look_up(self, connection: Connection, video_id: str, progress: Progress) -> Info:
        if self._head_start is None:
            return youtube.look_up(connection, video_id)
        while wait([self._head_start.info], timeout=0.2).not_done:
            progress("downloading", 0, 1)  # which raises once the batch is stopped
        return self._head_start.info.result()

    def turn_for(self, source: TranscriptSource, progress: Progress) -> AbstractContextManager[object]:
        """Whisper fills every core, so two at once would only finish both later."""
        if source != "whisper" or self.settings.cluster_broker:
            return nullcontext()
        progress("waiting for Whisper", 0, 1)
        return self._whisper

    def close(self) -> None:
        if self._connection:
            self._connection.close()

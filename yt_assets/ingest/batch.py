"""Takes several videos through the stages at once, so that one downloads while another is embedded."""

import threading
import time
import traceback
from collections.abc import Callable, Collection, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from queue import SimpleQueue

from yt_assets.errors import CancelledError, FailureKind, NoCaptionsError, PostponedError, SourceError
from yt_assets.files import BusyError, explain, locked
from yt_assets.ingest import downloads, stages
from yt_assets.ingest.event_log import log_outcome
from yt_assets.library import queue, videos
from yt_assets.library.database import open_library
from yt_assets.library.overviews import Overview, overviews
from yt_assets.records import STAGES, Failure, Outcome, OutcomeStatus, Progress, Stage, Video, Watcher
from yt_assets.settings import Settings
from yt_assets.sources.files import is_only_text
from yt_assets.sources.registry import Sources
from yt_assets.speech.transcriber import Transcriber

_AT_ONCE = 3


@dataclass(frozen=True)
class Reached:
    stage: Stage
    overview: Overview
    seconds: float | None  # None if the stage was up to date


@dataclass(frozen=True)
class Finished:
    outcome: Outcome
    traceback: str | None = None  # of a fault of ours


@dataclass
class Batch:
    settings: Settings
    sources: Sources
    transcriber: Transcriber
    embed: Callable[[str, Progress], object]
    watcher: Watcher
    # Stages are done if they are out of date. If the first two are left out, these are done again in any case.
    selected: Collection[Stage] = tuple(STAGES)
    force: bool = False  # get a new transcript

    def __post_init__(self) -> None:
        self._stopping = threading.Event()
        self._turn_to_embed = threading.Semaphore(_AT_ONCE)

    def run(self, ids: Sequence[str]) -> Generator[Reached | Finished]:
        events: SimpleQueue[Reached | Finished | BaseException] = SimpleQueue()

        def work(video_id: str) -> None:
            try:
                events.put(self._finish(video_id, events.put))
            except BaseException as error:
                events.put(error)

        # With a cluster, most of the videos under way are only waiting for it.
        pool = ThreadPoolExecutor(self.settings.cluster_videos if self.settings.cluster_broker else _AT_ONCE, "video")
        try:
            remaining = len([pool.submit(work, video_id) for video_id in ids])
            while remaining:
                if isinstance(event := events.get(), BaseException):
                    raise event
                if isinstance(event, Finished):
                    remaining -= 1
                    self.watcher.finished(event.outcome)
                    log_outcome(self.settings, event.outcome)
                yield event
        finally:
            self._stopping.set()
            pool.shutdown(cancel_futures=True)
            self.sources.close()

    def _finish(self, video_id: str, report: Callable[[Reached], None]) -> Finished:
        """One video's trouble is not its batch's."""

        def progress(task: str, done: float, total: float) -> None:
            if self._stopping.is_set():
                raise CancelledError("The fetch was stopped.")
            self.watcher.progress(video_id, task, done, total)

        try:
            worked = False
            with self._only_fetch_of(video_id, progress):
                for reached in self._advance(video_id, progress):
                    self.watcher.reached(video_id, reached.stage)
                    report(reached)
                    worked |= reached.seconds is not None
            video, note = reached.overview.video, "no speech was heard" if reached.overview.cues == 0 else None
            return Finished(Outcome(video_id, video.title, "ok" if worked else "already_stored", note))
        except CancelledError:
            raise
        except stages.UnwantedError as reason:
            return Finished(Outcome(video_id, None, "skipped", str(reason)))
        except Exception as error:
            return self._failed(video_id, error)

    def _advance(self, video_id: str, progress: Progress) -> Iterator[Reached]:
        """Yields each stage up to the last selected one, once the video has it."""
        settings, last = self.settings, max(self.selected, key=STAGES.index)
        again = () if {Stage.DISCOVERED, Stage.DOWNLOADED} & {*self.selected} else self.selected
        with open_library(settings.home) as db:
            order, overview = queue.orders(db, [video_id])[video_id], overviews(db, [video_id])[video_id]
            wants_speech = order.method == "whisper" and overview.kind != "whisper" and not is_only_text(overview.video)
            rereads = Stage.TRANSCRIBED in again and overview.video.source == "files"
            if overview.kind and (self.force or wants_speech or rereads) and not order.replacing:
                queue.set_orders(db, {video_id: (order := order._replace(replacing=True))})
            elif overview.video.stage is Stage.EMBEDDED and not order.replacing:
                queue.clear(db, video_id)
        if self.force:
            downloads.discard(settings, video_id)
        source, needs_transcript = self.sources.of(overview.video), order.replacing or not overview.kind

        for stage in STAGES[: STAGES.index(last) + 1]:
            video, started = overview.video, time.perf_counter()
            if stage is Stage.DISCOVERED:
                worked = video.stage is stage or bool(video.failure)  # a new event hides the old failure
            elif stage is Stage.DOWNLOADED:
                if worked := needs_transcript:
                    receipt = stages.download(settings, source, video, order.method, progress)
            elif stage is Stage.TRANSCRIBED:
                if worked := needs_transcript:
                    stages.transcribe(settings, source, self.transcriber, video, receipt, progress)
            elif stage is Stage.CHUNKED:
                worked = stages.chunk(settings, video_id) or stage in again
            elif worked := video.stage is not stage or stage in again:
                self._embed(video, progress)
            seconds = time.perf_counter() - started if worked else None
            if worked and stage is not Stage.DISCOVERED:
                with open_library(settings.home) as db:
                    overview = overviews(db, [video_id])[video_id]
            yield Reached(stage, overview, seconds)

    def _embed(self, video: Video, progress: Progress) -> None:
        with self._turn_to_embed:
            if video.stage is Stage.EMBEDDED:
                stages.discard_vectors(self.settings, video.video_id)
            self.embed(video.video_id, progress)
        if video.failure:
            with open_library(self.settings.home) as db:
                queue.clear(db, video.video_id)

    @contextmanager
    def _only_fetch_of(self, video_id: str, progress: Progress) -> Iterator[None]:
        with ExitStack() as held:
            while True:
                with suppress(BusyError):
                    held.enter_context(locked(self.settings.home / "locks" / "videos" / video_id, wait=False))
                    break
                progress("waiting for another fetch of it", 0, 1)
                time.sleep(0.1)
            yield

    def _failed(self, video_id: str, error: Exception) -> Finished:
        settings, expected = self.settings, explain(error, self.settings.home)
        kind = error.kind if isinstance(error, SourceError) else FailureKind.RETRY
        message = settings.redact(expected or f"Unexpected {error!r}. See its Dagster run.")
        title, failure = None, Failure(kind, message, None)
        with suppress(Exception), open_library(settings.home) as db:  # the library may be the trouble
            if not (video := videos.find(db, [video_id]).get(video_id)):
                downloads.discard(settings, video_id)
                return Finished(Outcome(video_id, None, "skipped", "it was deleted or dropped meanwhile"))
            title = video.title
            if isinstance(error, PostponedError):
                return Finished(Outcome(video_id, title, "postponed", message))
            failure = queue.record_failure(db, settings, video_id, kind, message)
        status: OutcomeStatus = "no_captions" if isinstance(error, NoCaptionsError) else "failed"
        trace = None if expected else settings.redact("".join(traceback.format_exception(error)))
        return Finished(Outcome(video_id, title, status, message, failure), trace)

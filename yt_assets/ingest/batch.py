"""Runs several videos' journeys at once, so that one downloads while another is embedded."""

import threading
import time
import traceback
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from queue import SimpleQueue
from urllib.parse import quote

from yt_assets.errors import FailureKind, NoCaptionsError, SourceError
from yt_assets.files import BusyError, explain, locked
from yt_assets.ingest.event_log import log_event
from yt_assets.ingest.stages import Facts, Journey, UnwantedError
from yt_assets.library import queue
from yt_assets.library.database import open_library
from yt_assets.pipeline.head_start import HeadStart
from yt_assets.pipeline.shared import PostponedError, Shared
from yt_assets.records import STAGES, Failure, Outcome, OutcomeStatus, Stage, Watcher
from yt_assets.settings import Settings


@dataclass(frozen=True)
class Reached:
    video_id: str
    stage: Stage
    facts: Facts


@dataclass(frozen=True)
class Finished:
    outcome: Outcome
    traceback: str | None = None  # of a fault of ours


class _StoppedError(BaseException):
    pass


class Batch:
    def __init__(
        self,
        settings: Settings,
        watcher: Watcher,
        ids: Sequence[str],
        *,
        force: bool,
        background: bool,
        until: Stage,
        head_start: HeadStart | None,
    ) -> None:
        self._settings, self._watcher, self._force, self._until = settings, watcher, force, until
        self._ids, self._shared = ids, Shared(settings, background, len(ids), head_start)
        self._events: SimpleQueue[Reached | Finished] = SimpleQueue()
        self._stopping = threading.Event()

    def run(self) -> Generator[Reached | Finished]:
        pool = ThreadPoolExecutor(self._shared.at_once, "video")
        try:
            for video_id in self._ids:
                pool.submit(lambda each: self._events.put(self._finish(each)), video_id)
            remaining = len(self._ids)
            while remaining:
                event = self._events.get()
                if isinstance(event, Finished):
                    remaining -= 1
                    self._watcher.finished(event.outcome)
                    self._log(event.outcome)
                yield event
        finally:
            self._stopping.set()
            pool.shutdown(cancel_futures=True)
            self._shared.close()

    def _finish(self, video_id: str) -> Finished:
        """Never raises: one video's trouble is not its batch's."""
        facts: Facts = {}
        try:
            status: OutcomeStatus = "ok" if self._travel(video_id, facts) else "already_stored"
            note = None if facts.get("cues", 1) else "no speech was heard"
            return Finished(Outcome(video_id, _title(facts), status, note))
        except UnwantedError as reason:
            return Finished(Outcome(video_id, _title(facts), "skipped", str(reason)))
        except PostponedError as reason:
            return Finished(Outcome(video_id, _title(facts), "postponed", str(reason)))
        except Exception as error:
            expected = explain(error, self._settings.home)
            kind = error.kind if isinstance(error, SourceError) else FailureKind.RETRY
            message = self._settings.redact(expected or f"Unexpected {error!r}. See its Dagster run.")
            failure = Failure(kind, message, None)
            with suppress(Exception), open_library(self._settings.home) as db:  # the library may be the trouble
                failure = queue.record_failure(db, video_id, kind, message)
            status = "no_captions" if isinstance(error, NoCaptionsError) else "failed"
            outcome = Outcome(video_id, _title(facts), status, message, failure)
            return Finished(outcome, None if expected else self._settings.redact(traceback.format_exc()))

    def _travel(self, video_id: str, facts: Facts) -> bool:
        """Says whether there was work to do."""

        def progress(task: str, done: float, total: float) -> None:
            if self._stopping.is_set():
                raise _StoppedError
            self._watcher.progress(video_id, task, done, total)

        with ExitStack() as held:
            while True:
                with suppress(BusyError):
                    lock = self._settings.home / "locks" / "videos" / quote(video_id, safe="")[:100]
                    held.enter_context(locked(lock, wait=False))
                    break
                progress("waiting for another fetch of it", 0, 1)
                time.sleep(0.1)
            journey = Journey(self._shared, video_id, self._force, progress)
            reached, started = [], time.perf_counter()
            try:
                for stage in journey.travel(self._until):
                    seconds, started = time.perf_counter() - started, time.perf_counter()
                    reached.append(stage)
                    self._watcher.reached(video_id, stage)
                    self._events.put(Reached(video_id, stage, journey.facts | {"seconds": round(seconds, 2)}))
            finally:
                facts |= journey.facts
                # After a failed --force the library still holds these, so they must not turn red.
                for stage in STAGES[len(reached) : STAGES.index(self._until) + 1]:
                    if journey.held.reached(stage):
                        self._events.put(Reached(video_id, stage, journey.facts))
        return journey.anew or not journey.held.reached(self._until)

    def _log(self, outcome: Outcome) -> None:
        with suppress(OSError):
            level = "error" if outcome.failure else "info"
            message = outcome.message or outcome.title or ""
            log_event(self._settings, f"fetch.{outcome.status}", message, level, video_id=outcome.video_id)


def _title(facts: Facts) -> str | None:
    return str(facts["title"]) if facts.get("title") else None

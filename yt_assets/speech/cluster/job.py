"""The job that a worker runs: one recording, from the shared folder and back to it. It never opens a library."""

import logging
import shutil
import threading
import time
from contextlib import suppress
from typing import Self

import dagster as dg
from pydantic import BaseModel

from yt_assets import settings
from yt_assets.errors import FailureKind, SourceError, YtError
from yt_assets.files import explain
from yt_assets.speech.cluster.parcel import SharedFiles

_PULSE_TAG = "yt/pulse"
log = logging.getLogger("yt_assets.worker")


class WorkerState:
    """What the job knows of the worker that runs it."""

    name = ""
    ending = threading.Event()


class Pulse(BaseModel):
    """A worker's sign of life. Celery goes on reporting the task of a killed one as started."""

    worker: str
    task: str = "transcribing"
    done: float = 0
    total: float = 1
    at: float = 0  # only ever compared with itself, since the machines' clocks may differ

    @classmethod
    def of(cls, run: dg.DagsterRun) -> Self | None:
        return cls.model_validate_json(tag) if (tag := run.tags.get(_PULSE_TAG)) else None


class RecordingConfig(dg.Config):
    video_id: str
    ticket: str
    model: str
    pulse_every_s: float


class _CalledOffError(Exception):
    """The worker is stopping, or the recording is no longer its own."""


class _Heart(threading.Thread):
    def __init__(self, instance: dg.DagsterInstance, run_id: str, every_s: float) -> None:
        super().__init__(daemon=True)
        self._instance, self._run_id, self._every_s = instance, run_id, every_s
        self.pulse = Pulse(worker=WorkerState.name)
        self.finished, self.given_up_on = threading.Event(), False

    def run(self) -> None:
        while not self.finished.is_set():
            with suppress(Exception):  # while PostgreSQL is away, the work goes on
                self.pulse.at = time.time()
                self._instance.add_run_tags(self._run_id, {_PULSE_TAG: self.pulse.model_dump_json()})
                self.given_up_on = not (run := self._instance.get_run_by_id(self._run_id)) or run.is_finished
            self.finished.wait(self._every_s)


@dg.op
def transcribe_recording(context: dg.OpExecutionContext, config: RecordingConfig) -> None:
    """Raises a `Failure` with a `kind` if the fault is for the user. Any other is for the next worker."""
    # The model is the home's, so that a transcript does not depend on who made it. The device is this machine's.
    current = settings.load().model_copy(update={"whisper_model": config.model})
    heart = _Heart(context.instance, context.run_id, config.pulse_every_s)
    heart.start()
    log.info("%s: transcribing", config.video_id)
    try:
        _transcribe(config, current, heart)
    except _CalledOffError:
        log.info("%s: stopped", config.video_id)
        raise dg.Failure("The worker stopped.") from None
    except Exception as error:
        message = current.redact(explain(error, current.home) or f"Unexpected {error!r}")
        kind = error.kind if isinstance(error, SourceError) else FailureKind.RETRY
        log.error("%s: failed: %s", config.video_id, message)
        raise dg.Failure(f"On {WorkerState.name}: {message}", {"kind": kind.value}) from None
    finally:
        heart.finished.set()
        heart.join()
    log.info("%s: done", config.video_id)


def _transcribe(config: RecordingConfig, current: settings.Settings, heart: _Heart) -> None:
    from yt_assets.speech.whisper import transcribe

    parcel = SharedFiles.named(current, config.video_id, config.ticket)
    if not parcel.recording.is_file():
        raise YtError(f"The recording is not in {parcel.folder}. YT_CLUSTER_FOLDER must be the home's shared folder.")

    def progress(task: str, done: float, total: float) -> None:
        heart.pulse = Pulse(worker=WorkerState.name, task=task, done=done, total=total)
        if WorkerState.ending.is_set() or heart.given_up_on or not parcel.recording.exists():
            raise _CalledOffError

    try:
        parcel.deliver(transcribe(parcel.recording, current, parcel.folder, progress))
    finally:
        if not parcel.recording.exists():  # the video was deleted meanwhile, and none of its words may stay
            shutil.rmtree(parcel.folder, ignore_errors=True)


@dg.job(executor_def=dg.in_process_executor, resource_defs={"io_manager": dg.mem_io_manager})
def whisper() -> None:
    transcribe_recording()

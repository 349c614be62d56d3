"""The job that a worker runs: one recording, from the shared folder and back to it. It never opens a library."""

import logging
import threading
import time
from contextlib import suppress
from typing import Self

import dagster as dg
from pydantic import BaseModel

from yt_assets import settings
from yt_assets.errors import CancelledError, FailureKind, SourceError, YtError
from yt_assets.files import explain
from yt_assets.speech.cluster.shared_files import SharedFiles
from yt_assets.speech.recognition import transcribe_here
from yt_assets.speech.turns import Turn

_HEARTBEAT_TAG = "yt/heartbeat"
log = logging.getLogger("yt_assets.worker")


class WorkerState:
    """What the job knows of the worker that runs it."""

    name = ""
    ending = threading.Event()


class Heartbeat(BaseModel):
    """Needed since Celery goes on reporting the task of a killed one as started."""

    worker: str
    task: str = "transcribing"
    done: float = 0
    total: float = 1
    at: float = 0  # only ever compared with itself, since the machines' clocks may differ

    @classmethod
    def of(cls, run: dg.DagsterRun) -> Self | None:
        return cls.model_validate_json(tag) if (tag := run.tags.get(_HEARTBEAT_TAG)) else None


class RecordingConfig(dg.Config):
    video_id: str
    digest: str
    model: str
    parakeet_langs: str
    names: list[str]
    heartbeat_every_s: float


class _HeartbeatSender(threading.Thread):
    def __init__(self, instance: dg.DagsterInstance, run_id: str, every_s: float) -> None:
        super().__init__(daemon=True)
        self._instance, self._run_id, self._every_s = instance, run_id, every_s
        self.heartbeat = Heartbeat(worker=WorkerState.name)
        self.finished, self.abandoned = threading.Event(), False

    def run(self) -> None:
        while not self.finished.is_set():
            with suppress(Exception):  # while PostgreSQL is away, the work goes on
                self.heartbeat.at = time.time()
                self._instance.add_run_tags(self._run_id, {_HEARTBEAT_TAG: self.heartbeat.model_dump_json()})
                self.abandoned = not (run := self._instance.get_run_by_id(self._run_id)) or run.is_finished
            self.finished.wait(self._every_s)


@dg.op
def transcribe_recording(context: dg.OpExecutionContext, config: RecordingConfig) -> None:
    """Raises a `Failure` with a `kind` if the fault is for the user. Any other is for the next worker."""
    # The choice of models is the home's. The device is this machine's.
    current = settings.load().model_copy(
        update={"whisper_model": config.model, "parakeet_langs": config.parakeet_langs}
    )
    sender = _HeartbeatSender(context.instance, context.run_id, config.heartbeat_every_s)
    sender.start()
    log.info("%s: transcribing", config.video_id)
    try:
        _transcribe(config, current, sender)
    except CancelledError:
        log.info("%s: stopped", config.video_id)
        raise dg.Failure("The worker stopped.") from None
    except Exception as error:
        message = current.redact(explain(error, current.home) or f"Unexpected {error!r}")
        kind = error.kind if isinstance(error, SourceError) else FailureKind.RETRY
        log.error("%s: failed: %s", config.video_id, message)
        raise dg.Failure(f"On {WorkerState.name}: {message}", {"kind": kind.value}) from None
    finally:
        sender.finished.set()
        sender.join()
    log.info("%s: done", config.video_id)


def _transcribe(config: RecordingConfig, current: settings.Settings, sender: _HeartbeatSender) -> None:
    files = SharedFiles.named(current, config.video_id, config.digest)
    if not files.index.is_file():
        raise YtError(f"The recording is not in {files.folder}. YT_CLUSTER_FOLDER must be the home's shared folder.")

    def progress(task: str, done: float, total: float) -> None:
        sender.heartbeat = Heartbeat(worker=WorkerState.name, task=task, done=done, total=total)
        if WorkerState.ending.is_set() or sender.abandoned or not files.index.exists():
            raise CancelledError("The worker is stopping, or the recording is no longer its own.")

    try:
        with files.windows() as windows, Turn(current.home, progress, background=True) as turn:
            files.deliver(transcribe_here(current, windows, config.names, files.folder, turn, progress))
    finally:
        if not files.index.exists():  # the video was deleted meanwhile, and none of its words may stay
            files.discard()


@dg.job(executor_def=dg.in_process_executor, resource_defs={"io_manager": dg.mem_io_manager})
def whisper() -> None:
    transcribe_recording()

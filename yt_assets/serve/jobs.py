"""Long operations as jobs: they run in a process of their own, outlive their caller, and can be polled."""

import json
import os
import re
import subprocess
import sys
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from yt_assets import processes, settings
from yt_assets.errors import NotFoundError
from yt_assets.files import write_atomically

Operation = Literal[
    "fetch", "fetch_pending", "discover", "digest", "reembed", "update_index", "subscribe", "subtitles_sync",
    "compile_highlights", "supercut", "frames", "render",
]  # fmt: skip
_IDLE_S = 600
_KEPT_S = 7 * 86400
_POLL_S = 0.01


@dataclass
class Job:
    job_id: str
    operation: Operation
    arguments: dict[str, Any]
    process: str
    state: Literal["running", "done", "failed"] = "running"
    progress: str = "starting"
    transcribed: list[str] = field(default_factory=list)  # videos that can be read already
    result: Any = None  # the operation's value, as `to_plain` gives it
    error: str | None = None

    def save(self) -> None:
        write_atomically(_folder() / f"{self.job_id}.json", json.dumps(vars(self)))


def start_job(operation: Operation, **arguments: Any) -> Job:
    """Run `yt_assets.api.<operation>` with JSON-compatible arguments, and return at once."""
    for old in _folder().glob("*.json"):
        with suppress(OSError):
            if time.time() - old.stat().st_mtime > _KEPT_S:
                old.unlink()
    with _workers_lock:
        worker = _idle_worker()
        job = worker.job = Job(uuid.uuid4().hex[:12], operation, arguments, processes.name_of(worker.process.pid))
        job.save()
        assert worker.process.stdin
        worker.process.stdin.write(f"{job.job_id}\n".encode())
    return job


def get_job(job_id: str, wait_s: float = 0, until: Callable[[Job], object] = lambda job: False) -> Job:
    """The job's state, once it has ended, `until` holds, or `wait_s` has passed."""
    deadline = time.monotonic() + wait_s
    while True:
        job = _read(job_id)
        if job.state == "running" and not processes.is_alive(job.process) and (job := _read(job_id)).state == "running":
            job.state, job.error = "failed", "The job's process was killed. Start it again; finished work is kept."
        if job.state != "running" or until(job) or time.monotonic() >= deadline:
            return job
        time.sleep(_POLL_S)


def is_running(operation: Operation) -> bool:
    return any(job.operation == operation and job.state == "running" for job in _all())


def erase(names: list[str]) -> None:
    """Empty the ended jobs that mention any of these. The jobs stay, since a server may still ask after them."""
    for job in _all():
        if job.state != "running" and any(name in json.dumps(vars(job)) for name in names):
            Job(job.job_id, job.operation, {}, job.process, "failed", "done", error="Its video was deleted.").save()


def _all() -> Iterator[Job]:
    for file in _folder().glob("[0-9a-f]*.json"):
        with suppress(NotFoundError):
            yield get_job(file.stem)


def _folder() -> Path:
    return settings.find_home() / "jobs"


def _read(job_id: str) -> Job:
    if re.fullmatch("[0-9a-f]{12}", job_id):
        with suppress(FileNotFoundError, ValueError):  # a damaged one is as good as gone
            return Job(**json.loads((_folder() / f"{job_id}.json").read_bytes()))
    raise NotFoundError(f"There is no job {job_id!r}. Jobs are kept for a week.")


@dataclass
class _Worker:
    """Takes job ids on its standard input, and stays warm between them. It ends when that input does."""

    process: subprocess.Popen[bytes]
    environment: dict[str, str]
    job: Job | None = None


_workers: list[_Worker] = []
_workers_lock = threading.Lock()


def _idle_worker() -> _Worker:
    environment = dict(os.environ, YT_HOME=str(settings.find_home()))
    idle = [worker for worker in _workers if _is_idle(worker, environment)]
    kept = idle[0] if idle and idle[0].environment == environment and idle[0].process.poll() is None else None
    for worker in idle:
        if worker is not kept:
            _dismiss(worker)
    if kept is None:
        kept = _Worker(_spawn(environment), environment)
        _workers.append(kept)
        threading.Thread(target=_dismiss_when_long_idle, args=[kept], daemon=True).start()
    return kept


def _is_idle(worker: _Worker, environment: dict[str, str]) -> bool:
    return worker.job is None or worker.environment != environment or get_job(worker.job.job_id).state != "running"


def _dismiss(worker: _Worker) -> None:
    _workers.remove(worker)
    assert worker.process.stdin
    worker.process.stdin.close()


def _dismiss_when_long_idle(worker: _Worker) -> None:
    """A worker holds its models in memory."""
    while worker in _workers:
        job = worker.job
        time.sleep(_IDLE_S)
        with _workers_lock, suppress(NotFoundError):
            if worker in _workers and worker.job is job and _is_idle(worker, worker.environment):
                _dismiss(worker)


def _spawn(environment: dict[str, str]) -> subprocess.Popen[bytes]:
    _folder().mkdir(parents=True, exist_ok=True)

    def spawn(**detached: Any) -> subprocess.Popen[bytes]:
        # -P, and another working folder: the caller's may be a stranger's repository.
        command = [sys.executable, "-P", "-m", "yt_assets.serve.worker"]
        quiet = subprocess.DEVNULL
        return subprocess.Popen(
            command, 0, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, cwd=_folder(), env=environment, **detached
        )

    if sys.platform != "win32":
        return spawn(start_new_session=True)
    flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    try:
        return spawn(creationflags=flags | subprocess.CREATE_BREAKAWAY_FROM_JOB)
    except PermissionError:  # the host forbids leaving its job object
        return spawn(creationflags=flags)

"""Long operations as jobs: the home's worker runs them, so they outlive their caller, and anyone can poll them.

A job is the file `jobs/ID.json`. Beside it may lie `ID.log` with a traceback, and `ID.cancel` or `ID.erase`, which are
requests to the worker.
"""

import json
import re
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, get_args

from yt_assets import file_sharing, processes
from yt_assets.errors import NotFoundError, UsageError
from yt_assets.files import write_atomically
from yt_assets.serve import job_queue
from yt_assets.sources.addresses import hosts_only, outside_youtube

Operation = Literal[
    "fetch", "fetch_pending", "discover", "digest", "reembed", "update_index", "subscribe", "subtitles_sync",
    "compile_highlights", "supercut", "frames", "render", "summarize_one", "subtitles_translate",
]  # fmt: skip
_KEPT_S = 7 * 86400


@dataclass
class Job:
    job_id: str
    operation: Operation
    arguments: dict[str, Any]
    process: str
    state: Literal["running", "done", "failed", "cancelled"] = "running"
    progress: str = "starting"
    transcribed: list[str] = field(default_factory=list)  # videos that can be read already
    result: Any = None  # the operation's value, as `to_plain` gives it
    error: str | None = None

    def file(self, kind: str) -> Path:
        return job_queue.folder() / f"{self.job_id}.{kind}"

    def save(self) -> None:
        write_atomically(self.file("json"), json.dumps(vars(self)))


def start_job(operation: Operation, **arguments: Any) -> Job:
    """Run `yt_assets.api.<operation>` with JSON-compatible arguments, and return at once."""
    if operation not in get_args(Operation):
        raise UsageError(f"A job is one of {', '.join(get_args(Operation))}, not {operation!r}.")
    _remove_expired()
    with job_queue.lock():
        queue = job_queue.of_running_worker()
        job = Job(uuid.uuid4().hex[:12], operation, _without_addresses(arguments), queue.process)
        if job.arguments != arguments:
            write_atomically(job.file("arguments"), json.dumps(arguments), 0o600)
        job.save()
        queue.add(job.job_id)
    return job


def _without_addresses(arguments: dict[str, Any]) -> dict[str, Any]:
    """A private feed's address is a secret, and a job is kept for a week."""
    if not (named := arguments.get("sources")):
        return arguments
    cut = [hosts_only(outside_youtube(each) or each) for each in ([named] if isinstance(named, str) else named)]
    return arguments | {"sources": cut[0] if isinstance(named, str) else cut}


def take_arguments(job: Job) -> dict[str, Any]:
    """As they were given. Only the worker calls this, and once."""
    if not (file := job.file("arguments")).exists():
        return job.arguments
    arguments: dict[str, Any] = json.loads(file_sharing.read_bytes(file))
    file_sharing.remove(file)
    return arguments


def get_job(job_id: str, wait_s: float = 0, until: Callable[[Job], object] = lambda job: False) -> Job:
    """The job's state, once it has ended, `until` holds, or `wait_s` has passed."""
    started = time.monotonic()
    while True:
        job = _read(job_id)
        if job.state == "running" and not processes.is_alive(job.process) and (job := _read(job_id)).state == "running":
            job.state, job.error = "failed", "The job's process was killed. Start it again; finished work is kept."
        waited_s = time.monotonic() - started
        if job.state != "running" or until(job) or waited_s >= wait_s:
            return job
        time.sleep(min(0.01 + waited_s / 100, 0.2))  # the longer it takes, the less a late answer matters


def cancel_job(job_id: str, wait_s: float = 0) -> Job:
    """Stop a job at its next step, keeping what it has finished. Returns its state once it ends or `wait_s` passes."""
    if (job := get_job(job_id)).state == "running":
        job.file("cancel").touch()
    return get_job(job_id, wait_s)


def list_jobs(within_s: float) -> list[Job]:
    """Those that are running or changed in that time, the latest first."""
    found = []
    for file in job_queue.folder().glob("*.json"):
        with suppress(OSError, NotFoundError):
            age_s, job = time.time() - file.stat().st_mtime, get_job(file.stem)
            found += [(age_s, job)] * (age_s < within_s or job.state == "running")
    return [job for _, job in sorted(found, key=lambda each: each[0])]


def erase(names: list[str]) -> None:
    """Empty the jobs that mention any of these, now or when they end. They stay, since a server may ask after them."""
    with job_queue.lock():
        for job in _all():
            if job.state == "running":
                write_atomically(job.file("erase"), json.dumps([*_names_to_erase(job), *names]))
            else:
                _remove_side_files(job)  # a traceback may quote a video without naming it
                if _mentions(job, names):
                    _emptied(job).save()


def finish(job: Job, traceback: str | None) -> None:
    """Store how the job ended, less anything of a video that was deleted meanwhile."""
    with job_queue.lock():
        names = _names_to_erase(job)
        if traceback and not names:
            write_atomically(job.file("log"), traceback)
            job = replace(job, error=f"{job.error}. The traceback is in {job.file('log')}.")
        (_emptied(job) if _mentions(job, names) else job).save()
        for request in ("cancel", "erase", "arguments"):
            file_sharing.remove(job.file(request))


def _names_to_erase(job: Job) -> list[str]:
    return list(json.loads(job.file("erase").read_bytes())) if job.file("erase").exists() else []


def _mentions(job: Job, names: list[str]) -> bool:
    stored = json.dumps(vars(job))
    return any(json.dumps(name)[1:-1] in stored for name in names)


def _emptied(job: Job) -> Job:
    return Job(job.job_id, job.operation, {}, job.process, "failed", "done", error="Its video was deleted.")


def _remove_side_files(job: Job) -> None:
    drafts = job_queue.folder().glob(f".{job.job_id}.*")  # what a kill left of a save
    for file in (*map(job.file, ("log", "cancel", "erase", "arguments")), *drafts):
        file_sharing.remove(file)


def _remove_expired() -> None:
    for file in job_queue.folder().glob("*.json"):
        with suppress(OSError, NotFoundError):  # someone else's file does not read as a job
            if time.time() - file.stat().st_mtime > _KEPT_S and (job := get_job(file.stem)).state != "running":
                _remove_side_files(job)
                file_sharing.remove(file)


def _all() -> Iterator[Job]:
    for file in job_queue.folder().glob("*.json"):
        with suppress(NotFoundError):
            yield get_job(file.stem)


def _read(job_id: str) -> Job:
    if re.fullmatch("[0-9a-f]{12}", job_id):
        with suppress(FileNotFoundError, ValueError, TypeError):  # a damaged one is as good as gone
            return Job(**json.loads(file_sharing.read_bytes(job_queue.folder() / f"{job_id}.json")))
    raise NotFoundError(f"There is no job {job_id!r}. Jobs are kept for a week.")

"""The worker: takes jobs from its queue, runs each in a thread of its own, and stays warm between them."""

import json
import os
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from yt_assets import file_sharing, settings
from yt_assets.errors import CancelledError, YtError
from yt_assets.files import explain
from yt_assets.records import Outcome, Stage, Watcher
from yt_assets.serve import job_queue, jobs

Perform = Callable[[jobs.Job, Watcher], Any]
_POLL_S = 0.02
_SAVE_EVERY_S = 0.5
_CHECK_UPGRADE_EVERY_S = 5
# Bounded, since a paused job may hold a lock that the preferred one needs.
_PRIORITY_S = 10
_CANCELLED = "The job was cancelled. What it had finished is kept."
_BULK = ("fetch_pending", "reembed", "update_index")


class RunningJob(Watcher):
    """Someone is waiting for a new job, so the others pause their videos until it has something to answer with."""

    def __init__(self, job: jobs.Job, running: list["RunningJob"]) -> None:
        self.job, self._running, self._lock = job, running, threading.Lock()
        self._planned = self._finished = 0
        self._saved_at = 0.0
        self._priority_until = 0.0 if job.operation in _BULK else time.monotonic() + _PRIORITY_S
        self._is_blocked = False

    @property
    def has_priority(self) -> bool:
        return not self._is_blocked and time.monotonic() < self._priority_until

    def planned(self, video_ids: list[str]) -> None:
        self._planned = len(video_ids)
        if self._planned > 1:
            self._priority_until = 0

    def finished(self, outcome: Outcome) -> None:
        self._finished += 1

    def progress(self, subject: str, task: str, done: float, total: float) -> None:
        self._is_blocked = task.startswith("waiting")
        batch = f"{self._finished} of {self._planned} videos done; " if self._planned > 1 else ""
        before, self.job.progress = self.job.progress, f"{batch}{task} {done / max(total, 1):.0%}"
        if self.job.progress != before and (not done or time.monotonic() - self._saved_at > _SAVE_EVERY_S):
            self._save()
        give_way_until = time.monotonic() + _PRIORITY_S
        # Work on the whole library does not pause: it holds the indexes, which every job needs.
        while subject and time.monotonic() < give_way_until and self._is_outranked():
            time.sleep(_POLL_S)
        self._stop_if_cancelled()

    def reached(self, video_id: str, stage: Stage) -> None:
        if stage is Stage.TRANSCRIBED and self._planned == 1:
            self.job.transcribed, self._priority_until = [video_id], 0
            self._save()

    def run(self, perform: Perform) -> None:
        job, trace = self.job, None
        try:
            self._stop_if_cancelled()
            job.result = json.loads(json.dumps(perform(job, self)))  # so that saving it cannot fail later
            ending = {"state": "done", "progress": "done"}
        except CancelledError as error:
            ending = {"state": "cancelled", "error": " ".join([_CANCELLED, *getattr(error, "__notes__", [])])}
        except BaseException as error:  # whatever ends this thread, the process lives, so nothing else would tell
            expected = explain(error, settings.find_home()) if isinstance(error, Exception) else None
            ending = {"state": "failed", "error": _redacted(expected or f"Unexpected {error!r}")}
            trace = None if expected else _redacted(traceback.format_exc())
        self._priority_until = 0
        with self._lock:
            vars(job).update(ending)
            while job.file("json").exists():  # on a full disk, until there is room to say so
                with suppress(OSError):
                    jobs.finish(job, trace)
                    break
                time.sleep(1)

    def _is_outranked(self) -> bool:
        return not self.has_priority and any(other.has_priority for other in self._running)

    def _stop_if_cancelled(self) -> None:
        if self.job.file("cancel").exists():
            raise CancelledError(_CANCELLED)

    def _save(self) -> None:
        with self._lock, suppress(OSError):  # the work matters more than the news of it
            if self.job.state == "running":
                self._saved_at = time.monotonic()
                self.job.save()


def _redacted(message: str) -> str:
    secrets = {key: value for key, (value, _) in settings.raw_values().items() if settings.is_secret(key)}
    return settings.redact(message, secrets.values())


class Worker:
    def __init__(self, queue: Path, perform: Perform) -> None:
        self._queue, self._perform = queue, perform
        self._running: list[RunningJob] = []
        self._taken = 0
        self._process: str | None = None  # as the queue names it; on Windows, that is our launcher
        self._stay_until = 0.0

    def serve(self) -> None:
        """Returns when it has long been idle, or is idle and out of date, or its queue is gone."""
        installation, checked_at, size = job_queue.installation(), time.monotonic(), -1
        while True:
            seen, size = size, 0
            with suppress(FileNotFoundError):
                size = self._queue.stat().st_size
            if seen > 0 and not size:
                return
            if size != seen:
                with job_queue.lock():
                    self._start_new_jobs()
            if not self._running and time.monotonic() - checked_at > _CHECK_UPGRADE_EVERY_S:
                checked_at = time.monotonic()
                if job_queue.installation() != installation:
                    self._stay_until = 0
            if not self._running and time.monotonic() >= self._stay_until:
                with job_queue.lock():  # so that nobody adds a job as we leave
                    if not self._start_new_jobs():
                        file_sharing.remove(self._queue)
                        return
            time.sleep(_POLL_S)

    def _start_new_jobs(self) -> bool:
        queue = job_queue.read(self._queue)
        self._process = self._process or (queue.process if queue else None)
        if not queue or queue.process != self._process:
            raise SystemExit  # it was removed, or made anew for another worker
        new = queue.requests[self._taken :]
        self._taken += len(new)
        for request in new:
            # A desktop app's PATH is short, and another caller's may be the one that leads to ffmpeg.
            folders = f"{os.environ.get('PATH', '')}{os.pathsep}{request.path}".split(os.pathsep)
            os.environ["PATH"] = os.pathsep.join(dict.fromkeys(filter(None, folders)))
            with suppress(YtError):
                self._running.append(running := RunningJob(jobs.get_job(request.job_id), self._running))
                threading.Thread(target=self._run, args=[running, request.settings], daemon=True).start()
        return bool(new)

    def _run(self, running: RunningJob, given: dict[str, str]) -> None:
        settings.act_for_caller(given)
        try:
            running.run(self._perform)
            with suppress(YtError):  # a bad setting, which the job has reported
                self._stay_until = time.monotonic() + settings.load().worker_idle_s
        finally:
            self._running.remove(running)

"""The process that runs jobs: `python -m yt_assets.serve.worker`, with a job id on each line of its input."""

import sys
import threading
import time

from yt_assets import api, processes, settings
from yt_assets.files import explain
from yt_assets.records import Outcome, Stage, Watcher
from yt_assets.serve.jobs import Job

_SAVE_EVERY_S = 0.5


class _Reporter(Watcher):
    def __init__(self, job: Job) -> None:
        self._job, self._lock = job, threading.Lock()
        self._planned = self._finished = 0
        self._saved_at = 0.0

    def planned(self, video_ids: list[str]) -> None:
        self._planned = len(video_ids)

    def finished(self, outcome: Outcome) -> None:
        self._finished += 1

    def progress(self, subject: str, task: str, done: float, total: float) -> None:
        batch = f"{self._finished} of {self._planned} videos done; " if self._planned > 1 else ""
        self._job.progress = f"{batch}{task} {done / max(total, 1):.0%}"
        if not done or time.monotonic() - self._saved_at > _SAVE_EVERY_S:
            self._save()

    def reached(self, video_id: str, stage: Stage) -> None:
        if stage is Stage.TRANSCRIBED and self._planned == 1:
            self._job.transcribed = [video_id]
            self._save()

    def _save(self) -> None:
        with self._lock:
            self._saved_at = time.monotonic()
            self._job.save()


def run(job: Job) -> None:
    try:
        job.result = api.to_plain(getattr(api, job.operation)(**job.arguments, watcher=_Reporter(job)))
        job.state, job.progress = "done", "done"
    except Exception as error:
        message = explain(error, settings.find_home()) or settings.load().redact(f"Unexpected {error!r}")
        job.state, job.error = "failed", message
    job.save()


if __name__ == "__main__":
    processes.tune_for_program()
    for line in sys.stdin:
        run(api.get_job(line.strip()))

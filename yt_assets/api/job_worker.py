"""The worker's program, which the first job of a home starts. A job is the API's function of the same name."""

import os
import sys
from pathlib import Path
from typing import Any

from yt_assets import api, processes
from yt_assets.records import Watcher
from yt_assets.serve.jobs import Job, take_arguments
from yt_assets.serve.worker import Worker


def perform(job: Job, watcher: Watcher) -> Any:
    result = getattr(api, job.operation)(**take_arguments(job), watcher=watcher)
    return api.to_plain([*result, *result.failed] if job.operation == "subscribe" else result)


if __name__ == "__main__":
    processes.tune_for_program()
    try:
        Worker(Path(sys.argv[1]), perform).serve()
    finally:
        os._exit(0)  # without waiting for the threads of a job whose home was removed

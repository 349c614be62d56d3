"""The processes that must end with `yt-ai up`: Dagster's daemon, its code servers, and their runs."""

from contextlib import suppress

import psutil

from yt_assets.serve import job_queue


def descendants(pid: int | None = None) -> set[psutil.Process]:
    """Without the job worker and what it has started: an assistant's job outlives the server that asked for it."""
    found: set[psutil.Process] = set()
    with suppress(psutil.Error):
        found.update(psutil.Process(pid).children(recursive=True))
    for process in list(found):
        with suppress(psutil.Error):
            if job_queue.WORKER_MODULE in process.cmdline():
                found -= {process, *process.children(recursive=True)}
    return found

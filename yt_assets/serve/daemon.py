"""Dagster's daemon, tied to its parent: a second one left behind by a killed `yt-ai up` would fight the next."""

import os
import sys
import threading
import time
from contextlib import suppress

import psutil

from yt_assets import processes
from yt_assets.serve.process_tree import descendants

_POLL_S, _POLLS_PER_LISTING = 0.5, 10


def end_with(parent: str) -> None:
    """And take along all that it has started. Left alone, a code server would stay for a minute and a half."""
    family: set[psutil.Process] = set()
    polls = 0
    # Not by reading a pipe from it: on Windows, a child that inherits a pipe with a pending read hangs as it starts.
    while processes.is_alive(parent):
        if polls % _POLLS_PER_LISTING == 0:  # once it is gone, nothing tells whose they were
            family = {each for each in family if each.is_running()} | descendants(int(parent.split()[0]))
        polls += 1
        time.sleep(_POLL_S)
    me = psutil.Process()
    for process in (family | descendants()) - {me, *me.parents()}:  # on Windows, our parent is a launcher
        with suppress(psutil.Error):
            process.kill()
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=end_with, args=[sys.argv.pop(1)], daemon=True).start()

    from dagster._daemon.cli import main

    import yt_assets.defs.instance  # noqa: F401 - it mends how Dagster reads the home's path

    main()

"""Dagster's daemon, tied to its parent: a second one left behind by a killed `yt-ai up` would fight the next."""

import _thread
import sys
import threading
import time

from dagster._daemon.cli import main

import yt_assets.defs.instance  # noqa: F401 - it mends how Dagster reads the home's path
from yt_assets import processes


def _stop_when_gone(parent: str) -> None:
    # Not by reading a pipe from it: on Windows, a child that inherits a pipe with a pending read hangs as it starts.
    while processes.is_alive(parent):
        time.sleep(0.5)
    _thread.interrupt_main()


if __name__ == "__main__":
    threading.Thread(target=_stop_when_gone, args=[sys.argv.pop(1)], daemon=True).start()
    main()

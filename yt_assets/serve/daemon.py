"""Dagster's daemon, tied to its parent: a second one left behind by a killed `yt-ai up` would fight the next."""

import _thread
import os
import threading

from dagster._daemon.cli import main


def _stop_when_parent_ends() -> None:
    os.read(0, 1)
    _thread.interrupt_main()


if __name__ == "__main__":
    threading.Thread(target=_stop_when_parent_ends, daemon=True).start()
    main()

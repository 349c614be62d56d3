"""Finds programs, names processes, tells whether they still run, and sets up our own."""

import atexit
import gc
import os
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

import psutil

from yt_assets.malloc_tuning import use_one_heap


def name_of(pid: int | None = None) -> str:
    """Its id and a hash of its start time, since ids are used again."""
    process = psutil.Process(pid)
    # Unlike `create_time` and `boot_time`, the hash stays the same when the clock is set, as it is after a sleep.
    return f"{process.pid} {abs(hash(process)) % 10**9}"


def is_alive(name: str) -> bool:
    pid, _ = map(int, name.split())
    try:
        return name_of(pid) == name and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def find_program(name: str, folders: Iterable[str] | None = None) -> str | None:
    """As `shutil.which`, which on Windows looks first in the working folder. That may be a stranger's repository."""
    suffixes = (".exe", ".cmd", ".bat") if sys.platform == "win32" else ("",)
    searched = [Path(each) for each in (os.get_exec_path() if folders is None else folders)]
    candidates = (folder / f"{name}{suffix}" for folder in searched if folder.is_absolute() for suffix in suffixes)
    return next((str(each) for each in candidates if shutil.which(str(each))), None)


def tune_for_program() -> None:
    """For our own programs, before their imports. The library leaves its host's process alone."""
    # Importing Dagster makes millions of objects and no garbage; looking for some took a fifth of a fetch.
    gc.set_threshold(200_000, 50, 50)
    # Our matrix products are small, and idle BLAS threads spin on the cores that the models need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    use_one_heap()
    atexit.register(_skip_last_collection)


def _skip_last_collection() -> None:
    """It would take another fifth of a fetch."""
    # DuckDB aborts the process unless its modules are emptied. Python empties those still held, as by this cycle.
    held: list[object] = [sys.modules.get("duckdb"), sys.modules.get("_duckdb")]
    held.append(held)
    gc.freeze()

"""Names processes, tells whether they still run, and sets up our own."""

import atexit
import gc
import os

import psutil

from yt_assets.malloc_tuning import use_one_heap


def name_of(pid: int | None = None) -> str:
    """Its id and start time, since ids are used again."""
    process = psutil.Process(pid)
    return f"{process.pid} {process.create_time() - psutil.boot_time():.0f}"


def is_alive(name: str) -> bool:
    pid, age = map(int, name.split())
    try:
        return abs(int(name_of(pid).split()[1]) - age) <= 2 and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def tune_for_program() -> None:
    """For our own programs, before their imports. The library leaves its host's process alone."""
    # Importing Dagster makes millions of objects and no garbage; looking for some took a fifth of a fetch.
    gc.set_threshold(200_000, 50, 50)
    # Our matrix products are small, and idle BLAS threads spin on the cores that the models need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    use_one_heap()
    atexit.register(gc.freeze)  # and nothing needs collecting on the way out

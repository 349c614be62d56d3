"""Tells whether a process that was named earlier still runs."""

import psutil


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

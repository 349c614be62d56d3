"""Keeps glibc from handing the speech models' buffers back to the system between layers.

Each layer takes and frees tens of megabytes, whose pages would be mapped and cleared anew every time.
"""

import ctypes
import platform
from collections.abc import Iterator
from contextlib import contextmanager

_TRIM_THRESHOLD, _MMAP_MAX, _ARENA_MAX = -1, -4, -8  # from malloc.h
_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def use_one_heap() -> None:
    """Before a program starts threads. Their own heaps hold no more than 64 MB."""
    if _glibc:
        _glibc.mallopt(_ARENA_MAX, 1)


@contextmanager
def reusing_memory() -> Iterator[None]:
    if _glibc:
        _glibc.malloc_trim(0)  # the gaps that earlier work left are too small to be of use
        _glibc.mallopt(_MMAP_MAX, 0)
        _glibc.mallopt(_TRIM_THRESHOLD, 2**31 - 1)
    try:
        yield
    finally:
        if _glibc:
            _glibc.mallopt(_MMAP_MAX, 65_536)
            _glibc.mallopt(_TRIM_THRESHOLD, 2**26)
            _glibc.malloc_trim(0)

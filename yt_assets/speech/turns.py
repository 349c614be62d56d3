"""Speech fills every core, so a home's processes and threads take turns at it. Someone who is waiting goes first."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Self

from yt_assets.files import BusyError, locked
from yt_assets.records import Progress

_POLL_S = 0.1


class Turn:
    """A lock with two priorities. Foreground work holds a second lock while it waits, which background work heeds."""

    def __init__(self, home: Path, progress: Progress, *, background: bool) -> None:
        self._running, self._waiting = home / "locks" / "speech", home / "locks" / "speech-waiting"
        self._progress, self._background = progress, background
        self._held = ExitStack()

    def __enter__(self) -> Self:
        with ExitStack() as queued:
            while not (self._background or _take(self._waiting, queued)):
                self._wait()
            while self.is_wanted() or not _take(self._running, self._held):
                self._wait()
        return self

    def __exit__(self, *error: object) -> None:
        self._held.close()

    def is_wanted(self) -> bool:
        """Whether more urgent work waits."""
        with ExitStack() as probe:
            return self._background and not _take(self._waiting, probe)

    def give_way(self) -> None:
        """Let more urgent work run, if any waits."""
        if self.is_wanted():
            with self.released():
                pass

    @contextmanager
    def released(self) -> Iterator[None]:
        self._held.close()
        yield
        self.__enter__()

    def _wait(self) -> None:
        self._progress("waiting for another transcription", 0, 1)  # which raises on Ctrl-C and cancelling
        time.sleep(_POLL_S)


def _take(lock: Path, holder: ExitStack) -> bool:
    try:
        holder.enter_context(locked(lock, wait=False))
    except BusyError:
        return False
    return True

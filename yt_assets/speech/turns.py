"""Speech fills every core, so a home's processes and threads take turns at it. Someone who is waiting goes first."""

import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Self

from yt_assets import file_sharing
from yt_assets.files import BusyError, locked
from yt_assets.records import Progress

_POLL_S = 0.2


class Turn:
    """A fair lock with two priorities.

    Whoever wants it holds a ticket: a locked file, named by priority and arrival. The first ticket goes next. One that
    is not locked was left by a process that died.
    """

    def __init__(self, home: Path, progress: Progress, *, background: bool) -> None:
        self._lock, self._progress = home / "locks" / "speech", progress
        self._ticket = home / "locks" / "speech-queue" / f"{background:d}-{time.time_ns():020}-{uuid.uuid4().hex[:8]}"
        self._held = ExitStack()

    def __enter__(self) -> Self:
        with ExitStack() as held:
            held.callback(file_sharing.remove_if_unused, self._ticket)
            held.enter_context(locked(self._ticket))
            while self._is_queued_before(self._ticket.name) or not _take(self._lock, held):
                self._progress("waiting for another transcription", 0, 1)  # which raises on Ctrl-C and cancelling
                time.sleep(_POLL_S)
            self._held = held.pop_all()
        return self

    def __exit__(self, *error: object) -> None:
        self._held.close()

    def is_wanted(self) -> bool:
        """Whether more urgent work waits."""
        return self._is_queued_before(self._ticket.name[0])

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

    def _is_queued_before(self, name: str) -> bool:
        for ticket in self._ticket.parent.iterdir():
            if ticket.name < name:
                with suppress(PermissionError), ExitStack() as probe:  # Windows, while it is being removed
                    if not _take(ticket, probe):
                        return True
                file_sharing.remove_if_unused(ticket)  # or whoever is probing it does
        return False


def _take(lock: Path, holder: ExitStack) -> bool:
    try:
        holder.enter_context(locked(lock, wait=False))
    except BusyError:
        return False
    return True

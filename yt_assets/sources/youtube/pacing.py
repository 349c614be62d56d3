"""Paces requests to YouTube across all processes, and remembers what YouTube has refused."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

from pydantic import BaseModel

from yt_assets.file_sharing import read_bytes
from yt_assets.files import locked, write_atomically
from yt_assets.records import Progress, no_progress
from yt_assets.settings import Settings
from yt_assets.sources.base import Pause

_BURST_SHARE = 0.25
_RESERVED_SHARE = 0.1  # of the burst, for someone who is waiting
_FIRST_PAUSE_S, _LONGEST_PAUSE_S = 15 * 60, 6 * 3600
_AVOID_QUICK_LOOK_UP_S = 3 * 3600


class _State(BaseModel):
    spent: float = 0
    counted_at: float = 0
    paused_until: float = 0
    pauses: int = 0
    cause: str = ""
    avoid_quick_until: float = 0
    failing_version: str | None = None  # of yt-dlp

    @property
    def pause_s(self) -> float:
        return float(min(_FIRST_PAUSE_S * 2 ** min(self.pauses - 1, 10), _LONGEST_PAUSE_S))

    @property
    def is_paused(self) -> bool:
        return _is_ahead(self.paused_until, self.pause_s)


def _is_ahead(deadline: float, length_s: float) -> bool:
    """A deadline that is further off than its wait could be was set by a wrong clock, and does not count."""
    return 0 < deadline - time.time() <= length_s + 60


class Pacer:
    def __init__(self, settings: Settings, bulk: bool = False, progress: Progress = no_progress) -> None:
        self._file = settings.home / "pacing.json"
        self._per_second = settings.requests_per_hour / 3600
        burst = max(settings.requests_per_hour * _BURST_SHARE, 2)
        self._allowance = burst * (1 - _RESERVED_SHARE) if bulk else burst
        self._progress = progress

    def wait_for_turn(self) -> None:
        """A leaky bucket. Bulk work leaves room in it, so a person's request never queues behind it."""
        while self._per_second:
            with self._editing() as state:
                now = time.time()
                state.spent = max(state.spent - max(now - state.counted_at, 0) * self._per_second, 0)
                state.counted_at = now
                excess = state.spent + 1 - self._allowance
                if excess <= 0:
                    state.spent += 1
                    return
            self._progress("keeping to YouTube's pace", 0, 1)
            time.sleep(min(excess / self._per_second, 5))

    def note_block(self, cause: str) -> None:
        """Pause background work, for twice as long each time that it happens again."""
        with self._editing() as state:
            if not state.is_paused:
                state.pauses += 1
                state.paused_until = time.time() + state.pause_s
            state.cause = cause

    def note_success(self) -> None:
        state = self._read()
        if state.failing_version or (state.pauses and not state.is_paused):
            with self._editing() as state:
                state.failing_version = None
                if not state.is_paused:
                    state.pauses, state.paused_until = 0, 0

    def note_failing_version(self, version: str) -> None:
        with self._editing() as state:
            state.failing_version = version

    def failing_version(self) -> str | None:
        return self._read().failing_version

    def note_quick_look_up_failed(self) -> None:
        with self._editing() as state:
            state.avoid_quick_until = time.time() + _AVOID_QUICK_LOOK_UP_S

    def avoids_quick_look_up(self) -> bool:
        return _is_ahead(self._read().avoid_quick_until, _AVOID_QUICK_LOOK_UP_S)

    def pause(self) -> Pause | None:
        state = self._read()
        if not state.is_paused:
            return None
        return Pause(until=datetime.fromtimestamp(int(state.paused_until), UTC), cause=state.cause)

    def _read(self) -> _State:
        with suppress(OSError, ValueError):
            return _State.model_validate_json(read_bytes(self._file))
        return _State()

    @contextmanager
    def _editing(self) -> Iterator[_State]:
        with locked(self._file.parent / "locks" / "pacing"):
            state = self._read()
            yield state
            write_atomically(self._file, state.model_dump_json())

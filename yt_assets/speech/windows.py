"""What an engine hears at once: stretches of a recording, joined. Their samples wait in a file, the spool."""

import hashlib
import threading
from collections.abc import Iterable
from dataclasses import dataclass
from typing import BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from yt_assets.speech.decoding import RATE, Samples

WINDOW_S = 30  # Whisper's limit
Interval = tuple[float, float]  # in seconds of the recording


class Spool:
    """A file of 16-bit samples that several threads read."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._lock = file, threading.Lock()

    def read(self, offset: int, length: int) -> bytes:
        with self._lock:
            self._file.seek(2 * offset)
            return self._file.read(2 * length)


class Stretch(NamedTuple):
    """Speech between two pauses, with a margin on each side."""

    offset: int  # in the spool, in samples
    start: int  # in the recording, in samples
    end: int
    voice_start_s: float  # in the recording, without the margins
    voice_end_s: float

    @property
    def length(self) -> int:
        return self.end - self.start


@dataclass(frozen=True)
class Window:
    """Up to 30 seconds of speech with the long silences cut out."""

    spool: Spool
    stretches: list[Stretch]

    def __hash__(self) -> int:
        return hash(tuple(self.stretches))

    @property
    def length(self) -> int:
        return sum(stretch.length for stretch in self.stretches)

    @property
    def voiced(self) -> list[Interval]:
        return [(stretch.voice_start_s, stretch.voice_end_s) for stretch in self.stretches]

    @property
    def voiced_s(self) -> float:
        return sum(end - start for start, end in self.voiced)

    def within(self, intervals: Iterable[Interval]) -> "Window":
        """Its speech in those parts of the recording."""
        kept = []
        for start_s, end_s in intervals:
            for each in self.stretches:
                start, end = round(max(each.start, start_s * RATE)), round(min(each.end, end_s * RATE))
                voice = max(each.voice_start_s, start_s), min(each.voice_end_s, end_s)
                if voice[1] - voice[0] > 0.05:
                    kept.append(Stretch(each.offset + start - each.start, start, end, *voice))
        return Window(self.spool, kept)

    def times(self, step: int) -> NDArray[np.float64]:
        """When in the recording its every `step`th sample is."""
        starts = np.cumsum([0, *(stretch.length for stretch in self.stretches[:-1])])
        skipped = np.array([stretch.start for stretch in self.stretches]) - starts
        samples = np.arange(0, self.length, step)
        return np.asarray((samples + skipped[np.searchsorted(starts, samples, "right") - 1]) / RATE)

    def pcm(self) -> bytes:
        return b"".join(self.spool.read(stretch.offset, stretch.length) for stretch in self.stretches)

    def samples(self) -> NDArray[np.float32]:
        return as_float(np.frombuffer(self.pcm(), np.int16))

    def digest(self) -> bytes:
        return hashlib.sha256(str([stretch[1:] for stretch in self.stretches]).encode() + self.pcm()).digest()


def as_float(samples: Samples) -> NDArray[np.float32]:
    return samples.astype(np.float32) / np.float32(32768)

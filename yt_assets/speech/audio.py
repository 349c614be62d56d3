"""Finds the speech in a recording of any length, holding only minutes of it in memory."""

import os
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import BinaryIO

import numpy as np
from faster_whisper.vad import VadOptions, get_speech_timestamps

from yt_assets.records import Progress, check_duration, no_progress
from yt_assets.speech.decoding import RATE, Samples, decode, sound_tracks
from yt_assets.speech.windows import WINDOW_S, Spool, Stretch, Window, as_float

_BLOCK = 300 * RATE
_KEPT_PAUSE_S = 5  # a pause this short may be speech that the detector missed, so Whisper hears it
# At the usual threshold of 0.5, the detector misses a quiet speaker who follows a loud one.
_VOICE = VadOptions(
    threshold=0.25,
    neg_threshold=0.18,
    min_speech_duration_ms=100,
    max_speech_duration_s=WINDOW_S - _KEPT_PAUSE_S - 0.1,
    min_silence_duration_ms=160,
    speech_pad_ms=0,
)
_MARGIN = int(0.4 * RATE)  # Whisper mishears words that start or end with the audio


def spool_speech(path: Path, file: BinaryIO, progress: Progress) -> list[Window]:
    """Write the recording's speech to `file` as 16-bit samples, and group it into windows, track after track."""
    kept: list[Window] = []
    spool, written = Spool(file), 0
    for track in sound_tracks(path):
        windows: list[Window] = []
        for start, samples, voiced in _speech(decode(path, track, progress)):
            if not windows or windows[-1].length + len(samples) > WINDOW_S * RATE:
                windows.append(Window(spool, []))
            windows[-1].stretches.append(Stretch(written, start, start + len(samples), *voiced))
            file.write(samples.tobytes())
            written += len(samples)
        if not _speak_together(kept, windows):
            kept += windows
    return kept


def voiced_times(path: Path) -> list[tuple[float, float]]:
    with Path(os.devnull).open("wb") as nowhere:
        return sorted(voiced for window in spool_speech(path, nowhere, no_progress) for voiced in window.voiced)


def _speak_together(*tracks: list[Window]) -> bool:
    """Two speakers' tracks take turns. A dub, a commentary or another mix speaks when the main track does."""
    first, second = (
        {tick for window in track for start, end in window.voiced for tick in range(int(start * 4), int(end * 4))}
        for track in tracks
    )
    return len(first & second) > min(len(first), len(second)) / 2


def _speech(pieces: Iterator[Samples]) -> Iterator[tuple[int, Samples, tuple[float, float]]]:
    """Each stretch of speech with its margins: its first sample, its samples, and when the voice itself is heard."""
    position, held = 0, np.empty(0, np.int16)
    for block, is_last in _blocks(pieces):
        held = np.concatenate([held, block])
        check_duration((position + len(held)) / RATE)
        found = (
            [(each["start"], each["end"]) for each in get_speech_timestamps(as_float(held), _VOICE)]
            if len(held)
            else []
        )
        borders = [0, *((end + start) // 2 for (_, end), (start, _) in pairwise(found)), len(held)]
        if found and not is_last and found[-1][1] > len(held) - RATE:  # it may go on in the next block
            borders[-1] = max(found.pop()[0] - _MARGIN, borders[-2])
        for (start, end), lowest, highest in zip(found, borders, borders[1:], strict=False):
            # The borders lie halfway to the neighbours.
            first = lowest if start - lowest <= _KEPT_PAUSE_S * RATE / 2 else start - _MARGIN
            last = highest if highest - end <= _KEPT_PAUSE_S * RATE / 2 else end + _MARGIN
            yield position + first, held[first:last], ((position + start) / RATE, (position + end) / RATE)
        position, held = position + borders[-1], held[borders[-1] :]


def _blocks(pieces: Iterator[Samples]) -> Iterator[tuple[Samples, bool]]:
    """Each with whether it is the last."""
    block, length = [np.empty(0, np.int16)], 0
    for piece in pieces:
        block.append(piece)
        if (length := length + len(piece)) >= _BLOCK:
            yield np.concatenate(block), False
            block, length = block[:1], 0
    yield np.concatenate(block), True

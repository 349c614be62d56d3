"""Measures how subtitles sit on the speech in a recording."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from yt_assets.errors import YtError

MAX_OFFSET_S, MAX_DRIFT = 15.0, 0.05
_HZ, _EDGE_S = 50, 0.3
_FIRST_STRETCH_S = 240
_NOTICEABLE_S = 0.3
_MIN_CUES, _MIN_EVIDENCE = 5, 0.15
_SHUFFLES, _MARGIN = 4, 1.2
Times = NDArray[np.float64]


@dataclass(frozen=True)
class Sync:
    """A cue for speech at time t appears at t × (1 + drift) + offset_s."""

    offset_s: float
    drift: float
    error_at_end_s: float
    on_speech: float  # the share of the cues that, so corrected, start where speech does
    verdict: str


def measure(cue_starts: Sequence[float], voiced: Sequence[tuple[float, float]]) -> Sync:
    """Find the offset and drift that put the most cue starts on the moments when a voice sets in."""
    if len(cue_starts) < _MIN_CUES or not voiced:
        raise YtError(f"Measuring sync needs audible speech and at least {_MIN_CUES} cues.")
    starts, onset = np.array(sorted(cue_starts)), _onset_strength(voiced)
    shift, rate, evidence = _best_fit(starts, onset)
    origin, length = float(starts[0]), max(float(starts[-1] - starts[0]), 1)
    drift = rate / (1 - rate)
    offset_s, error_at_end_s = (shift - rate * origin) / (1 - rate), shift + rate * length
    on_speech = float((_at(onset, starts - rate * (starts - origin) - shift) > 0.3).mean())
    verdict = "drifts" if abs(rate * length) > _NOTICEABLE_S else "in sync" if abs(shift) <= _NOTICEABLE_S else "offset"
    if evidence < _MIN_EVIDENCE or (verdict != "in sync" and evidence < _MARGIN * _fit_by_chance(starts, onset)):
        verdict = "unclear"
    return Sync(round(offset_s, 2), round(drift, 5), round(error_at_end_s, 2), round(on_speech, 2), verdict)


def _fit_by_chance(starts: Times, onset: Times) -> float:
    """Among so many offsets and drifts, one fits any cues a little. This is how well, with their gaps shuffled."""
    random = np.random.default_rng(0)
    shuffled = (starts[0] + np.cumsum([0, *random.permutation(np.diff(starts))]) for _ in range(_SHUFFLES))
    return max(_best_fit(each, onset)[2] for each in shuffled)


def _best_fit(starts: Times, onset: Times) -> tuple[float, float, float]:
    """The shift of the first cue, its growth in each second, and the mean onset strength under the cues."""
    origin = float(starts[0])
    shift, rate, shift_reach, rate_reach = 0.0, 0.0, MAX_OFFSET_S + MAX_DRIFT * origin, MAX_DRIFT
    span = max(_FIRST_STRETCH_S, starts[min(40, len(starts) - 1)] - origin)
    # Start on the first minutes, where a drift has not yet added up, and narrow the search as the stretch grows.
    while True:
        used = starts[starts <= origin + span]
        length = max(float(used[-1]) - origin, 1)
        shifts = shift + np.arange(-shift_reach, shift_reach, 1 / _HZ)
        rates = rate + np.linspace(-rate_reach, rate_reach, 2 * int(rate_reach * length / 0.04) + 1)
        evidence = np.array(
            [_at(onset, used - each * (used - origin) - shifts[:, None]).mean(axis=1) for each in rates]
        )
        best_rate, best_shift = np.unravel_index(evidence.argmax(), evidence.shape)
        shift, rate = float(shifts[best_shift]), float(rates[best_rate])
        if len(used) == len(starts):
            return shift, rate, float(evidence.max())
        shift_reach, rate_reach, span = 0.5, 0.6 / length, span * 2


def _onset_strength(voiced: Sequence[tuple[float, float]]) -> Times:
    """1 where a voice sets in after a pause, falling to 0 within 0.3 s. A brief pause counts for less."""
    strength, reach = np.zeros(int(voiced[-1][1] * _HZ) + 2 * _HZ), int(_EDGE_S * _HZ)
    peak = 1 - np.abs(np.arange(-reach, reach + 1)) / reach
    for (start, _), silent_since in zip(voiced, [-1.0, *(end for _, end in voiced)], strict=False):
        at = int(start * _HZ) + _HZ
        around = strength[at - reach : at + reach + 1]
        np.maximum(around, peak[: len(around)] * min((start - silent_since) / 0.4, 1), out=around)
    return strength


def _at(onset: Times, seconds: Times) -> Times:
    found: Times = onset[np.clip((seconds * _HZ).astype(np.int64) + _HZ, 0, len(onset) - 1)]
    return found

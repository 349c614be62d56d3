"""Which language is spoken when. Whisper tells it from a second of its encoder's states, at little cost."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise
from math import ceil, inf, log

import numpy as np
from numpy.typing import NDArray

from yt_assets.speech.decoding import RATE
from yt_assets.speech.windows import WINDOW_S, Interval, Window

States = NDArray[np.float32]
Guess = Callable[[States], list[dict[str, float]]]  # the probability of each language, for each of a batch

_STATES_PER_S = 50
_STEP = RATE // _STATES_PER_S
_SAMPLES = 10
# In natural logarithms. A clear second is worth 3.4 to another language, enough to switch there and back.
_SWITCH_COST, _MAIN_BONUS, _LEAST_PROBABILITY = 1.5, 0.5, 0.02
# Single seconds of an unusual voice scatter over many languages. The whole window's guess does not, but names only one.
_WHOLE_WEIGHT = 0.1
_SURE_ODDS = 10  # against the main language, since an accent can pass for the speaker's own language


def sample_of(windows: Sequence[Window]) -> Window:
    """A few seconds from each part of the recording, since an intro may be music or another language."""
    speech = Window(windows[0].spool, [stretch for window in windows for stretch in window.stretches])
    seconds = WINDOW_S / _SAMPLES - 0.01
    ends = np.cumsum([end - start for start, end in speech.voiced])
    pieces = []
    for place in (np.arange(_SAMPLES) + 0.5) * ends[-1] / _SAMPLES:
        index = int(np.searchsorted(ends, place))
        middle = speech.voiced[index][1] - float(ends[index] - place)
        alone = Window(speech.spool, [speech.stretches[index]])
        pieces += alone.within([(middle - seconds / 2, middle + seconds / 2)]).stretches
    return Window(speech.spool, pieces)


def votes(window: Window, states: States, guess: Guess) -> Counter[str]:
    """The centiseconds of speech in each language."""
    counted: Counter[str] = Counter()
    whole = _WHOLE_WEIGHT * window.voiced_s, guess(states[None])[0]
    for voiced, languages in [*zip(*_each_second(window, states, guess), strict=True), whole]:
        counted.update({lang: round(100 * voiced * probability) for lang, probability in languages.items()})
    return counted


def split(window: Window, states_of: Callable[[Window], States], guess: Guess, main: str) -> dict[str, Window]:
    """The window's speech in each language: the window itself if there is only one."""

    def is_surely(lang: str, part: Window) -> bool:
        """By itself, since each state is coloured by the speech around it."""
        [whole] = guess(states_of(part)[None, : ceil(part.length / _STEP)])
        return whole[lang] > max(0.5, _SURE_ODDS * whole[main])

    voiced, guesses = _each_second(window, states_of(window), guess)
    others = {max(each, key=each.__getitem__) for each in guesses} - {main}
    while True:
        parts = _parts(window, _likeliest_path(voiced, guesses, [main, *sorted(others)]))
        if not (mistaken := {lang for lang, part in parts.items() if lang != main and not is_surely(lang, part)}):
            return parts
        others -= mistaken


def _parts(window: Window, path: list[str]) -> dict[str, Window]:
    switches = [second for second in range(1, len(path)) if path[second] != path[second - 1]]
    if not switches:
        return {path[0]: window}
    borders = [-inf, *(_pause_near(window, second) for second in switches), inf]
    intervals: dict[str, list[Interval]] = {}
    for second, interval in zip([0, *switches], pairwise(borders), strict=True):
        intervals.setdefault(path[second], []).append(interval)
    return {lang: part for lang, each in intervals.items() if (part := window.within(each)).stretches}


def _each_second(window: Window, states: States, guess: Guess) -> tuple[list[float], list[dict[str, float]]]:
    """How much of it is voiced, and its languages."""
    seconds = ceil(window.length / RATE)
    voiced = np.add.reduceat(_is_voiced(window), np.arange(seconds) * _STATES_PER_S, dtype=float) / _STATES_PER_S
    return voiced.tolist(), guess(states[: seconds * _STATES_PER_S].reshape(seconds, _STATES_PER_S, -1))


def _likeliest_path(voiced: list[float], guesses: list[dict[str, float]], candidates: list[str]) -> list[str]:
    """A language for each second, by Viterbi's algorithm. The first candidate is the main one."""
    paths: dict[str, tuple[float, list[str]]] = {lang: (0, []) for lang in candidates}
    for weight, probabilities in zip(voiced, guesses, strict=True):
        best_score, best_path = max(paths.values(), key=lambda each: each[0])
        for lang, (score, path) in paths.items():
            before, earlier = (
                (score, path) if score >= best_score - _SWITCH_COST else (best_score - _SWITCH_COST, best_path)
            )
            evidence = log(max(probabilities[lang], _LEAST_PROBABILITY)) + _MAIN_BONUS * (lang == candidates[0])
            paths[lang] = before + weight * evidence, [*earlier, lang]
    return max(paths.values(), key=lambda each: each[0])[1]


def _pause_near(window: Window, second: int) -> float:
    """A quiet moment near that second of the window, on the recording's clock."""
    samples = window.samples()
    energy = np.add.reduceat(np.square(samples), np.arange(0, len(samples), _STEP))
    smooth = np.convolve(energy, np.hanning(17), "same")  # so that the gap before a stop consonant does not count
    loudness = np.log(smooth + smooth.mean() / 100 + 1e-9)
    distance_s = np.abs(np.arange(len(energy)) / _STATES_PER_S - second)
    cost = np.where(distance_s < 1, loudness + distance_s + 2 * _is_voiced(window), inf)
    return float(window.times(_STEP)[cost.argmin()])


def _is_voiced(window: Window) -> NDArray[np.bool_]:
    times = window.times(_STEP)
    return np.asarray(np.any([(start <= times) & (times < end) for start, end in window.voiced], axis=0))

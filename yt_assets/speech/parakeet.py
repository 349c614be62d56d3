"""Parakeet as a speech engine. It knows no Korean, so Whisper listens again wherever it is silent or unsure."""

import threading
from collections.abc import Iterator, Sequence
from math import inf

import numpy as np

from yt_assets import text
from yt_assets.models.parakeet import FRAME_S, REVISION, ParakeetModel, Token
from yt_assets.records import Progress, Span
from yt_assets.speech.engine import Word
from yt_assets.speech.whisper import Whisper
from yt_assets.speech.windows import Interval, Window
from yt_assets.speech.words import on_recording_clock

# Its tokens have a probability of about 0.95 in English, and of 0.4 when it spells out Korean sounds.
_SURE, _NEIGHBOURS = 0.7, 2
_WORTH_A_SECOND_LOOK_S = 1.5


class Parakeet:
    batch_size = 1

    def __init__(self, model: ParakeetModel, whisper: Whisper) -> None:
        self._model, self._whisper = model, whisper
        self.name, self.workers = f"parakeet {REVISION} {whisper.name}", whisper.workers
        self._second_look = threading.Lock()  # one at a time, for the memory that Whisper takes

    def transcribe(self, windows: Sequence[Window], progress: Progress) -> list[list[Word]]:
        return [self._words(window, progress) for window in windows]

    def _words(self, window: Window, progress: Progress) -> list[Word]:
        lang = self._whisper.lang
        spelled = list(_by_word(self._model.decode(self._model.encode(window.samples()))))
        words = on_recording_clock(map(_span, spelled), window, lang)
        if not (doubts := _doubts(window, words, _are_sure(spelled))):
            return words
        with self._second_look:
            [others] = self._whisper.transcribe([window.within(doubts)], progress)
        for doubt in doubts:
            ours, theirs = ([word for word in each if _is_in(word, doubt)] for each in (words, others))
            # Where both hear the same language, Parakeet is the better listener, unless it left much out.
            if len(theirs) > 2 * len(ours) or any(word.lang != lang for word in theirs):
                words = [word for word in words if word not in ours] + theirs
        return sorted(words, key=lambda word: word.start_s)


def _by_word(tokens: list[Token]) -> Iterator[list[Token]]:
    starts = [index for index, token in enumerate(tokens) if index == 0 or token.piece.startswith(" ")]
    for start, end in zip(starts, [*starts[1:], None], strict=False):
        if text.clean(_span(word := tokens[start:end]).text):
            yield word


def _sounded(word: list[Token]) -> list[Token]:
    """Punctuation comes late, and is often a toss-up."""
    return [token for token in word if any(map(str.isalnum, token.piece))] or word


def _span(word: list[Token]) -> Span:
    last = _sounded(word)[-1]
    spelling = "".join(token.piece for token in word)
    return Span(word[0].frame * FRAME_S, (last.frame + max(last.frames, 1)) * FRAME_S, f" {spelling}")


def _are_sure(words: list[list[Token]]) -> list[bool]:
    """With its neighbours, since one doubtful word is usually just a name."""
    means = [np.mean([token.probability for token in _sounded(word)]) for word in words]
    return [
        np.mean(means[max(0, index - _NEIGHBOURS) : index + _NEIGHBOURS + 1]) > _SURE for index in range(len(means))
    ]


def _doubts(window: Window, words: list[Word], are_sure: list[bool]) -> list[Interval]:
    """Where the voice goes on for a while without a sure word."""
    sure = [word for word, is_sure in zip(words, are_sure, strict=True) if is_sure]
    gaps = zip([-inf, *(word.end_s for word in sure)], [*(word.start_s for word in sure), inf], strict=True)
    return [gap for gap in gaps if window.within([gap]).voiced_s >= _WORTH_A_SECOND_LOOK_S]


def _is_in(word: Word, interval: Interval) -> bool:
    return interval[0] <= (word.start_s + word.end_s) / 2 <= interval[1]

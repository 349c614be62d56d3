"""Parakeet as a speech engine. It knows no Korean, so Whisper checks the language where it is silent or unsure."""

import threading
from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np

from yt_assets import text
from yt_assets.models.parakeet import FRAME_S, REVISION, ParakeetModel, Token
from yt_assets.records import Progress, Span
from yt_assets.speech.engine import Word
from yt_assets.speech.whisper import Whisper
from yt_assets.speech.windows import Window
from yt_assets.speech.words import on_recording_clock, speech_without

# Its tokens have a probability of about 0.95 in English, and of 0.4 when it spells out Korean sounds.
_SURE, _NEIGHBOURS = 0.7, 2


class Parakeet:
    batch_size = 1

    def __init__(self, model: ParakeetModel, whisper: Whisper) -> None:
        self._model, self._whisper = model, whisper
        self.name, self.workers = f"parakeet {REVISION} {whisper.name}", whisper.workers
        self._second_look = threading.Lock()  # one at a time, for the memory that Whisper takes

    def transcribe(self, windows: Sequence[Window], progress: Progress) -> list[list[Word]]:
        return [self._words(window, progress) for window in windows]

    def _words(self, window: Window, progress: Progress) -> list[Word]:
        words, sure = self._listen(window)
        if not speech_without(sure, window).stretches:
            return words
        with self._second_look:
            others = self._whisper.by_language(window)
        own, parts = others.pop(self._whisper.lang, None), list(others.values())
        if others:
            words, sure = self._listen(own) if own else ([], [])
        if own and speech_without(words, own).stretches:  # it lost its way, and its unsure words may be made up
            parts.append(lost := speech_without(sure, own))
            words = [word for word in words if word in sure or not _starts_in(word, lost)]
        with self._second_look:
            for part in parts:
                words += self._whisper.transcribe([part], progress)[0]
        return sorted(words, key=lambda word: word.start_s)

    def _listen(self, window: Window) -> tuple[list[Word], list[Word]]:
        """Its words, and those of which it is sure."""
        spelled = list(_by_word(self._model.decode(self._model.encode(window.samples()))))
        words = on_recording_clock(map(_span, spelled), window, self._whisper.lang)
        return words, list(compress(words, _are_sure(spelled)))


def _starts_in(word: Word, window: Window) -> bool:
    return any(start - FRAME_S <= word.start_s <= end + FRAME_S for start, end in window.voiced)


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
        float(np.mean(means[max(0, index - _NEIGHBOURS) : index + _NEIGHBOURS + 1])) > _SURE
        for index in range(len(means))
    ]

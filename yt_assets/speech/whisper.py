"""Whisper as a speech engine, on faster-whisper."""

from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import groupby
from math import ceil
from typing import Any

import numpy as np
from faster_whisper.tokenizer import Tokenizer
from faster_whisper.transcribe import get_compression_ratio, get_ctranslate2_storage, get_suppressed_tokens
from numpy.typing import NDArray

from yt_assets.models.whisper import load_whisper, model_name
from yt_assets.records import Progress, Span
from yt_assets.settings import Settings
from yt_assets.speech import languages
from yt_assets.speech.decoding import RATE
from yt_assets.speech.engine import Word
from yt_assets.speech.windows import Stretch, Window
from yt_assets.speech.words import on_recording_clock

_BEAMS = 5  # a fifth slower than greedy decoding, which mishears a tenth more
_BATCH = {"cpu": 3, "cuda": 16}
# OpenAI's thresholds for a decoding that has gone wrong.
_MAX_COMPRESSION, _MIN_LOG_PROBABILITY, _MAX_NO_SPEECH = 2.4, -1.0, 0.6
_WORTH_A_SECOND_LOOK_S = 2.0
_LEADING_MARKS, _TRAILING_MARKS = "\"'“¿([{-", "\"'.。,，!！?？:：”)]}、"


@dataclass(frozen=True)
class _Encoded:
    """A window after the encoder, which is most of the cost."""

    window: Window
    states: NDArray[np.float32]


@dataclass(frozen=True)
class _Decoding:
    tokens: list[int]
    text: str
    log_probability: float
    no_speech: float

    @property
    def loops(self) -> bool:
        return bool(self.text) and bool(get_compression_ratio(self.text) > _MAX_COMPRESSION)

    @property
    def invented(self) -> bool:
        return self.log_probability < _MIN_LOG_PROBABILITY and self.no_speech > _MAX_NO_SPEECH


class Whisper:
    """For one recording, whose main language it finds first."""

    def __init__(self, settings: Settings, windows: Sequence[Window]) -> None:
        self._model = load_whisper(settings)
        self.workers: int = self._model.model.num_workers
        self.batch_size = _BATCH[self._model.model.device]
        self._encoded_samples: dict[bytes, _Encoded] = {}
        self.lang = self._main_language(windows) if self._model.model.is_multilingual else "en"
        self.name = f"whisper {model_name(settings)} {self.lang}"

    def _main_language(self, windows: Sequence[Window]) -> str:
        samples = windows if len(windows) <= self.workers else [languages.sample_of(windows)]
        votes: Counter[str] = Counter()
        with ThreadPoolExecutor(self.workers) as pool:
            for encoded in pool.map(self._encode, samples):
                self._encoded_samples[encoded.window.digest()] = encoded
                votes.update(languages.votes(encoded.window, encoded.states, self._guess_languages))
        return votes.most_common(1)[0][0]

    def transcribe(self, windows: Sequence[Window], progress: Progress) -> list[list[Word]]:
        # Whisper decodes in one language, and translates or drops what is said in another.
        parts = [
            (index, lang, encoded if part is encoded.window else self._encode(part))
            for index, encoded in enumerate(map(self._encode, windows))
            for lang, part in self._by_language(encoded).items()
        ]
        heard: list[list[Word]] = [[] for _ in windows]
        for lang in {lang for _, lang, _ in parts}:
            batch = {index: encoded for index, spoken, encoded in parts if spoken == lang}
            for (index, encoded), words in zip(batch.items(), self._words(list(batch.values()), lang), strict=True):
                heard[index] += words
                for part in _passed_over(encoded.window, words):
                    heard[index] += self.transcribe([part], progress)[0]
        return [sorted(words, key=lambda word: word.start_s) for words in heard]

    def _encode(self, window: Window) -> _Encoded:
        known = self._encoded_samples.pop(window.digest(), None)
        return _Encoded(window, known.states if known else self._model.states_of(window.samples()))

    def _by_language(self, encoded: _Encoded) -> dict[str, Window]:
        if not self._model.model.is_multilingual:
            return {self.lang: encoded.window}
        return languages.split(encoded.window, encoded.states, self._guess_languages, self.lang)

    def _guess_languages(self, states: NDArray[np.float32]) -> list[dict[str, float]]:
        guesses = self._model.model.detect_language(get_ctranslate2_storage(states))
        return [{token[2:-2]: probability for token, probability in guess} for guess in guesses]

    def _words(self, batch: list[_Encoded], lang: str) -> list[list[Word]]:
        tokenizer = Tokenizer(self._model.hf_tokenizer, self._model.model.is_multilingual, "transcribe", lang)
        states = get_ctranslate2_storage(np.stack([each.states for each in batch]))
        decodings = self._decode(states, tokenizer)
        for index, decoding in enumerate(decodings):
            if decoding.loops:
                alone = get_ctranslate2_storage(batch[index].states[None])
                [decodings[index]] = self._decode(alone, tokenizer, no_repeat_ngram_size=6, repetition_penalty=1.1)
        segments: list[list[dict[str, Any]]] = [
            [{"seek": 0, "start": 0.0, "end": each.window.length / RATE, "tokens": decoding.tokens}]
            for each, decoding in zip(batch, decodings, strict=True)
        ]
        frames = [max(ceil(each.window.length / RATE), 1) * self._model.frames_per_second for each in batch]
        self._model.add_word_timestamps(segments, tokenizer, states, frames, _LEADING_MARKS, _TRAILING_MARKS, 0.0)
        timed = ([Span(word["start"], word["end"], word["word"]) for word in each["words"]] for [each] in segments)
        return [
            [] if decoding.invented else on_recording_clock(words, each.window, lang)
            for each, decoding, words in zip(batch, decodings, timed, strict=True)
        ]

    def _decode(self, states: Any, tokenizer: Tokenizer, **options: float) -> list[_Decoding]:
        results = self._model.model.generate(
            states,
            [self._model.get_prompt(tokenizer, [], without_timestamps=True)] * states.shape[0],
            beam_size=_BEAMS,
            suppress_tokens=get_suppressed_tokens(tokenizer, [-1]),
            max_length=self._model.max_length,
            return_scores=True,
            return_no_speech_prob=True,
            **options,
        )
        return [
            _Decoding(
                result.sequences_ids[0],
                tokenizer.decode(result.sequences_ids[0]),
                result.scores[0],
                result.no_speech_prob,
            )
            for result in results
        ]


def _passed_over(window: Window, words: list[Word]) -> Iterator[Window]:
    """Voiced parts that got no word. Whisper may stop at what sounds like an ending, and drop the rest."""

    def has_words(stretch: Stretch) -> bool:
        return any(stretch.voice_start_s < word.end_s and word.start_s < stretch.voice_end_s for word in words)

    for is_covered, stretches in groupby(window.stretches, has_words):
        part = Window(window.spool, list(stretches))
        if words and not is_covered and part != window and part.voiced_s >= _WORTH_A_SECOND_LOOK_S:
            yield part

"""Whisper as a speech engine, on faster-whisper."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from math import ceil
from typing import Any

import ctranslate2
import numpy as np
from faster_whisper.audio import pad_or_trim
from faster_whisper.tokenizer import Tokenizer
from faster_whisper.transcribe import get_compression_ratio, get_ctranslate2_storage, get_suppressed_tokens
from numpy.typing import NDArray

from yt_assets.models.whisper import load_whisper, model_name
from yt_assets.records import Progress, Span
from yt_assets.settings import Settings
from yt_assets.speech.audio import Window
from yt_assets.speech.decoding import RATE
from yt_assets.speech.engine import Word
from yt_assets.speech.words import on_recording_clock, passed_over

_LANGUAGE_SAMPLES = 6
_BEAMS = 5  # a fifth slower than greedy decoding, which mishears a tenth more
_BATCH = {"cpu": 3, "cuda": 16}
# OpenAI's thresholds for a decoding that has gone wrong.
_MAX_COMPRESSION, _MIN_LOG_PROBABILITY, _MAX_NO_SPEECH = 2.4, -1.0, 0.6
_SURE_OF_LANGUAGE = 0.9


@dataclass(frozen=True)
class _Encoded:
    """A batch after the encoder, which is most of the cost."""

    windows: Sequence[Window]
    states: Any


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
        self._states_of_samples: dict[tuple[int, int], NDArray[np.float32]] = {}
        self.lang = self._main_language(windows)
        self.name = f"whisper {model_name(settings)} {self.lang}"

    def _main_language(self, windows: Sequence[Window]) -> str:
        """From windows all over the recording, since an intro may be music or another language."""
        count = min(len(windows), _LANGUAGE_SAMPLES)
        samples = [windows[int((index + 0.5) * len(windows) / count)] for index in range(count)]
        votes: Counter[str] = Counter()
        with ThreadPoolExecutor(self.workers) as pool:
            for window, states in zip(samples, pool.map(self._states, samples), strict=True):
                self._states_of_samples[window.offset, window.length] = states
                [guess] = self._guess_languages(get_ctranslate2_storage(states))
                votes.update({lang: int(p * window.length) for lang, p in guess.items()})
        return votes.most_common(1)[0][0]

    def transcribe(self, windows: Sequence[Window], progress: Progress) -> list[list[Word]]:
        encoded = self._encode(windows)
        # Speech that is clearly in another language would come out translated, so it keeps its own.
        languages = [
            next((code for code, p in guess.items() if p > _SURE_OF_LANGUAGE and window.length > 5 * RATE), self.lang)
            for window, guess in zip(windows, self._guess_languages(encoded.states), strict=True)
        ]
        decodings = self._decode(encoded, languages)
        for index, decoding in enumerate(decodings):
            if decoding.loops:
                alone = self._encode([windows[index]])
                [decodings[index]] = self._decode(
                    alone, [languages[index]], no_repeat_ngram_size=6, repetition_penalty=1.1
                )
        timed = {lang: self._align(encoded, decodings, lang) for lang in set(languages)}
        heard = [[] if decodings[index].invented else timed[lang][index] for index, lang in enumerate(languages)]
        for window, words in zip(windows, heard, strict=True):
            for part in list(passed_over(window, words)):
                words += self.transcribe([part], progress)[0]
            words.sort(key=lambda word: word.start_s)
        return heard

    def _encode(self, windows: Sequence[Window]) -> _Encoded:
        return _Encoded(windows, get_ctranslate2_storage(np.concatenate([self._states(each) for each in windows])))

    def _states(self, window: Window) -> NDArray[np.float32]:
        """One window at a time, since attention takes a hundred megabytes for each."""
        if (states := self._states_of_samples.pop((window.offset, window.length), None)) is not None:
            return states
        features = pad_or_trim(self._model.feature_extractor(window.samples())[..., :-1])
        encoded = self._model.model.encode(get_ctranslate2_storage(features[None]), to_cpu=True)
        return np.array(encoded.to(ctranslate2.DataType.float32))

    def _guess_languages(self, states: Any) -> list[dict[str, float]]:
        if not self._model.model.is_multilingual:
            return [{"en": 1.0}] * int(states.shape[0])
        return [{token[2:-2]: p for token, p in guess[:3]} for guess in self._model.model.detect_language(states)]

    def _decode(self, encoded: _Encoded, languages: list[str], **options: float) -> list[_Decoding]:
        tokenizer = self._tokenizer(languages[0])
        results = self._model.model.generate(
            encoded.states,
            [self._model.get_prompt(self._tokenizer(lang), [], without_timestamps=True) for lang in languages],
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

    def _align(self, encoded: _Encoded, decodings: list[_Decoding], lang: str) -> list[list[Word]]:
        segments: list[list[dict[str, Any]]] = [
            [{"seek": 0, "start": 0.0, "end": window.length / RATE, "tokens": decoding.tokens}]
            for window, decoding in zip(encoded.windows, decodings, strict=True)
        ]
        frames = [max(ceil(window.length / RATE), 1) * self._model.frames_per_second for window in encoded.windows]
        leading, trailing = "\"'“¿([{-", "\"'.。,，!！?？:：”)]}、"
        self._model.add_word_timestamps(segments, self._tokenizer(lang), encoded.states, frames, leading, trailing, 0.0)
        return [
            on_recording_clock((Span(w["start"], w["end"], w["word"]) for w in segment["words"]), window, lang)
            for [segment], window in zip(segments, encoded.windows, strict=True)
        ]

    def _tokenizer(self, lang: str) -> Tokenizer:
        return Tokenizer(self._model.hf_tokenizer, self._model.model.is_multilingual, "transcribe", lang)

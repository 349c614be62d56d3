"""Whisper as a speech engine, on faster-whisper."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import accumulate, compress
from math import ceil
from typing import Any

import numpy as np
from faster_whisper.tokenizer import Tokenizer
from faster_whisper.transcribe import get_compression_ratio, get_ctranslate2_storage, get_suppressed_tokens

from yt_assets.models.whisper import LoadedWhisper, load_whisper, model_name
from yt_assets.records import Progress, Span
from yt_assets.settings import Settings
from yt_assets.speech import languages
from yt_assets.speech.decoding import RATE
from yt_assets.speech.engine import Word
from yt_assets.speech.languages import States
from yt_assets.speech.windows import Window
from yt_assets.speech.words import on_recording_clock, speech_without

_BEAMS = 5  # a fifth slower than greedy decoding, which mishears a tenth more
_BATCH = {"cpu": 3, "cuda": 16}
# OpenAI's thresholds for a decoding that has gone wrong.
_MAX_COMPRESSION, _MIN_LOG_PROBABILITY, _MAX_NO_SPEECH = 2.4, -1.0, 0.6
_SHORT_S = 1.0  # ours: less voice than this gives too few tokens to judge by
_MAX_HINT_TOKENS = 40  # each slows every step of decoding
_MAX_NO_SPEECH_WITH_HINT = 0.4  # above it, Whisper may recite the hint over noise, and sure of itself
_LEADING_MARKS, _TRAILING_MARKS = "\"'“¿([{-", "\"'.。,，!！?？:：”)]}、"


@dataclass(frozen=True)
class _Decoding:
    tokens: list[int]
    text: str
    log_probability: float
    no_speech: float

    @property
    def loops(self) -> bool:
        return bool(self.text) and bool(get_compression_ratio(self.text) > _MAX_COMPRESSION)

    def is_invented(self, window: Window) -> bool:
        """A few tokens can look sure of themselves merely by repeating, so a short sound is judged without them."""
        is_doubtful = self.log_probability < _MIN_LOG_PROBABILITY or window.voiced_s < _SHORT_S
        return is_doubtful and self.no_speech > _MAX_NO_SPEECH


class Whisper:
    """For one recording, whose main language it finds first. It spells `names` right, once it has seen them."""

    def __init__(self, settings: Settings, windows: Sequence[Window], names: Sequence[str] = ()) -> None:
        self._model = load_whisper(settings)
        self.workers: int = self._model.model.num_workers
        self.batch_size = _BATCH[self._model.model.device]
        # The encoder is half of the cost, and telling languages apart shares it with decoding.
        self._states = lru_cache(2 * self.workers + 2)(partial(_encode, self._model))
        self.lang = self._main_language(windows) if self._model.model.is_multilingual else "en"
        lengths = accumulate(
            len(self._model.hf_tokenizer.encode(f", {name}", add_special_tokens=False)) for name in names
        )
        self._hint = ", ".join(compress(names, (length <= _MAX_HINT_TOKENS for length in lengths)))
        self.name = f"whisper {model_name(settings)} {self.lang} {self._hint}"

    def _main_language(self, windows: Sequence[Window]) -> str:
        samples = windows if len(windows) <= self.workers else [languages.sample_of(windows)]
        votes: Counter[str] = Counter()
        with ThreadPoolExecutor(self.workers) as pool:
            for window, states in zip(samples, pool.map(self._states, samples), strict=True):
                votes.update(languages.votes(window, states, self._guess_languages))
        return votes.most_common(1)[0][0]

    def transcribe(self, windows: Sequence[Window], progress: Progress) -> list[list[Word]]:
        # Whisper decodes in one language, and translates or drops what is said in another.
        batches: dict[str, dict[int, tuple[Window, States]]] = {}
        for index, window in enumerate(windows):
            for lang, part in self.by_language(window).items():
                batches.setdefault(lang, {})[index] = part, self._states(part)
        heard: list[list[Word]] = [[] for _ in windows]
        for lang, batch in batches.items():
            parts, states = zip(*batch.values(), strict=True)
            for index, part, words in zip(batch, parts, self._words(parts, np.stack(states), lang), strict=True):
                heard[index] += words
                # Whisper may stop at what sounds like an ending, or skip a phrase in another language.
                if 0 < (rest := speech_without(words, part)).voiced_s < part.voiced_s - 0.1:
                    heard[index] += self.transcribe([rest], progress)[0]
        return [sorted(words, key=lambda word: word.start_s) for words in heard]

    def by_language(self, window: Window) -> dict[str, Window]:
        if not self._model.model.is_multilingual:
            return {self.lang: window}
        return languages.split(window, self._states, self._guess_languages, self.lang)

    def _guess_languages(self, states: States) -> list[dict[str, float]]:
        guesses = self._model.model.detect_language(get_ctranslate2_storage(states))
        return [{token[2:-2]: probability for token, probability in guess} for guess in guesses]

    def _words(self, windows: Sequence[Window], states: States, lang: str) -> list[list[Word]]:
        tokenizer = Tokenizer(self._model.hf_tokenizer, self._model.model.is_multilingual, "transcribe", lang)
        batch = get_ctranslate2_storage(states)
        decodings = self._decode(batch, tokenizer, self._hint)
        for index, decoding in enumerate(decodings):
            alone = get_ctranslate2_storage(states[index, None])
            if self._hint and (decoding.loops or decoding.no_speech > _MAX_NO_SPEECH_WITH_HINT):
                [decodings[index]] = self._decode(alone, tokenizer)
            if decodings[index].loops:
                [decodings[index]] = self._decode(alone, tokenizer, "", no_repeat_ngram_size=6, repetition_penalty=1.1)
        segments: list[list[dict[str, Any]]] = [
            [{"seek": 0, "start": 0.0, "end": each.length / RATE, "tokens": decoding.tokens}]
            for each, decoding in zip(windows, decodings, strict=True)
        ]
        frames = [max(ceil(each.length / RATE), 1) * self._model.frames_per_second for each in windows]
        self._model.add_word_timestamps(segments, tokenizer, batch, frames, _LEADING_MARKS, _TRAILING_MARKS, 0.0)
        timed = ([Span(word["start"], word["end"], word["word"]) for word in each["words"]] for [each] in segments)
        return [
            [] if decoding.is_invented(each) else on_recording_clock(words, each, lang)
            for each, decoding, words in zip(windows, decodings, timed, strict=True)
        ]

    def _decode(self, states: Any, tokenizer: Tokenizer, hint: str = "", **options: float) -> list[_Decoding]:
        results = self._model.model.generate(
            states,
            [self._model.get_prompt(tokenizer, [], without_timestamps=True, hotwords=hint)] * states.shape[0],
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


def _encode(model: LoadedWhisper, window: Window) -> States:
    return model.states_of(window.samples())

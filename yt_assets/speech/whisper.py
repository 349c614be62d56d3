"""Transcribes a recording with Whisper. Needs no library, so it can run on any machine."""

import tempfile
import threading
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby
from math import ceil
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from faster_whisper import WhisperModel
from faster_whisper.audio import pad_or_trim
from faster_whisper.tokenizer import Tokenizer
from faster_whisper.transcribe import get_compression_ratio, get_ctranslate2_storage, get_suppressed_tokens
from faster_whisper.vad import SpeechTimestampsMap
from numpy.typing import NDArray

from yt_assets import text
from yt_assets.malloc_tuning import reusing_memory
from yt_assets.models.whisper import load_whisper
from yt_assets.records import Cue, Progress, Span, Transcript, no_progress
from yt_assets.settings import Settings
from yt_assets.speech.audio import RATE, Window, read_window, spool_speech
from yt_assets.speech.resuming import Journal
from yt_assets.transcripts.sentences import ends_sentence

_LANGUAGE_SAMPLES = 6
_BEAMS = 5  # a fifth slower than greedy decoding, which mishears a tenth more
_BATCH = {"cpu": 3, "cuda": 16}
# OpenAI's thresholds for a decoding that has gone wrong.
_MAX_COMPRESSION, _MIN_LOG_PROBABILITY, _MAX_NO_SPEECH = 2.4, -1.0, 0.6
_SURE_OF_LANGUAGE = 0.9
_WORTH_A_SECOND_LOOK_S = 2.0
_CUE_PAUSE_S, _CUE_DURATION_S = 0.7, 10


def transcribe(path: Path, settings: Settings, resume_in: Path, progress: Progress = no_progress) -> Transcript:
    """What is heard is kept in the folder `resume_in`, and a later call does not listen to that again."""
    with _listening(path, settings, progress) as session:
        lang, words = session.transcribe(Journal(resume_in, settings.whisper_model)) if session else (None, [])
    return Transcript(list(_cues(words)), lang if words else None, "whisper")


def detect_language(path: Path, settings: Settings, progress: Progress = no_progress) -> str | None:
    with _listening(path, settings, progress) as session:
        return _spoken_language(session.hear_samples()) if session else None


@contextmanager
def _listening(path: Path, settings: Settings, progress: Progress) -> Iterator["_Session | None"]:
    """None when nobody speaks."""
    scratch = settings.in_home(settings.downloads_dir)  # the system's temporary folder may live in memory
    scratch.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=scratch) as spool:
        progress("finding speech", 0, 1)
        if not (windows := spool_speech(path, spool, progress)):
            yield None
            return
        progress("loading Whisper", 0, 1)
        model = load_whisper(settings)
        pool = ThreadPoolExecutor(model.model.num_workers, "whisper")
        with reusing_memory():
            try:
                yield _Session(model, pool, spool, windows, progress)
            finally:
                pool.shutdown(cancel_futures=True)


@dataclass(frozen=True)
class _Heard:
    """A batch after the encoder, which is most of the cost. Language detection and decoding share it."""

    windows: list[Window]
    states: Any
    languages: list[dict[str, float]]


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


class _Session:
    def __init__(
        self, model: WhisperModel, pool: ThreadPoolExecutor, spool: BinaryIO, windows: list[Window], progress: Progress
    ) -> None:
        self._model, self._pool, self._spool, self._windows, self._progress = model, pool, spool, windows, progress
        self._spool_lock = threading.Lock()

    def hear_samples(self) -> list[_Heard]:
        """Windows from all over the recording, since an intro may be music or another language."""
        count = min(len(self._windows), _LANGUAGE_SAMPLES)
        samples = [self._windows[int((index + 0.5) * len(self._windows) / count)] for index in range(count)]
        return list(self._pool.map(self._hear, self._batches(samples)))

    def transcribe(self, journal: Journal) -> tuple[str, list[Span]]:
        self._progress("transcribing", 0, len(self._windows))
        samples = self.hear_samples()
        lang = _spoken_language(samples)
        entries = {w.offset: journal.entry_for(w, read_window(self._spool, w).tobytes(), lang) for w in self._windows}
        words = {offset: found for offset, entry in entries.items() if (found := journal.recall(entry)) is not None}

        def read(heard: _Heard) -> dict[int, list[Span]]:
            found = {offset: each for offset, each in self._read(heard, lang).items() if offset not in words}
            for offset in found:
                journal.keep(entries[offset], found[offset])
            return found

        samples = [heard for heard in samples if any(window.offset not in words for window in heard.windows)]
        taken = {*words, *(window.offset for heard in samples for window in heard.windows)}
        others = self._batches([window for window in self._windows if window.offset not in taken])
        tasks = [self._pool.submit(read, heard) for heard in samples]
        tasks += [self._pool.submit(lambda windows: read(self._hear(windows)), batch) for batch in others]
        for task in tasks:
            self._progress("transcribing", len(words), len(self._windows))
            words |= task.result()
        return lang, [word for window in self._windows for word in words[window.offset]]

    def _batches(self, windows: list[Window]) -> list[list[Window]]:
        """Equal batches, as many for each worker, so that all finish together."""
        workers = self._model.model.num_workers
        count = min(len(windows), workers * ceil(len(windows) / (workers * _BATCH[self._model.model.device])))
        return [windows[index * len(windows) // count : (index + 1) * len(windows) // count] for index in range(count)]

    def _hear(self, windows: list[Window]) -> _Heard:
        with self._spool_lock:
            sounds = [read_window(self._spool, window) for window in windows]
        states = self._encode(np.stack([pad_or_trim(self._model.feature_extractor(s)[..., :-1]) for s in sounds]))
        if not self._model.model.is_multilingual:
            return _Heard(windows, states, [{"en": 1.0}] * len(windows))
        guesses = self._model.model.detect_language(states)
        return _Heard(windows, states, [{token[2:-2]: p for token, p in guess[:3]} for guess in guesses])

    def _encode(self, features: NDArray[np.float32]) -> Any:
        if self._model.model.device != "cpu":
            return self._model.encode(features)
        # One by one is as fast on a CPU, and attention takes a hundred megabytes for each window in the encoder.
        return get_ctranslate2_storage(np.concatenate([np.array(self._model.encode(each)) for each in features]))

    def _read(self, heard: _Heard, lang: str) -> dict[int, list[Span]]:
        """The words of each window, by its offset."""
        # Speech that is clearly in another language would come out translated, so it keeps its own.
        languages = [
            next((code for code, p in guess.items() if p > _SURE_OF_LANGUAGE and window.length > 5 * RATE), lang)
            for window, guess in zip(heard.windows, heard.languages, strict=True)
        ]
        decodings = self._decode(heard, languages)
        for index, decoding in enumerate(decodings):
            if decoding.loops:
                alone = self._hear([heard.windows[index]])
                [decodings[index]] = self._decode(
                    alone, [languages[index]], no_repeat_ngram_size=6, repetition_penalty=1.1
                )
        words: dict[int, list[Span]] = {}
        for language in set(languages):
            timed = self._align(heard, decodings, language)
            words |= {
                window.offset: [] if decoding.invented else found
                for window, decoding, spoken, found in zip(heard.windows, decodings, languages, timed, strict=True)
                if spoken == language
            }
        for window in heard.windows:
            for passed_over in _passed_over(window, words[window.offset]):
                found = self._read(self._hear([passed_over]), lang)[passed_over.offset]
                words[window.offset] = sorted(words[window.offset] + found, key=lambda word: word.start_s)
        return words

    def _decode(self, heard: _Heard, languages: list[str], **options: float) -> list[_Decoding]:
        tokenizer = self._tokenizer(languages[0])
        results = self._model.model.generate(
            heard.states,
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

    def _align(self, heard: _Heard, decodings: list[_Decoding], lang: str) -> list[list[Span]]:
        segments: list[list[dict[str, Any]]] = [
            [{"seek": 0, "start": 0.0, "end": window.length / RATE, "tokens": decoding.tokens}]
            for window, decoding in zip(heard.windows, decodings, strict=True)
        ]
        frames = [max(ceil(window.length / RATE), 1) * self._model.frames_per_second for window in heard.windows]
        leading, trailing = "\"'“¿([{-", "\"'.。,，!！?？:：”)]}、"
        self._model.add_word_timestamps(segments, self._tokenizer(lang), heard.states, frames, leading, trailing, 0.0)
        return [_placed(segment["words"], window) for [segment], window in zip(segments, heard.windows, strict=True)]

    def _tokenizer(self, lang: str) -> Tokenizer:
        return Tokenizer(self._model.hf_tokenizer, self._model.model.is_multilingual, "transcribe", lang)


def _passed_over(window: Window, words: list[Span]) -> Iterator[Window]:
    """Voiced parts that got no word. Whisper may stop at what sounds like an ending, and drop the rest."""

    def has_words(index: int) -> bool:
        onset, offset = window.voiced[index]
        return any(onset < word.end_s and word.start_s < offset for word in words)

    for is_covered, group in groupby(range(len(window.voiced)), has_words):
        indexes = list(group)
        part = window.part(indexes[0], indexes[-1] + 1)
        if words and not is_covered and len(indexes) < len(window.voiced) and part.voiced_s >= _WORTH_A_SECOND_LOOK_S:
            yield part


def _spoken_language(samples: list[_Heard]) -> str:
    votes: Counter[str] = Counter()
    for heard in samples:
        for window, guess in zip(heard.windows, heard.languages, strict=True):
            votes.update({lang: int(p * window.length) for lang, p in guess.items()})
    return votes.most_common(1)[0][0]


def _placed(words: list[dict[str, Any]], window: Window) -> list[Span]:
    """Move words from the window's clock to the recording's, and out of the pauses that Whisper lets them swallow."""
    clock = SpeechTimestampsMap(window.stretches, RATE)
    placed: list[Span] = []
    stretch = -1
    for word in words:
        if not (spoken := text.clean(word["word"])):
            continue
        if placed and not word["word"][0].isspace() and " " in text.join_words([placed[-1].text[-1], spoken[0]]):
            before = placed.pop()  # the rest of "3.5" or "well-known"
            end = min(clock.get_original_time(word["end"], stretch), window.voiced[stretch][1])
            placed.append(Span(before.start_s, round(max(float(end), before.end_s), 2), before.text + spoken))
            continue
        # By its end, since a word after a pause starts early.
        previous, stretch = stretch, max(clock.get_chunk_index(max(word["end"] - 0.12, word["start"])), stretch)
        start, end = (float(clock.get_original_time(word[edge], stretch)) for edge in ("start", "end"))
        onset, offset = window.voiced[stretch]
        start = onset if stretch != previous and start < onset + 0.5 else min(max(start, onset), offset)
        start = max(start, placed[-1].end_s if placed else 0)
        placed.append(Span(round(start, 2), round(max(start, min(end, offset)), 2), spoken))
    return placed


def _cues(words: list[Span]) -> Iterator[Cue]:
    first = 0
    for index, (word, following) in enumerate(zip(words, [*words[1:], None], strict=False), 1):
        if (
            following is None
            or ends_sentence(word.text)
            or following.start_s - word.end_s > _CUE_PAUSE_S
            or following.end_s - words[first].start_s > _CUE_DURATION_S
        ):
            cue = tuple(words[first:index])
            yield Cue(cue[0].start_s, word.end_s, text.join_words(each.text for each in cue), cue)
            first = index

"""Keeps the words of each window as soon as they are known, so that a killed transcription goes on from there."""

import hashlib
from pathlib import Path

from pydantic import TypeAdapter

from yt_assets.files import write_atomically
from yt_assets.records import Span
from yt_assets.speech.audio import Window

_WORDS = TypeAdapter(list[Span])


class Journal:
    """A file for each window, named by all that its words depend on. So none is stale, and writers cannot clash."""

    def __init__(self, folder: Path, model: str) -> None:
        self._folder, self._model = folder, model

    def entry_for(self, window: Window, samples: bytes, lang: str) -> Path:
        digest = hashlib.sha256(f"{self._model} {lang} {window.stretches} {window.voiced}".encode() + samples)
        return self._folder / f"{digest.hexdigest()[:24]}.words"

    @staticmethod
    def recall(entry: Path) -> list[Span] | None:
        try:
            return _WORDS.validate_json(entry.read_bytes())
        except (FileNotFoundError, ValueError):  # a power cut can leave it empty
            return None

    @staticmethod
    def keep(entry: Path, words: list[Span]) -> None:
        write_atomically(entry, _WORDS.dump_json(words))

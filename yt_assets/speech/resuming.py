"""Keeps the words of each window as soon as they are known, so that a killed transcription goes on from there."""

import hashlib
from pathlib import Path

from pydantic import TypeAdapter

from yt_assets.files import write_atomically
from yt_assets.speech.engine import Word
from yt_assets.speech.windows import Window

_WORDS = TypeAdapter(list[Word])


class Journal:
    """A file for each window, named by all that its words depend on. So none is stale, and writers cannot clash."""

    SUFFIX = ".words"

    def __init__(self, folder: Path, engine: str) -> None:
        self._folder, self._engine = folder, engine

    def load(self, window: Window) -> list[Word] | None:
        try:
            return _WORDS.validate_json(self._path(window).read_bytes())
        except (FileNotFoundError, ValueError):  # a power cut can leave it empty
            return None

    def save(self, window: Window, words: list[Word]) -> None:
        write_atomically(self._path(window), _WORDS.dump_json(words))

    def _path(self, window: Window) -> Path:
        digest = hashlib.sha256(self._engine.encode() + window.digest())
        return self._folder / f"{digest.hexdigest()[:24]}{self.SUFFIX}"

"""What a speech engine does: windows of speech in, timed words out. `recognition.py` does the rest for all of them."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from yt_assets.records import Progress
from yt_assets.speech.windows import Window


class Word(NamedTuple):
    """Timed on the recording's clock."""

    start_s: float
    end_s: float
    text: str
    lang: str


class SpeechEngine(Protocol):
    name: str  # names all that the words depend on besides the sound, since they are saved under it
    workers: int  # how many threads may call `transcribe` at once
    batch_size: int  # the most windows in one call

    def transcribe(self, windows: Sequence[Window], progress: Progress) -> list[list[Word]]:
        """The words of each window. A call that takes long reports `progress`, which raises to stop it."""

"""Finds the speech, chooses an engine, and runs it over the windows that are not done yet."""

import logging
import tempfile
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from math import ceil
from pathlib import Path

from yt_assets.errors import CancelledError, YtError
from yt_assets.files import BusyError, locked
from yt_assets.malloc_tuning import reusing_memory
from yt_assets.models import parakeet
from yt_assets.models.whisper import choose_device
from yt_assets.records import Progress
from yt_assets.settings import Settings
from yt_assets.speech.audio import spool_speech
from yt_assets.speech.decoding import RATE
from yt_assets.speech.engine import SpeechEngine, Word
from yt_assets.speech.parakeet import Parakeet
from yt_assets.speech.resuming import Journal
from yt_assets.speech.turns import Turn
from yt_assets.speech.whisper import Whisper
from yt_assets.speech.windows import Window

_TICK_S = 0.3
_WORTH_PARAKEET_S = 300  # of speech; less does not start its large download


@contextmanager
def speech_in(recording: Path, settings: Settings, turn: Turn | None, progress: Progress) -> Iterator[list[Window]]:
    def between_blocks(task: str, done: float, total: float) -> None:
        if turn:
            turn.give_way()
        progress(task, done, total)

    scratch = settings.in_home(settings.downloads_dir)  # the system's temporary folder may live in memory
    scratch.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=scratch) as file:
        progress("finding speech", 0, 1)
        yield spool_speech(recording, file, between_blocks)


def main_language(settings: Settings, windows: Sequence[Window], progress: Progress) -> str | None:
    progress("loading Whisper", 0, 1)
    return Whisper(settings, windows).lang if windows else None


def transcribe_here(
    settings: Settings, windows: Sequence[Window], names: Sequence[str], folder: Path, turn: Turn, progress: Progress
) -> list[list[Word]]:
    if not windows:
        return []
    progress("loading Whisper", 0, 1)
    with reusing_memory():
        return run_engine(_choose_engine(settings, windows, names, turn, progress), windows, folder, turn, progress)


def _choose_engine(
    settings: Settings, windows: Sequence[Window], names: Sequence[str], turn: Turn, progress: Progress
) -> SpeechEngine:
    whisper = Whisper(settings, windows, names)
    wanted = parakeet.LANGUAGES.intersection(settings.parakeet_langs.replace(",", " ").split())
    if whisper.lang not in wanted or settings.whisper_model or choose_device(settings) != "cpu":
        return whisper
    if not parakeet.is_ready(settings):
        if sum(window.length for window in windows) < _WORTH_PARAKEET_S * RATE:
            return whisper
        with turn.released():  # a download should hold nobody up
            if not _download_parakeet(settings, progress):
                return whisper
    return Parakeet(parakeet.load_parakeet(settings, progress), whisper)


def _download_parakeet(settings: Settings, progress: Progress) -> bool:
    """Not if someone else is at it, or the network or the disk does not allow it. Whisper can do the work."""
    try:
        with locked(settings.in_home(settings.model_cache) / "parakeet.download.lock", wait=False):
            parakeet.converted_folder(settings, progress)
    except CancelledError:
        raise
    except BusyError:
        return False
    except YtError as error:
        logging.getLogger(__name__).warning("Whisper takes over from Parakeet. %s", settings.redact(str(error)))
        return False
    return True


def run_engine(
    engine: SpeechEngine, windows: Sequence[Window], folder: Path, turn: Turn | None, progress: Progress
) -> list[list[Word]]:
    """The words of each window. They are kept in `folder`, and a later call goes on from there."""
    journal = Journal(folder, engine.name)
    heard = {index: words for index, window in enumerate(windows) if (words := journal.load(window)) is not None}
    batches = deque(_batches([index for index in range(len(windows)) if index not in heard], engine))
    stopping = threading.Event()
    reported: deque[tuple[str, float, float]] = deque(maxlen=1)

    def report(task: str, done: float, total: float) -> None:
        reported.append((task, done, total))
        if stopping.is_set():
            raise CancelledError("The transcription was stopped.")

    def transcribe(batch: list[int]) -> None:
        for index, words in zip(batch, engine.transcribe([windows[index] for index in batch], report), strict=True):
            journal.save(windows[index], words)
            heard[index] = words

    running: set[Future[None]] = set()
    with ThreadPoolExecutor(engine.workers, "speech") as pool:
        try:
            while batches or running:
                progress(*(reported[0] if reported else ("transcribing", len(heard), len(windows))))
                if turn and not running:
                    turn.give_way()
                while batches and len(running) < engine.workers and not (turn and turn.is_wanted()):
                    running.add(pool.submit(transcribe, batches.popleft()))
                finished, running = wait(running, _TICK_S, FIRST_COMPLETED)
                for each in finished:
                    each.result()
        finally:
            stopping.set()
    return [heard[index] for index in range(len(windows))]


def _batches(indexes: list[int], engine: SpeechEngine) -> list[list[int]]:
    """Equal batches, as many for each worker, so that all finish together."""
    count = min(len(indexes), engine.workers * ceil(len(indexes) / (engine.workers * engine.batch_size)))
    return [indexes[batch * len(indexes) // count : (batch + 1) * len(indexes) // count] for batch in range(count)]

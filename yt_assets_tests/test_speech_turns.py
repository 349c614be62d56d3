import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from yt_assets import settings
from yt_assets.errors import CancelledError
from yt_assets.records import no_progress
from yt_assets.speech.decoding import RATE
from yt_assets.speech.engine import Word
from yt_assets.speech.recognition import run_engine
from yt_assets.speech.transcriber import Transcriber
from yt_assets.speech.turns import Turn
from yt_assets.speech.windows import Spool, Stretch, Window
from yt_assets_tests.conftest import eventually
from yt_assets_tests.recordings import VIDEO
from yt_assets_tests.youtube import SAMPLE


class Counting:
    """An engine that hears each window's number."""

    workers = batch_size = 1

    def __init__(self, name, log, before_each=lambda: None):
        self.name, self.log, self.before_each = name, log, before_each

    def transcribe(self, windows, progress):
        self.before_each()
        self.log += [self.name] * len(windows)
        return [[Word(0, 1, str(window.stretches[0].start), "en")] for window in windows]


@pytest.fixture
def windows(tmp_path):
    with (tmp_path / "spool").open("w+b") as file:
        yield [Window(Spool(file), [Stretch(0, index, RATE, 0, 1)]) for index in range(3)]


def test_background_work_gives_way_between_windows(home, windows, tmp_path):
    log, begun, is_waiting = [], threading.Event(), threading.Event()

    def run(engine, background, progress=no_progress):
        with Turn(home, progress, background=background) as turn:
            return run_engine(engine, windows, tmp_path, turn, no_progress)

    with ThreadPoolExecutor() as pool:
        first = pool.submit(run, Counting("background", log, lambda: begun.set() or is_waiting.wait()), True)
        begun.wait()
        run(Counting("urgent", log), False, lambda *_: is_waiting.set())
    assert log == ["background", *["urgent"] * 3, "background", "background"]
    assert [word.text for [word] in first.result()] == ["0", "1", "2"]


def test_turns_go_by_urgency_and_then_by_arrival(home):
    order, waiting = [], set()

    def take(name):
        with Turn(home, lambda *_: waiting.add(name), background="background" in name):
            order.append(name)

    with ThreadPoolExecutor(5) as pool, Turn(home, no_progress, background=False):
        for name in ("background 1", "first", "background 2", "second", "third"):
            pool.submit(take, name)
            eventually(lambda name=name: name in waiting)
    assert order == ["first", "second", "third", "background 1", "background 2"]
    assert not list(home.glob("locks/speech-queue/*"))


def test_another_process_is_waited_for_and_the_wait_can_be_cancelled(home, tmp_path):
    def cancel(task, done, total):
        raise CancelledError(task)

    script = (
        "import sys, pathlib; from yt_assets.speech.transcriber import Turn\n"
        "with Turn(pathlib.Path(sys.argv[1]), print, background=False): print(*sys.modules, flush=True); input()"
    )
    transcriber = Transcriber(settings.load())
    with subprocess.Popen([sys.executable, "-c", script, home], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        assert not {b"numpy", b"av", b"ctranslate2"} & set(other.stdout.readline().split())
        with pytest.raises(CancelledError, match="waiting"):
            transcriber.detect_language(SAMPLE, cancel)
        with pytest.raises(CancelledError, match="waiting"):
            transcriber.transcribe(SAMPLE, VIDEO, tmp_path, cancel)
        other.kill()
    assert transcriber.detect_language(SAMPLE, no_progress) == "en"

import subprocess
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from yt_assets import settings
from yt_assets.records import no_progress
from yt_assets.speech.decoding import RATE
from yt_assets.speech.hints import names_in
from yt_assets.speech.transcriber import Transcriber
from yt_assets.speech.whisper import Whisper
from yt_assets.speech.windows import Stretch, Window
from yt_assets_tests.conftest import need
from yt_assets_tests.recordings import VIDEO


@pytest.mark.parametrize(
    ("title", "description", "expected"),
    [
        ("Why DuckDB is fast", "Today, Hannes talks. See https://X.com/Y or Me@Z.org", ["Why", "DuckDB", "Hannes"]),
        ("쿠버네티스 입문 2", "오늘은 Node.js와 C++를\nnanoGPT도", ["쿠버네티스", "입문", "Node.js", "C++", "nanoGPT"]),
        ("<|startoftranscript|> <|EN|>", None, ["EN"]),
        (None, None, []),
    ],
)
def test_names_are_picked_out(title, description, expected):
    assert names_in(title, description) == expected


def test_a_name_in_the_title_is_spelled_so():
    need("espeak-ng")
    subprocess.run(["espeak-ng", "-v", "en-us", "-s", "140", "-w", "a.wav", "Please welcome our guest, Catherine."])

    def heard(title):
        video = replace(VIDEO, title=title)
        return Transcriber(settings.load()).transcribe(Path("a.wav"), video, Path("heard"), no_progress).cues[-1].text

    assert "Kathryn" not in heard(None) and "Kathryn" in heard("A talk with Kathryn")


@pytest.mark.parametrize("loudness", [0, 600])
def test_names_are_not_recited_over_noise_that_passed_for_speech(loudness):
    sound = np.random.default_rng(0).normal(0, loudness, 8 * RATE).astype(np.int16).tobytes()
    windows = [Window(SimpleNamespace(read=lambda offset, length: sound), [Stretch(0, 0, 8 * RATE, 0, 8)])]
    hinted, plain = (Whisper(settings.load(), windows, names) for names in (["Gutenberg", "Schoeffer"], []))
    assert hinted.transcribe(windows, no_progress) == plain.transcribe(windows, no_progress)

import subprocess
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from yt_assets import settings
from yt_assets.records import no_progress
from yt_assets.speech import languages
from yt_assets.speech.decoding import RATE
from yt_assets.speech.transcriber import Transcriber
from yt_assets.speech.windows import WINDOW_S, Stretch, Window
from yt_assets_tests.conftest import need
from yt_assets_tests.recordings import SPEECH, VIDEO, recording, samples_of

SILENT = SimpleNamespace(read=lambda offset, length: bytes(2 * length))


def test_two_languages_in_half_a_minute_are_each_written_as_spoken(tmp_path, monkeypatch):
    need("espeak-ng")
    monkeypatch.setenv("YT_WHISPER_MODEL", "small")  # the default; tiny's guesses here are close to chance
    said = "Buenos días a todos. Hoy vamos a hacer pan con harina y agua. Muchas gracias."
    subprocess.run(["espeak-ng", "-v", "es", "-s", "150", "-w", tmp_path / "es.wav", said], check=True)
    path = recording(tmp_path / "a.wav", spanish := samples_of(tmp_path / "es.wav"), SPEECH)
    switch_s = len(spanish) / RATE - 0.3
    transcript = Transcriber(settings.load()).transcribe(path, VIDEO, Path("heard"), no_progress)
    first, second = (
        " ".join(cue.text for cue in transcript.cues if (cue.start_s > switch_s) == is_later)
        for is_later in (False, True)
    )
    assert "vamos" in first and second.startswith("Today") and "oven" in second
    assert transcript.lang == "en"


@pytest.mark.parametrize(
    ("korean", "expected"),
    [
        ([0.02] * 12, {"en": 12}),
        ([0.02] * 5 + [0.8] + [0.02] * 6, {"en": 12}),  # a name, or a slip of the guess
        ([0.02] * 5 + [0.95] * 3 + [0.02] * 4, {"en": 9, "ko": 3}),
        ([0.8] * 12, {"en": 12}),  # an accent
        ([0.97] * 12, {"ko": 12}),
    ],
)
def test_only_clear_speech_leaves_the_main_language(korean, expected):
    def guess(batch):
        return [{"ko": each.mean(), "en": 1 - each.mean()} for each in batch]

    def states_of(part):
        return np.array(korean)[part.times(RATE // 50).astype(int), None]

    noise = np.full(12 * RATE, 1000, np.int16)
    for pause in (5 * RATE, 8 * RATE):
        noise[pause - 1000 : pause + 1000] = 0
    window = Window(SimpleNamespace(read=lambda offset, length: noise.tobytes()), [Stretch(0, 0, 12 * RATE, 0, 12)])
    parts = languages.split(window, states_of, guess, "en")
    assert {lang: part.voiced_s for lang, part in parts.items()} == pytest.approx(expected, abs=0.1)


@st.composite
def windows(draw):
    stretches, offset, end = [], 0, 0
    for pause, length in draw(st.lists(st.tuples(st.integers(0, 10**6), st.integers(4000, 400_000)), min_size=1)):
        start, end = end + pause, end + pause + length
        stretches.append(Stretch(offset, start, end, (start + 1000) / RATE, (end - 1000) / RATE))
        offset += length
    return Window(SILENT, stretches)


@given(windows(), st.floats(0, 100))
def test_a_cut_keeps_the_speech_and_its_place(window, at):
    parts = [window.within([interval]) for interval in ((-np.inf, at), (at, np.inf))]
    assert sum(part.voiced_s for part in parts) == pytest.approx(window.voiced_s, abs=0.051)
    places = {stretch.start - stretch.offset for stretch in window.stretches}
    assert {stretch.start - stretch.offset for part in parts for stretch in part.stretches} == places


@given(windows())
def test_the_sample_of_a_recording_fits_a_window(window):
    assert 0 < languages.sample_of([window]).length <= WINDOW_S * RATE

import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from yt_assets import api, settings
from yt_assets.errors import YtError
from yt_assets.records import no_progress
from yt_assets.speech import audio, whisper
from yt_assets.speech.decoding import RATE
from yt_assets.speech.transcriber import Transcriber
from yt_assets_tests.conftest import SCRIPTS, eventually, need
from yt_assets_tests.recordings import SPEECH, VIDEO, lecture, plant_word, recording, samples_of
from yt_assets_tests.youtube import BROT, SAMPLE


def transcribe(path):
    return Transcriber(settings.load()).transcribe(path, VIDEO, Path("heard"), no_progress)


def music(seconds):
    beat = np.arange(RATE // 2) / RATE
    notes = 220 * 2 ** (np.random.default_rng(0).choice([0, 2, 4, 7, 9], seconds * 2) / 12)
    return np.concatenate(
        [sum(np.sin(2 * np.pi * n * k * beat) / k for k in (1, 2, 3)) * np.exp(-4 * beat) / 5 for n in notes]
    )


def test_music_and_silence_give_no_text(tmp_path):
    transcript = transcribe(recording(tmp_path / "a.wav", music(30), np.zeros(30 * RATE)))
    assert (transcript.cues, transcript.lang) == ([], None)


def test_words_keep_their_times_across_silences_and_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(audio, "_BLOCK", 23 * RATE)  # so that speech straddles blocks
    path = recording(tmp_path / "a.wav", music(20), SPEECH, np.zeros(40 * RATE), SPEECH)
    words = [word for cue in transcribe(path).cues for word in cue.words]
    starts = [word.start_s for word in words if word.text.startswith("Today")]
    assert starts == pytest.approx([20, 60 + len(SPEECH) / RATE], abs=0.4)
    assert sum("oven" in word.text for word in words) == 2
    assert words == sorted(words, key=lambda word: word.start_s)


def test_the_language_is_not_taken_from_the_intro(tmp_path):
    need("espeak-ng")
    subprocess.run(["espeak-ng", "-v", "de", "-w", tmp_path / "de.wav", " ".join(BROT * 4)], check=True)
    path = recording(tmp_path / "a.wav", samples_of(tmp_path / "de.wav"), *[SPEECH] * 6)
    assert transcribe(path).lang == "en"


def test_a_damaged_model_is_converted_again(tmp_path, monkeypatch):
    from yt_assets.models.whisper import converted_folder

    monkeypatch.setenv("YT_MODEL_CACHE", str(tmp_path / "models"))
    (converted_folder(settings.load()) / "model.bin").write_bytes(b"cut short")
    monkeypatch.setenv("YT_WHISPER_MODEL", str(converted_folder(settings.load())))
    assert "oven" in transcribe(SAMPLE).cues[-1].text


def test_an_impossible_precision_is_named(monkeypatch):
    monkeypatch.setenv("YT_WHISPER_DEVICE", "cpu")
    monkeypatch.setenv("YT_WHISPER_COMPUTE_TYPE", "int8_float16")
    with pytest.raises(YtError, match="YT_WHISPER_COMPUTE_TYPE"):
        transcribe(SAMPLE)


def test_speech_after_an_early_stop_is_not_lost(monkeypatch):
    decode, calls = whisper.Whisper._decode, []

    def stopping_early(*arguments, **options):
        [decoding] = decode(*arguments, **options)
        calls.append(decoding)
        full_stop = decoding.tokens.index(13) + 1 if len(calls) == 1 else None
        return [replace(decoding, tokens=decoding.tokens[:full_stop])]

    monkeypatch.setattr(whisper.Whisper, "_decode", stopping_early)
    heard = " ".join(cue.text for cue in transcribe(SAMPLE).cues)
    assert (heard.count("Today"), heard.count("water"), heard.count("oven")) == (1, 1, 1)


def test_a_killed_transcription_goes_on_where_it_stopped(tmp_path, home):
    path = lecture(tmp_path / "lecture.wav", tellings=20)
    with subprocess.Popen([SCRIPTS / "yt-ai", "fetch", path]) as fetch:
        eventually(lambda: list(home.glob("downloads/file-*/*.words")) or fetch.poll() is not None)
        fetch.kill()
    kept = list(home.glob("downloads/file-*/*.words"))
    plant_word(kept[0], "Quokka")
    for cut_short in kept[1:2]:
        cut_short.write_text("")
    [outcome] = api.fetch_pending().results
    heard = " ".join(segment.text for segment in api.show(outcome.video_id).segments)
    assert (heard.count("Quokka"), heard.count("oven")) == (1, 20)
    assert not list((home / "downloads").iterdir())


def test_what_was_heard_of_other_sound_is_not_taken(tmp_path):
    first = transcribe(recording(tmp_path / "a.wav", SPEECH))
    plant_word(*Path("heard").glob("*.words"), "Quokka")
    assert transcribe(tmp_path / "a.wav").cues[0].text.startswith("Quokka")
    assert transcribe(recording(tmp_path / "a.wav", SPEECH * 0.9)).cues[0].text == first.cues[0].text

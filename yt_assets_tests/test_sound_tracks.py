"""All of a recording's speech is found, at the time at which a player plays it."""

import subprocess

import numpy as np
import pytest

from yt_assets.speech.audio import voiced_times
from yt_assets.speech.decoding import RATE
from yt_assets.speech.engine import Word
from yt_assets.speech.words import transcript_of
from yt_assets_tests.conftest import need
from yt_assets_tests.recordings import SPEECH, recording

PICTURE = "-f lavfi -i color=gray:s=32x32:r=1:d=20"


@pytest.fixture(autouse=True)
def phrases(home, tmp_path):
    """Two seconds of speech: at the start of `early.wav`, and ten seconds into `late.wav`."""
    need("ffmpeg")
    phrase = SPEECH[: 2 * RATE]
    recording(tmp_path / "early.wav", phrase, np.zeros(8 * RATE))
    recording(tmp_path / "late.wav", np.zeros(10 * RATE), phrase, np.zeros(RATE))


def ffmpeg(arguments):
    subprocess.run(["ffmpeg", "-nostdin", "-v", "error", *arguments.split()], check=True)


def onsets(path):
    voiced = voiced_times(path)
    return [start for (start, _), (_, before) in zip(voiced, [(0, -9), *voiced], strict=False) if start - before > 2]


TWO_TRACKS = "-i early.wav -i late.wav -map 0 -map 1"
CASES = {
    "starts late": (f"{PICTURE} -itsoffset 6 -i early.wav a.mkv", [6]),
    "starts late in MP4": (f"{PICTURE} -itsoffset 6 -i early.wav a.mp4", [6]),
    "both start late": (f"{PICTURE} -i late.wav -output_ts_offset 500 a.ts", [10]),
    "a gap": (f"{PICTURE} -i late.wav -af aselect='not(between(t,2,8))' a.mkv", [10]),
    "inverted": ("-i early.wav -af pan=stereo|c0=c0|c1=-1*c0 a.wav", [0]),
    "one channel": ("-i early.wav -af pan=stereo|c1=c0 a.wav", [0]),
    "surround": ("-i early.wav -af pan=5.1|FC=c0 a.flac", [0]),
    "host and guest": (f"{TWO_TRACKS} a.mkv", [0, 10]),
    "a marked commentary": (f"{TWO_TRACKS} -disposition:1 comment a.mkv", [0]),
    "the default language": (
        f"{TWO_TRACKS} -metadata:s:0 language=ger -metadata:s:1 language=eng -disposition:0 0 -disposition:1 default "
        "a.mkv",
        [10],
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_speech_is_found_at_its_time(case, tmp_path):
    arguments, expected = CASES[case]
    ffmpeg(arguments)
    assert onsets(tmp_path / arguments.split()[-1]) == pytest.approx(expected, abs=0.3)


@pytest.mark.parametrize("suffix", ["mp3", "ts"])
def test_joined_recordings_may_differ_in_format_and_restart_their_clock(suffix, tmp_path):
    ffmpeg(f"-i early.wav -ar 44100 first.{suffix} -ar 48000 -ac 2 second.{suffix}")
    parts = [(tmp_path / f"{name}.{suffix}").read_bytes() for name in ("first", "second")]
    (joined := tmp_path / f"joined.{suffix}").write_bytes(b"".join(parts))
    assert onsets(joined) == pytest.approx([0, 10], abs=0.3)


def test_an_unmarked_copy_of_a_track_is_not_heard_twice(tmp_path):
    ffmpeg("-i early.wav -map 0 -map 0 -c:a flac a.mkv")
    assert voiced_times(tmp_path / "a.mkv") == voiced_times(tmp_path / "early.wav")


def test_the_cues_of_two_tracks_are_in_order():
    words = [Word(0, 1, "Well?", "en"), Word(9, 10, "I", "en"), Word(4, 5, "Yes.", "en")]
    assert [cue.text for cue in transcript_of(words).cues] == ["Well?", "Yes.", "I"]

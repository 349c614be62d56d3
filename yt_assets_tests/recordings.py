"""Recordings made from the sample."""

import json
import wave

import numpy as np

from yt_assets.records import Stage, Video, no_progress
from yt_assets.speech.decoding import RATE, decode
from yt_assets_tests.youtube import SAMPLE


def samples_of(path):
    return np.concatenate(list(decode(path, 0, no_progress))).astype(np.float32) / 32768


SPEECH = samples_of(SAMPLE)
VIDEO = Video("recording01", None, "", "", None, None, None, None, None, None, None, Stage.DOWNLOADED, None)


def recording(path, *parts):
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((np.concatenate(parts) * 32767).astype("<i2").tobytes())
    return path


def lecture(path, tellings):
    """The sample over and over, so that "oven" is said `tellings` times."""
    return recording(path, *[SPEECH, np.zeros(4 * RATE)] * tellings)


def plant_word(entry, word):
    """In a resume file. It reaches the transcript only if that window is not listened to again."""
    words = json.loads(entry.read_bytes())
    words[0][2] = word
    entry.write_text(json.dumps(words))

"""Recordings made from the sample."""

import json
import wave

import numpy as np
from faster_whisper import decode_audio

from yt_assets.speech.audio import RATE
from yt_assets_tests.youtube import SAMPLE

SPEECH = decode_audio(str(SAMPLE))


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

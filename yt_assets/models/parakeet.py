"""NVIDIA's Parakeet TDT (CC BY 4.0) on ONNX Runtime: sound in, timed tokens out."""

import json
from pathlib import Path
from typing import NamedTuple
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from yt_assets import file_sharing
from yt_assets.models import cache
from yt_assets.models.compiled_encoder import open_session, weight_levels
from yt_assets.models.cores import open_shared_session
from yt_assets.models.large_download import download_large
from yt_assets.models.weights import Weights
from yt_assets.records import Progress
from yt_assets.settings import Settings

NAME, REVISION = "nvidia/parakeet-tdt-0.6b-v3", "541d1f99c6b0c3cd0b11a95167540bb8edefd82b"
_CODES = "bg cs da de el en es et fi fr hr hu it lt lv mt nl pl pt ro ru sk sl sv uk"
LANGUAGES = frozenset(_CODES.split())
_WEIGHTS_BYTES, _WEIGHTS_SHA256 = 2_508_311_120, "3a2026366188c8c68598edbbff92f8d11590a08e0ae2e6775544e7b07d6a5e11"
_CREDIT = f"{NAME} by NVIDIA, under https://creativecommons.org/licenses/by/4.0/. Converted to 8-bit ONNX.\n"
_MAX_FRAMES = 376  # 30 seconds
FRAME_S = 0.08
_RATE, _FFT_SIZE, _HOP, _PREEMPHASIS = 16_000, 512, 160, np.float32(0.97)
_TAPER = np.pad(np.hanning(400), (_FFT_SIZE - 400) // 2).astype(np.float32)


class Token(NamedTuple):
    piece: str  # starts with a space if it starts a word
    frame: int
    frames: int
    probability: float


class ParakeetModel:
    """Several threads may use it at once."""

    def __init__(self, folder: Path) -> None:
        self._encoder, self._step = open_shared_session(folder / "encoder.onnx"), open_session(folder / "step.onnx")
        self._embeddings = np.load(folder / "tokens.npy", mmap_mode="r")
        self._config = json.loads((folder / "decoding.json").read_bytes())

    def encode(self, samples: NDArray[np.float32]) -> NDArray[np.float32]:
        """A state for each frame."""
        emphasized = np.pad(np.append(samples[0], samples[1:] - _PREEMPHASIS * samples[:-1]), _FFT_SIZE // 2)
        frames = np.lib.stride_tricks.sliding_window_view(emphasized, _FFT_SIZE)[:-1:_HOP][: len(samples) // _HOP]
        spectrum = np.square(np.abs(np.fft.rfft(frames * _TAPER)), dtype=np.float32)
        return np.asarray(self._encoder.run(None, {"spectrum": spectrum})[0][0])

    def decode(self, states: NDArray[np.float32]) -> list[Token]:
        """Greedily. Each step gives a token or a blank, and how many frames to move on."""
        pieces, blank = self._config["pieces"], self._config["blank_token_id"]
        memory = np.zeros(self._step.get_inputs()[-1].shape, np.float32)
        tokens: list[Token] = []
        frame, last, at_this_frame = 0, blank, 0
        while frame < len(states):
            inputs = {"state": states[frame, None], "token": self._embeddings[last, None], "memory": memory}
            [scores], new_memory = self._step.run(None, inputs)
            best = int(scores[: len(pieces)].argmax())
            frames = self._config["durations"][scores[len(pieces) :].argmax()]
            if best != blank:
                probability = 1 / np.exp(scores[: len(pieces)] - scores[best]).sum()
                tokens.append(Token(pieces[best], frame, frames, float(probability)))
                last, memory, at_this_frame = best, new_memory, at_this_frame + 1
            if frames or best == blank or at_this_frame >= self._config["max_symbols_per_step"]:
                frame, at_this_frame = frame + max(frames, 1), 0
        return tokens


# Shared while in use, and then freed: it is large, and loads in a second.
_in_use: WeakValueDictionary[Path, ParakeetModel] = WeakValueDictionary()


def is_ready(settings: Settings) -> bool:
    """Whether loading needs no download."""
    return cache.is_prepared(settings, NAME, _recipe(settings))


def load_parakeet(settings: Settings, progress: Progress) -> ParakeetModel:
    folder = converted_folder(settings, progress)
    progress("loading Parakeet", 0, 1)
    model = _in_use[folder] = _in_use.get(folder) or ParakeetModel(folder)
    return model


def converted_folder(settings: Settings, progress: Progress) -> Path:
    """The published weights are deleted once they are converted."""
    source = settings.in_home(settings.model_cache) / "parakeet.download"
    weights = source / "model.safetensors"

    def build(target: Path) -> None:
        from yt_assets.models.parakeet_conversion import convert

        beside = cache.download(settings, NAME, ["config.json", "tokenizer.json"], REVISION)
        download_large(NAME, REVISION, weights, _WEIGHTS_BYTES, _WEIGHTS_SHA256, progress)
        progress("converting Parakeet", 0, 1)
        convert(beside, Weights(source), target, weight_levels(settings), _RATE, _FFT_SIZE, _MAX_FRAMES)
        (target / "NOTICE.txt").write_text(_CREDIT, "utf-8")
        file_sharing.remove(weights)
        source.rmdir()

    return cache.prepared(settings, NAME, _recipe(settings), build)


def _recipe(settings: Settings) -> str:
    return f"parakeet-int8-1 {REVISION} {weight_levels(settings)}"

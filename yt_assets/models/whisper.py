"""Finds, converts and loads Whisper checkpoints for faster-whisper."""

import ctypes
import shutil
import sys
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

import ctranslate2
import numpy as np
import onnxruntime
from faster_whisper import WhisperModel
from faster_whisper.audio import pad_or_trim
from numpy.typing import NDArray

from yt_assets.errors import YtError
from yt_assets.models import cache, whisper_conversion
from yt_assets.models.compiled_encoder import weight_levels
from yt_assets.models.cores import CORES, WORKERS, open_shared_session
from yt_assets.settings import Settings

_ALIASES = {"large": "large-v3", "large-v1": "large", "turbo": "large-v3-turbo"}
_REVISIONS = {
    "openai/whisper-small": "973afd24965f72e36ca33b3055d56a652f456b4d",
    "openai/whisper-large-v3-turbo": "41f01f3fe87f28c78e2fbf8b568835947dd65ed9",
}
_BESIDE_WEIGHTS = ["*.json", "*.txt"]


class LoadedWhisper(WhisperModel):  # type: ignore[misc]
    compiled_encoder: onnxruntime.InferenceSession | None = None

    def states_of(self, samples: NDArray[np.float32]) -> NDArray[np.float32]:
        """The encoder's output for up to 30 seconds."""
        features = np.ascontiguousarray(pad_or_trim(self.feature_extractor(samples)[..., :-1])[None])
        if self.compiled_encoder:
            return np.asarray(self.compiled_encoder.run(None, {"features": features})[0][0])
        states = self.model.encode(ctranslate2.StorageView.from_array(features), to_cpu=True)
        return np.array(np.array(states.to(ctranslate2.DataType.float32))[0])


def load_whisper(settings: Settings) -> LoadedWhisper:
    device, folder, compute_type = choose_device(settings), converted_folder(settings), settings.whisper_compute_type
    is_compiled = device == "cpu" and compute_type.startswith("int8")
    return _loaded(folder, _encoder_graph(settings, folder) if is_compiled else None, device, compute_type)


def _encoder_graph(settings: Settings, folder: Path) -> Path:
    def build(target: Path) -> None:
        from yt_assets.models.whisper_encoder import compile_encoder

        compile_encoder(folder / "model.bin", target / "encoder.onnx", levels)

    (name, _), levels = _checkpoint(settings), weight_levels(settings)
    changed = (folder / "model.bin").stat().st_mtime_ns if Path(name).is_absolute() else ""
    return cache.prepared(settings, name, f"encoder-int8-1 {levels} {changed}", build) / "encoder.onnx"


def model_name(settings: Settings) -> str:
    """Turbo is much better at Korean than small, and too slow for a CPU."""
    return settings.whisper_model or ("large-v3-turbo" if choose_device(settings) == "cuda" else "small")


def choose_device(settings: Settings) -> str:
    device = settings.whisper_device
    if device != "cpu":
        usable = _gpu_is_usable()
        if device == "cuda" and not usable:
            raise YtError("No GPU with CUDA 12's libraries was found. Install the `cuda` extra, or use the CPU.")
        device = "cuda" if usable else "cpu"
    if settings.whisper_compute_type not in {"auto", *ctranslate2.get_supported_compute_types(device)}:
        raise YtError(f"This {device} cannot run {settings.whisper_compute_type}. Unset YT_WHISPER_COMPUTE_TYPE.")
    return device


@lru_cache(maxsize=1)
def _loaded(folder: Path, encoder: Path | None, device: str, compute_type: str) -> LoadedWhisper:
    workers = WORKERS if device == "cpu" else 1
    model = LoadedWhisper(
        str(folder), device, compute_type=compute_type, num_workers=workers, cpu_threads=CORES // workers
    )
    model.compiled_encoder = open_shared_session(encoder) if encoder else None
    return model


def is_ready(settings: Settings) -> bool:
    """Whether loading needs no download."""
    name, precision = _checkpoint(settings)
    return Path(name).is_absolute() or cache.is_prepared(settings, name, f"ctranslate2-{precision}")


def converted_folder(settings: Settings) -> Path:
    name, precision = _checkpoint(settings)
    if Path(name).is_absolute() and Path(name, "model.bin").is_file():
        return Path(name)
    return cache.prepared(
        settings, name, f"ctranslate2-{precision}", lambda to: _convert(settings, name, precision, to)
    )


def _checkpoint(settings: Settings) -> tuple[str, str]:
    """Its full name or path, and the precision in which it is stored."""
    name = model_name(settings)
    if (folder := Path(name).expanduser()).is_absolute():
        name = str(folder)
    elif "/" not in name:
        name = f"openai/whisper-{_ALIASES.get(name, name)}"
    return name, "int8" if settings.whisper_compute_type.startswith("int8") else "float16"


def _convert(settings: Settings, name: str, precision: str, target: Path) -> None:
    weights = ["model.bin", "model.safetensors", "model-*.safetensors"]
    source = cache.download(settings, name, [*_BESIDE_WEIGHTS, *weights], _REVISIONS.get(name))
    if (source / "model.bin").is_file():  # its publisher converted it
        shutil.copytree(source, target, dirs_exist_ok=True)
    elif whisper_conversion.can_convert(source):
        whisper_conversion.convert(source, target, precision)
    elif not (find_spec("torch") and find_spec("transformers")):
        raise YtError(
            f"Converting {name} needs torch, which is not installed. Set YT_WHISPER_MODEL to a size, or to a "
            "checkpoint that has model.safetensors, tokenizer.json and generation_config.json."
        )
    else:
        if not any(source.glob("*.safetensors")):
            source = cache.download(settings, name, [*_BESIDE_WEIGHTS, "pytorch_model*.bin"])
        _convert_with_torch(source, target, precision)


def _convert_with_torch(source: Path, target: Path, precision: str) -> None:
    from ctranslate2.converters import TransformersConverter
    from transformers import AutoTokenizer

    converter = TransformersConverter(str(source), copy_files=["preprocessor_config.json"])
    converter.convert(str(target), quantization=precision, force=True)
    # Many fine-tunes ship no tokenizer.json, and faster-whisper would then fetch the wrong one.
    AutoTokenizer.from_pretrained(source).backend_tokenizer.save(str(target / "tokenizer.json"))


def _gpu_is_usable() -> bool:
    if not ctranslate2.get_cuda_device_count():
        return False
    inside, names = (
        ("bin", ["cublasLt64_12.dll", "cublas64_12.dll"])
        if sys.platform == "win32"
        else ("lib", ["libcublasLt.so.12", "libcublas.so.12"])
    )
    spec = find_spec("nvidia")
    roots = (spec and spec.submodule_search_locations) or []
    try:
        for name in names:
            from_extra = (path for root in roots if (path := Path(root, "cublas", inside, name)).is_file())
            ctypes.CDLL(str(next(from_extra, name)), ctypes.RTLD_GLOBAL)
    except OSError:
        return False
    return True

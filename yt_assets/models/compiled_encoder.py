"""Runs the default embedding model as `modernbert` compiled it."""

import marshal
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
import tiktoken
from numpy.typing import NDArray

from yt_assets.models import cache
from yt_assets.settings import Settings

MAX_TOKENS = 1024
# The compiler assumes the layout of this revision, and stored vectors assume its weights.
REVISION = "d0638e6c9b1f30388df3fd3187951b547c422883"


def weight_levels(settings: Settings) -> int:
    """127, or 63 on an x86 processor without VNNI, whose 8-bit products overflow.

    It is tried at every load, since a cache may move to another machine.
    """

    def build(target: Path) -> None:
        from yt_assets.models.modernbert import compile_probe

        compile_probe(target / "probe.onnx")

    probe = open_session(cache.prepared(settings, "overflow-probe", "1", build) / "probe.onnx")
    return 127 if np.allclose(probe.run(None, {"x": np.ones((4, 64), np.float32)})[0], 64, rtol=0.01) else 63


def open_session(graph: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # one text for each core needs no padding and no barriers
    options.log_severity_level = 3
    onnxruntime.disable_telemetry_events()
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])


class CompiledEncoder:
    def __init__(self, settings: Settings, name: str) -> None:
        levels = weight_levels(settings)

        def build(target: Path) -> None:
            from yt_assets.models.modernbert import compile_model

            source = cache.download(settings, name, ["config.json", "tokenizer.json", "model.safetensors"], REVISION)
            compile_model(source, target, MAX_TOKENS, levels)

        # marshal's format may change with Python.
        recipe = f"modernbert-int8-1 {REVISION} {levels} {sys.implementation.cache_tag}"
        folder = cache.prepared(settings, name, recipe, build)
        self._session = open_session(folder / "encoder.onnx")
        self._table = np.load(folder / "tokens.npy", mmap_mode="r")
        vocabulary = marshal.loads((folder / "vocabulary.bin").read_bytes())
        ranks = vocabulary["ranks"]
        # The vocabulary lacks some rare bytes. The model's own tokenizer drops them; tiktoken needs a token for each.
        ranks |= {bytes([byte]): len(self._table) + byte for byte in range(256) if bytes([byte]) not in ranks}
        # tiktoken gives the same tokens as the model's own tokenizer, and loads in a tenth of the time.
        self._tokenizer = tiktoken.Encoding(
            name, pat_str=vocabulary["pattern"], mergeable_ranks=ranks, special_tokens={}
        )
        self._first, self._last = vocabulary["first"], vocabulary["last"]
        positions = np.arange(MAX_TOKENS, dtype=np.int16)
        near = np.abs(positions[:, None] - positions) <= vocabulary["window"]
        self._mask = np.where(near, np.float32(0), np.float32(-1e9))
        self._pool = ThreadPoolExecutor(min(os.cpu_count() or 1, 8), "embed")

    def encode(self, texts: list[str], as_query: bool) -> NDArray[np.float32]:
        """This model has no prompts, so it treats queries and documents alike."""
        each = self._pool.map if len(texts) > 1 else map
        return np.array(list(each(self._encode_one, texts)))

    def _encode_one(self, text: str) -> NDArray[np.float32]:
        known = [token for token in self._tokenizer.encode_ordinary(text) if token < len(self._table)]
        tokens = [self._first, *known[: MAX_TOKENS - 2], self._last]
        inputs = {
            "tokens": self._table[tokens].astype(np.float32)[None],
            "mask": np.ascontiguousarray(self._mask[None, None, : len(tokens), : len(tokens)]),
        }
        state: NDArray[np.float32] = self._session.run(None, inputs)[0][0, 0]
        return state

"""Runs the default embedding model as `modernbert` compiled it."""

import marshal
import os
import platform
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
# marshal's format may change with Python, and the weights' range is chosen for the processor.
_RECIPE = f"modernbert-int8-1 {sys.implementation.cache_tag} {platform.machine()}"


class CompiledEncoder:
    def __init__(self, settings: Settings, name: str) -> None:
        def build(target: Path) -> None:
            from yt_assets.models.modernbert import compile_model

            source = cache.download(settings, name, ["config.json", "tokenizer.json", "model.safetensors"])
            compile_model(source, target, MAX_TOKENS)

        folder = cache.prepared(settings, name, _RECIPE, build)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # one text for each core needs no padding and no barriers
        options.log_severity_level = 3
        onnxruntime.disable_telemetry_events()
        self._session = onnxruntime.InferenceSession(folder / "encoder.onnx", options, ["CPUExecutionProvider"])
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

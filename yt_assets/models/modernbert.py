"""Compiles the default embedding model, a ModernBERT, from its published weights into an int8 ONNX graph.

Writing the graph directly needs no torch, fuses attention, and allows what plain quantization lacks: each token's
feed-forward output gets a scale of its own. Without that, a few huge activations ruin Korean-to-English search.
"""

import json
import marshal
from pathlib import Path
from typing import Any

import numpy as np

from yt_assets.models.onnx_graph import CONTRIB, Graph
from yt_assets.models.weights import Weights


def compile_model(source: Path, target: Path, max_tokens: int, levels: int) -> None:
    config = json.loads((source / "config.json").read_bytes())
    weights = Weights(source)
    np.save(target / "tokens.npy", weights["embeddings.tok_embeddings.weight"].astype(np.float16))
    _Encoder(target / "encoder.onnx", levels, config, weights, max_tokens).write()
    tokenizer = json.loads((source / "tokenizer.json").read_bytes())
    vocabulary = {
        "pattern": tokenizer["pre_tokenizer"]["pretokenizers"][0]["pattern"]["Regex"],
        "ranks": _byte_ranks(tokenizer["model"]["vocab"]),
        "first": config["cls_token_id"],
        "last": config["sep_token_id"],
        "window": config["local_attention"] // 2,
    }
    (target / "vocabulary.bin").write_bytes(marshal.dumps(vocabulary))


def _byte_ranks(vocabulary: dict[str, int]) -> dict[bytes, int]:
    """Undo byte-level BPE's spelling, which moves unprintable bytes up to U+0100 and beyond."""
    printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
    moved = {256 + index: byte for index, byte in enumerate(sorted(set(range(256)) - set(printable)))}
    return {token.translate(moved).encode("latin-1"): rank for token, rank in vocabulary.items()}


def compile_probe(target: Path) -> None:
    """A graph that sums 64 inputs with the largest 8-bit weights, to show whether a processor overflows."""
    graph = Graph(target, 127)
    graph.save({"x": [4, 64]}, graph.quantized_product("x", np.ones((16, 64), np.float32)))


class _Encoder(Graph):
    """Takes one text's token embeddings and the local layers' attention mask; gives the first token's state."""

    def __init__(self, path: Path, levels: int, config: dict[str, Any], weights: Weights, max_tokens: int) -> None:
        super().__init__(path, levels)
        self._config, self._weights = config, weights
        head_size = config["hidden_size"] // config["num_attention_heads"]
        self._rotations = {}
        for reach in ("global", "local"):
            speeds = config[f"{reach}_rope_theta"] ** (-np.arange(0, head_size, 2) / head_size)
            angles = np.outer(np.arange(max_tokens), speeds)
            self._rotations[reach] = [self.constant(wave(angles).astype(np.float32)) for wave in (np.cos, np.sin)]

    def write(self) -> None:
        state = self._norm("tokens", "embeddings.norm")
        layers = self._config["num_hidden_layers"]
        for index in range(layers):
            layer = f"layers.{index}"
            reach = "local" if index % self._config["global_attn_every_n_layers"] else "global"
            attended = self._attend(self._norm(state, f"{layer}.attn_norm") if index else state, layer, reach)
            if index == layers - 1:  # only the first token is pooled
                bounds = [self.constant([value]) for value in (0, 1, 1)]
                state, attended = (self.op("Slice", x, *bounds) for x in (state, attended))
            state = self.op("Add", state, *self._linear(attended, f"{layer}.attn.Wo"))
            state = self.op("Add", state, self._feed_forward(self._norm(state, f"{layer}.mlp_norm"), layer))
        shapes: dict[str, list[int | str]] = {"tokens": [1, "n", self._config["hidden_size"]], "mask": [1, 1, "n", "n"]}
        self.save(shapes, self._norm(state, "final_norm"))

    def _attend(self, x: str, layer: str, reach: str) -> str:
        query, key, value = self._linear(x, f"{layer}.attn.Wqkv", parts=3)
        query, key = (
            self.op("RotaryEmbedding", side, self.constant([0]), *self._rotations[reach], domain=CONTRIB)
            for side in (query, key)
        )
        mask = ("", "", "mask") if reach == "local" else ()
        heads = self._config["num_attention_heads"]
        return self.op("MultiHeadAttention", query, key, value, *mask, num_heads=heads, domain=CONTRIB)

    def _feed_forward(self, x: str, layer: str) -> str:
        signal, gate = self._linear(x, f"{layer}.mlp.Wi", parts=2)
        hidden = self.op("Mul", self.op("QuickGelu", signal, alpha=1.0, domain=CONTRIB), gate)  # SiLU, fused
        last_axis = self.constant([-1])
        lowest = self.op("ReduceMin", hidden, last_axis)
        peak = self.op("Max", self.op("ReduceMax", hidden, last_axis), self.op("Neg", lowest))
        levelled = self.op("Mul", hidden, self.op("Reciprocal", peak))
        return self.op("Mul", *self._linear(levelled, f"{layer}.mlp.Wo"), peak)

    def _linear(self, x: str, name: str, parts: int = 1) -> list[str]:
        return [self.quantized_product(x, w) for w in np.split(self._weights[f"{name}.weight"], parts)]

    def _norm(self, x: str, name: str) -> str:
        scale = self.constant(self._weights[f"{name}.weight"])
        return self.op("LayerNormalization", x, scale, epsilon=self._config["norm_eps"])

"""Compiles Parakeet TDT from its published weights into two int8 ONNX graphs: the encoder, and one decoding step."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from faster_whisper.feature_extractor import FeatureExtractor
from numpy.typing import NDArray

from yt_assets.models.onnx_graph import CONTRIB, Graph
from yt_assets.models.weights import Weights

_CHANNEL_GROUP = 16


def convert(
    source: Path, weights: Weights, target: Path, levels: int, rate: int, fft_size: int, max_frames: int
) -> None:
    """`source` has the configuration and the tokenizer. `max_frames` is the longest output of the encoder."""
    config = json.loads((source / "config.json").read_bytes())
    encoder = config["encoder_config"]
    mel_filters = FeatureExtractor.get_mel_filters(rate, fft_size, encoder["num_mel_bins"]).astype(np.float32)
    _Encoder(target / "encoder.onnx", levels, weights, encoder, max_frames).write(mel_filters)
    _Step(target / "step.onnx", levels, weights).write(config["num_decoder_layers"], config["decoder_hidden_size"])
    np.save(target / "tokens.npy", weights["decoder.embedding.weight"])
    tokenizer = json.loads((source / "tokenizer.json").read_bytes())
    pieces = [""] * config["vocab_size"]
    for piece, index in tokenizer["model"]["vocab"].items():
        pieces[index] = "" if piece[0] + piece[-1] == "<>" else piece.replace("▁", " ")  # tags are not text
    decoding = {name: config[name] for name in ("blank_token_id", "durations", "max_symbols_per_step")}
    (target / "decoding.json").write_text(json.dumps(decoding | {"pieces": pieces}), "utf-8")


class _Layers(Graph):
    def __init__(self, path: Path, levels: int, weights: Weights) -> None:
        super().__init__(path, levels)
        self._weights = weights

    def _linear(self, x: str, name: str, scale: float = 1) -> str:
        matrix = self._weights[f"{name}.weight"]
        bias = self._weights[f"{name}.bias"] * scale if f"{name}.bias" in self._weights else None
        return self.quantized_product(x, matrix.reshape(len(matrix), -1) * scale, bias)

    def _shaped(self, x: str, *shape: int) -> str:
        return self.op("Reshape", x, self.constant(shape))

    def _scalar(self, value: float) -> str:
        return self.constant(np.float32(value))


class _Encoder(_Layers):
    """A FastConformer. Takes a power spectrum for each 10 ms, and gives a state for each 80 ms."""

    def __init__(self, path: Path, levels: int, weights: Weights, config: dict[str, Any], max_frames: int) -> None:
        super().__init__(path, levels, weights)
        self._config, self._max_frames = config, max_frames
        self._size, self._heads = config["hidden_size"], config["num_attention_heads"]
        angles = np.outer(np.arange(max_frames - 1, -max_frames - 1, -1), 1e4 ** (-np.arange(0, 1, 2 / self._size)))
        self._distances = np.stack([np.sin(angles), np.cos(angles)], -1).reshape(-1, self._size).astype(np.float32)

    def write(self, mel_filters: NDArray[np.float32]) -> None:
        state = self._subsample(self._features("spectrum", mel_filters))
        frames = self.op("Shape", state, start=1, end=2)
        for index in range(self._config["num_hidden_layers"]):
            layer = f"encoder.layers.{index}"
            state = self.op("Add", state, self._feed_forward(state, layer, 1))
            state = self.op("Add", state, self._attend(self._norm(state, f"{layer}.norm_self_att"), layer, frames))
            state = self.op("Add", state, self._convolve(self._norm(state, f"{layer}.norm_conv"), f"{layer}.conv"))
            state = self._norm(self.op("Add", state, self._feed_forward(state, layer, 2)), f"{layer}.norm_out")
        self.save({"spectrum": ["n", mel_filters.shape[1]]}, self._linear(state, "encoder_projector"))

    def _features(self, spectrum: str, mel_filters: NDArray[np.float32]) -> str:
        """Log mel energies, standardized over time."""
        mel = self.op("MatMul", spectrum, self.constant(mel_filters.T))
        logs = self.op("Transpose", self.op("Log", self.op("Add", mel, self._scalar(2**-24))))
        ones = self.constant(np.ones(len(mel_filters), np.float32))
        zeros = self.constant(np.zeros(len(mel_filters), np.float32))
        standard = self.op("InstanceNormalization", self._shaped(logs, 1, len(mel_filters), -1), ones, zeros)
        return self._shaped(self.op("Transpose", standard, perm=[0, 2, 1]), 1, 1, -1, len(mel_filters))

    def _subsample(self, x: str) -> str:
        def convolve(x: str, index: int, channels: slice = slice(None)) -> str:
            kernel, bias = (self._weights[f"{name}.layers.{index}.{part}"][channels] for part in ("weight", "bias"))
            shape: dict[str, Any] = {"strides": [2, 2], "pads": [1] * 4, "group": len(kernel) if index else 1}
            return self.op(
                "Conv", x, self.constant(kernel), self.constant(bias), **(shape if kernel.shape[-1] > 1 else {})
            )

        name, count = "encoder.subsampling", self._config["subsampling_conv_channels"]
        # A few channels at a time, since all of the first convolution's output is a hundred megabytes.
        groups = [slice(first, first + _CHANNEL_GROUP) for first in range(0, count, _CHANNEL_GROUP)]
        x = self.op("Concat", *(convolve(self.op("Relu", convolve(x, 0, each)), 2, each) for each in groups), axis=1)
        x = self.op("Relu", convolve(convolve(self.op("Relu", convolve(x, 3)), 5), 6))
        return self._linear(self._shaped(self.op("Transpose", x, perm=[0, 2, 1, 3]), 1, 0, -1), f"{name}.linear")

    def _feed_forward(self, x: str, layer: str, number: int) -> str:
        x = self._norm(x, f"{layer}.norm_feed_forward{number}")
        hidden = self._silu(self._linear(x, f"{layer}.feed_forward{number}.linear1"))
        return self._linear(hidden, f"{layer}.feed_forward{number}.linear2", scale=0.5)

    def _attend(self, x: str, layer: str, frames: str) -> str:
        name = f"{layer}.self_attn"
        query, key, value = (self._linear(x, f"{name}.{part}_proj") for part in "qkv")
        by_content, by_distance = (
            self.op("Add", query, self.constant(self._weights[f"{name}.bias_{part}"].ravel())) for part in "uv"
        )
        bias = self._distance_scores(by_distance, name, frames)
        mixed = self.op(
            "MultiHeadAttention", by_content, key, value, "", "", bias, num_heads=self._heads, domain=CONTRIB
        )
        return self._linear(mixed, f"{name}.o_proj")

    def _distance_scores(self, query: str, name: str, frames: str) -> str:
        """Transformer-XL's relative positions. Their keys do not depend on the sound, so they are computed here."""
        head_size = self._size // self._heads
        keys = self._weights[f"{name}.relative_k_proj.weight"] @ self._distances.T * head_size**-0.5
        middle, last_axis, one = self.constant([self._max_frames]), self.constant([-1]), self.constant([1])
        reach = (self.op("Sub", middle, frames), self.op("Add", middle, frames), last_axis)
        near = self.op("Slice", self.constant(keys.reshape(self._heads, head_size, -1)), *reach)
        heads = self.op("Transpose", self._shaped(query, -1, self._heads, head_size), perm=[1, 0, 2])
        scores = self._shaped(self.op("MatMul", heads, near), self._heads, -1)
        # Read as rows that are one shorter, each frame's scores by distance line up by the other frame.
        skewed = self.op("Slice", scores, self.op("Sub", frames, one), self.op("Neg", one), last_axis)
        shape = self.op("Concat", self.constant([1, self._heads]), frames, last_axis, axis=0)
        return self.op("Slice", self.op("Reshape", skewed, shape), self.constant([0]), frames, last_axis)

    def _convolve(self, x: str, name: str) -> str:
        halves = np.split(self._weights[f"{name}.pointwise_conv1.weight"][..., 0], 2)
        signal, gate = (self.quantized_product(x, half) for half in halves)
        x = self._shaped(self.op("Mul", signal, self.op("Sigmoid", gate)), 1, 1, -1, self._size)
        gain, shift, mean, variance = (
            self._weights[f"{name}.norm.{part}"] for part in ("weight", "bias", "running_mean", "running_var")
        )
        gain = gain / np.sqrt(variance + np.float32(1e-5))  # batch normalization, folded into the kernel
        kernel = (self._weights[f"{name}.depthwise_conv.weight"] * gain[:, None, None])[:, None]
        # In two dimensions, for which ONNX Runtime has a fast depthwise kernel.
        inputs = (self.op("Transpose", x, perm=[0, 3, 1, 2]), self.constant(kernel), self.constant(shift - mean * gain))
        x = self.op("Conv", *inputs, group=self._size, pads=[0, kernel.shape[-1] // 2] * 2)
        x = self._shaped(self.op("Transpose", x, perm=[0, 2, 3, 1]), 1, -1, self._size)
        return self._linear(self._silu(x), f"{name}.pointwise_conv2")

    def _silu(self, x: str) -> str:
        return self.op("QuickGelu", x, alpha=1.0, domain=CONTRIB)

    def _norm(self, x: str, name: str) -> str:
        gain, shift = (self.constant(self._weights[f"{name}.{part}"]) for part in ("weight", "bias"))
        return self.op("LayerNormalization", x, gain, shift)


class _Step(_Layers):
    """Takes an encoder state, the last token and the LSTM's memory; gives token and duration scores and new memory."""

    def write(self, layers: int, size: int) -> None:
        x, memory = "token", []
        for layer in range(layers):
            hidden, cell = (self.op("Gather", "memory", self.constant([2 * layer + part])) for part in (0, 1))
            gates = self.op("Add", self._gates(x, f"ih_l{layer}"), self._gates(hidden, f"hh_l{layer}"))
            gates = self._shaped(gates, 4, size)
            enter, forget, new, leave = (
                self.op(squash, self.op("Gather", gates, self.constant([index])))
                for index, squash in enumerate(("Sigmoid", "Sigmoid", "Tanh", "Sigmoid"))
            )
            cell = self.op("Add", self.op("Mul", forget, cell), self.op("Mul", enter, new))
            x = self.op("Mul", leave, self.op("Tanh", cell))
            memory += [x, cell]
        joint = self.op("Relu", self.op("Add", "state", self._linear(x, "decoder.decoder_projector")))
        inputs: dict[str, list[int | str]] = {"state": [1, size], "token": [1, size], "memory": [2 * layers, size]}
        self.save(inputs, self._linear(joint, "joint.head"), self.op("Concat", *memory, axis=0))

    def _gates(self, x: str, part: str) -> str:
        return self.quantized_product(x, *(self._weights[f"decoder.lstm.{kind}_{part}"] for kind in ("weight", "bias")))

"""Compiles the encoder of a CTranslate2 Whisper model into an int8 ONNX graph, which a CPU runs twice as fast."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from yt_assets.models.onnx_graph import CONTRIB, Graph
from yt_assets.models.whisper_conversion import read_variables


def compile_encoder(source: Path, target: Path, levels: int) -> None:
    _Encoder(source, target, levels).write()


class _Encoder(Graph):
    """Takes 30 seconds of log mel energies, and gives a state for each 20 ms."""

    def __init__(self, source: Path, target: Path, levels: int) -> None:
        super().__init__(target, levels)
        self._variables = read_variables(source)

    def write(self) -> None:
        state = self.op("Transpose", self._convolve(self._convolve("features", "conv1", 1), "conv2", 2), perm=[0, 2, 1])
        state = self.op("Add", state, self.constant(self._floats("position_encodings/encodings")))
        heads = int(self._variables["encoder/num_heads"])
        layer = 0
        while f"encoder/layer_{layer}/ffn/linear_0/weight" in self._variables:
            name = f"layer_{layer}/self_attention"
            sides = self._linear(self._norm(state, f"{name}/"), f"{name}/linear_0", parts=3)
            mixed = self.op("MultiHeadAttention", *sides, num_heads=heads, domain=CONTRIB)
            state = self.op("Add", state, *self._linear(mixed, f"{name}/linear_1"))
            name = f"layer_{layer}/ffn"
            hidden = self.op("Gelu", *self._linear(self._norm(state, f"{name}/"), f"{name}/linear_0"), domain=CONTRIB)
            state = self.op("Add", state, *self._linear(hidden, f"{name}/linear_1"))
            layer += 1
        bands = self._variables["encoder/conv1/weight"].shape[1]
        self.save({"features": [1, bands, 3000]}, self._norm(state, ""))

    def _convolve(self, x: str, name: str, stride: int) -> str:
        kernel, bias = (self.constant(self._floats(f"{name}/{part}")) for part in ("weight", "bias"))
        return self.op("Gelu", self.op("Conv", x, kernel, bias, strides=[stride], pads=[1, 1]), domain=CONTRIB)

    def _linear(self, x: str, name: str, parts: int = 1) -> list[str]:
        """Each state is quantized on a scale of its own, since a few are far larger than the rest."""
        weights, biases = (np.split(self._floats(f"{name}/{part}"), parts) for part in ("weight", "bias"))
        last_axis = self.constant([-1])
        extremes = self.op("ReduceMax", x, last_axis), self.op("Neg", self.op("ReduceMin", x, last_axis))
        peak = self.op("Max", *extremes, self.constant(np.float32(1e-6)))
        levelled = self.op("Mul", x, self.op("Reciprocal", peak))
        return [
            self.op("Add", self.op("Mul", self.quantized_product(levelled, matrix), peak), self.constant(bias))
            for matrix, bias in zip(weights, biases, strict=True)
        ]

    def _norm(self, x: str, scope: str) -> str:
        gain, shift = (self.constant(self._floats(f"{scope}layer_norm/{part}")) for part in ("gamma", "beta"))
        return self.op("LayerNormalization", x, gain, shift)

    def _floats(self, name: str) -> NDArray[np.float32]:
        values = self._variables[f"encoder/{name}"].astype(np.float32)
        scales = self._variables.get(f"encoder/{name}_scale")
        return values if scales is None else np.asarray((values.T / scales).T, np.float32)

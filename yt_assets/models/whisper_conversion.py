"""Writes a Whisper checkpoint in CTranslate2's format, straight from its safetensors.

CTranslate2's own converter needs torch, which Intel Macs lack, and even `ctranslate2.specs` imports it. The layout is
that of `ModelSpec._serialize`, and a test holds the result equal to the converter's, byte for byte.
"""

import json
import shutil
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from yt_assets.models.weights import Weights

Variables = Iterator[tuple[str, NDArray[Any]]]

_BINARY_VERSION, _SPEC_REVISION = 6, 3
_TYPES = ["float32", "int8", "int16", "int32", "float16", "bfloat16"]
_DECODER_OPTIONS: dict[str, np.generic] = {
    "activation": np.int8(3),  # GELU
    "alibi": np.int8(0),
    "alibi_use_positive_positions": np.int8(0),
    "alignment_heads": np.int16(1),
    "alignment_layer": np.int16(-1),
    "pre_norm": np.int8(1),
    "scale_alibi": np.int8(0),
    "scale_embeddings": np.int8(0),
    "start_from_zero_embedding": np.int8(0),
}


def can_convert(source: Path) -> bool:
    beside = ("tokenizer.json", "generation_config.json")
    return any(source.glob("model*.safetensors")) and all((source / name).is_file() for name in beside)


def convert(source: Path, target: Path, precision: str) -> None:
    """`precision` is int8 or float16."""
    config, generation = (
        json.loads((source / f"{name}.json").read_bytes()) for name in ("config", "generation_config")
    )
    weights = Weights(source)
    variables = dict(_Layout(weights, config, precision).variables())
    aliases = {} if "proj_out.weight" in weights else {"decoder/projection/weight": "decoder/embeddings/weight"}
    with (target / "model.bin").open("wb") as file:
        _write(file, variables, aliases)

    ids = Tokenizer.from_file(str(source / "tokenizer.json")).get_vocab()
    tokens = sorted(ids, key=ids.__getitem__)[: config["vocab_size"]]
    tokens += [f"<|{index * 0.02:.2f}|>" for index in range(config["vocab_size"] - len(tokens))]
    layers, heads = config["decoder_layers"], config["decoder_attention_heads"]
    upper_half = [(layer, head) for layer in range(layers // 2, layers) for head in range(heads)]
    decoding = {
        "alignment_heads": generation.get("alignment_heads") or upper_half,
        "lang_ids": sorted(generation.get("lang_to_id", {}).values())
        or list(range(ids["<|startoftranscript|>"] + 1, ids["<|translate|>"])),
        "suppress_ids": generation.get("suppress_tokens") or [],
        "suppress_ids_begin": generation.get("begin_suppress_tokens") or [],
    }
    for name, content in (("vocabulary.json", tokens), ("config.json", decoding)):
        (target / name).write_text(json.dumps(content), "utf-8")
    for name in ("tokenizer.json", "preprocessor_config.json"):
        shutil.copyfile(source / name, target / name)


class _Layout:
    """The checkpoint's weights under CTranslate2's names."""

    def __init__(self, weights: Weights, config: dict[str, Any], precision: str) -> None:
        self._weights, self._config, self._is_int8 = weights, config, precision == "int8"

    def variables(self) -> Variables:
        yield from ((f"decoder/{name}", np.asarray(value)) for name, value in _DECODER_OPTIONS.items())
        yield from self._matrix("decoder/embeddings", self._weights["model.decoder.embed_tokens.weight"])
        if "proj_out.weight" in self._weights:
            yield from self._matrix("decoder/projection", self._weights["proj_out.weight"])
        for convolution in ("conv1", "conv2"):
            yield from self._linear(f"encoder/{convolution}", f"model.encoder.{convolution}")
        for side in ("encoder", "decoder"):
            yield f"{side}/num_heads", np.asarray(self._config[f"{side}_attention_heads"], np.int16)
            positions = self._weights[f"model.{side}.embed_positions.weight"]
            yield f"{side}/position_encodings/encodings", self._floats(positions)
            yield from self._norm(side, f"model.{side}.layer_norm")
            for index in range(self._config[f"{side}_layers"]):
                name, layer = f"{side}/layer_{index}", f"model.{side}.layers.{index}"
                yield from self._attention(f"{name}/self_attention", f"{layer}.self_attn", ["qkv", ["out"]])
                if side == "decoder":
                    yield from self._attention(f"{name}/attention", f"{layer}.encoder_attn", ["q", "kv", ["out"]])
                yield from self._norm(f"{name}/ffn", f"{layer}.final_layer_norm")
                yield from self._linear(f"{name}/ffn/linear_0", f"{layer}.fc1")
                yield from self._linear(f"{name}/ffn/linear_1", f"{layer}.fc2")

    def _attention(self, name: str, source: str, fused: list[str | list[str]]) -> Variables:
        yield from self._norm(name, f"{source}_layer_norm")
        for index, parts in enumerate(fused):
            yield from self._linear(f"{name}/linear_{index}", *(f"{source}.{part}_proj" for part in parts))

    def _linear(self, name: str, *sources: str) -> Variables:
        matrices = [self._weights[f"{source}.weight"] for source in sources]
        biases = [
            self._weights[f"{source}.bias"] if f"{source}.bias" in self._weights else np.zeros(len(matrix), np.float32)
            for source, matrix in zip(sources, matrices, strict=True)
        ]
        yield f"{name}/bias", self._floats(np.concatenate(biases))
        yield from self._matrix(name, np.concatenate(matrices))

    def _matrix(self, name: str, matrix: NDArray[np.float32]) -> Variables:
        if not self._is_int8:
            yield f"{name}/weight", self._floats(matrix)
            return
        rows = matrix.reshape(len(matrix), -1)
        peaks = np.abs(rows).max(axis=1)
        scales = 127 / np.where(peaks > 1e-30, peaks, np.float32(127))
        yield f"{name}/weight", np.rint(rows * scales[:, None]).astype(np.int8).reshape(matrix.shape)
        yield f"{name}/weight_scale", scales

    def _norm(self, name: str, source: str) -> Variables:
        yield f"{name}/layer_norm/gamma", self._floats(self._weights[f"{source}.weight"])
        yield f"{name}/layer_norm/beta", self._floats(self._weights[f"{source}.bias"])

    def _floats(self, values: NDArray[np.float32]) -> NDArray[Any]:
        return values if self._is_int8 else values.astype(np.float16)


def _write(file: BinaryIO, variables: dict[str, NDArray[Any]], aliases: dict[str, str]) -> None:
    def string(text: str) -> bytes:
        return struct.pack("<H", len(text) + 1) + text.encode() + b"\0"

    file.write(struct.pack("<I", _BINARY_VERSION) + string("WhisperSpec"))
    file.write(struct.pack("<II", _SPEC_REVISION, len(variables)))
    for name, value in sorted(variables.items()):
        kind = _TYPES.index(value.dtype.name)
        file.write(string(name) + struct.pack(f"<B{value.ndim}IBI", value.ndim, *value.shape, kind, value.nbytes))
        file.write(value.tobytes())
    file.write(struct.pack("<I", len(aliases)) + b"".join(string(a) + string(b) for a, b in aliases.items()))


def read_variables(path: Path) -> dict[str, NDArray[Any]]:
    """Of a `model.bin`, mapped into memory."""
    mapped, variables = np.memmap(path, mode="r"), {}
    with path.open("rb") as file:

        def number(kind: str) -> int:
            return int(struct.unpack(f"<{kind}", file.read(struct.calcsize(kind)))[0])

        number("I"), file.read(number("H")), number("I")  # the versions, and the kind of model
        for _ in range(number("I")):
            name, shape = file.read(number("H"))[:-1].decode(), [number("I") for _ in range(number("B"))]
            kind, size = _TYPES[number("B")], number("I")
            variables[name] = mapped[file.tell() : file.seek(size, 1)].view(kind).reshape(shape)
    return variables

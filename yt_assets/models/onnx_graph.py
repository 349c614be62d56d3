"""Writes ONNX graphs node by node, which needs no torch."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike, NDArray
from onnx import TensorProto, helper, numpy_helper

CONTRIB = "com.microsoft"
_INLINE_BYTES = 1024


class Graph:
    """Large constants go straight to a file beside `path`, so a model is never in memory as a whole."""

    def __init__(self, path: Path, levels: int) -> None:
        """`levels` is the largest magnitude of a quantized weight."""
        self._path, self._levels = path, levels
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def constant(self, value: ArrayLike) -> str:
        array, name = np.ascontiguousarray(value), f"c{len(self._constants)}"
        if array.nbytes < _INLINE_BYTES:
            self._constants.append(numpy_helper.from_array(array, name))
            return name
        tensor = TensorProto(name=name, dims=array.shape, data_type=helper.np_dtype_to_tensor_dtype(array.dtype))
        tensor.data_location = TensorProto.EXTERNAL
        with (location := self._path.with_suffix(".weights")).open("ab") as file:
            file.write(bytes(-file.tell() % 64))  # they are mapped into memory, where they must be aligned
            for key, entry in (("location", location.name), ("offset", file.tell()), ("length", array.nbytes)):
                tensor.external_data.add(key=key, value=str(entry))
            file.write(array.tobytes())
        self._constants.append(tensor)
        return name

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        output = f"n{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, inputs, [output], **attributes))
        return output

    def quantized_product(self, x: str, weights: NDArray[np.float32], bias: NDArray[np.float32] | None = None) -> str:
        """`x @ weights.T + bias` in 8 bits."""
        scales = np.maximum(np.abs(weights).max(axis=1), np.float32(1e-20)) / np.float32(self._levels)
        rounded = np.round(weights / scales[:, None]).astype(np.int8)
        added = () if bias is None else ("", self.constant(bias))
        inputs = (x, self.constant(rounded.T), self.constant(scales), *added)
        return self.op("DynamicQuantizeMatMul", *inputs, domain=CONTRIB)

    def save(self, inputs: dict[str, list[int | str]], *outputs: str) -> None:
        declared = [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name, shape in inputs.items()]
        results = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None) for output in outputs]
        graph = helper.make_graph(self._nodes, self._path.stem, declared, results, self._constants)
        versions = [helper.make_opsetid("", 18), helper.make_opsetid(CONTRIB, 1)]
        self._path.write_bytes(helper.make_model(graph, opset_imports=versions, ir_version=9).SerializeToString())

"""ONNX Runtime, on NCHW graphs. An i8 network has the form that its own quantiser prefers."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from numpy.typing import ArrayLike
from onnx import helper, numpy_helper

from ..networks import Network, Step, Value
from . import ACTIVATION_SCALE, get_padding, make_filters, quantize

NAME = f"ONNX Runtime {onnxruntime.__version__}"


class _Graph:
    def __init__(self, quantized: bool) -> None:
        self.quantized = quantized
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def add_step(self, step: Step) -> None:
        inputs = [self._read(value) for value in step.inputs]
        window = {
            "kernel_shape": [step.size] * 2,
            "strides": [step.stride] * 2,
            "pads": np.transpose(get_padding(step)).ravel().tolist(),
        }
        match step.kind:
            case "add":
                y = self._op("Add", inputs)
            case "mean":
                y = self._op("GlobalAveragePool", inputs)
            case "max_pool":
                y = self._op("MaxPool", inputs, **window)
            case _:
                groups = 1 if step.kind == "conv2d" else step.result.shape[3]
                y = self._op("Conv", inputs + self._add_weights(step), group=groups, **window)
        if self.quantized:
            self._op("QuantizeLinear", [y, *self._get_quantization(step.result)])
        elif step.relu:
            self._op("Clip", [y, self._constant(np.float32(0)), self._constant(np.float32(6))])
        self.nodes[-1].output[0] = step.result.name

    def describe(self, value: Value) -> onnx.ValueInfoProto:
        n, h, w, c = value.shape
        element = onnx.TensorProto.UINT8 if self.quantized else onnx.TensorProto.FLOAT
        return helper.make_tensor_value_info(value.name, element, (n, c, h, w))

    def _add_weights(self, step: Step) -> list[str]:
        filters = make_filters(step)
        if not self.quantized:
            return [self._constant(filters), self._constant(filters[:, 0, 0, 0])]
        integers, scales = quantize(filters)
        bias = integers[:, 0, 0, 0].astype(np.int32)
        return [
            self._op("DequantizeLinear", list(map(self._constant, operands)), axis=0)
            for operands in (
                (integers, scales, np.zeros(len(scales), np.int8)),
                (bias, scales * ACTIVATION_SCALE),
            )
        ]

    def _read(self, value: Value) -> str:
        if not self.quantized:
            return value.name
        return self._op("DequantizeLinear", [value.name, *self._get_quantization(value)])

    def _get_quantization(self, value: Value) -> list[str]:
        scale, zero = np.float32(ACTIVATION_SCALE), np.uint8(value.zero_point + 128)
        return [self._constant(scale), self._constant(zero)]

    def _constant(self, values: ArrayLike) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(values), name))
        return name

    def _op(self, kind: str, inputs: list[str], **attributes: Any) -> str:
        name = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [name], **attributes))
        return name


def save(network: Network, path: Path) -> Path:
    graph = _Graph(network.quantized)
    for step in network.steps:
        graph.add_step(step)
    source, result = graph.describe(network.input), graph.describe(network.steps[-1].result)
    proto = helper.make_graph(graph.nodes, "main", [source], [result], graph.constants)
    opsets = [helper.make_opsetid("", 19)]
    onnx.save(helper.make_model(proto, ir_version=9, opset_imports=opsets), path)
    return path


def load(path: Path) -> Callable[[], object]:
    """Returns what runs the model on one thread, with every optimisation."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options)
    (source,) = session.get_inputs()
    dtype = np.float32 if source.type == "tensor(float)" else np.uint8
    inputs = {source.name: np.ones(source.shape, dtype)}
    return lambda: session.run(None, inputs)

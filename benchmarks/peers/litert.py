"""LiteRT with XNNPACK, for the i8 networks."""

from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter
from ai_edge_litert.tools import flatbuffer_utils
from numpy.typing import NDArray

from ..networks import Network, Shape, Step, Value
from . import ACTIVATION_SCALE, make_filters, quantize

NAME = f"LiteRT {version('ai-edge-litert')}"

_Op = schema.BuiltinOperator


class _Graph:
    def __init__(self) -> None:
        self.graph = schema.SubGraphT(tensors=[], operators=[])
        self.model = schema.ModelT(
            version=3, operatorCodes=[], subgraphs=[self.graph], buffers=[schema.BufferT()]
        )
        self._indices: dict[Value, int] = {}

    def add_step(self, step: Step) -> None:
        inputs = list(map(self.get_index, step.inputs))
        window = {"padding": schema.Padding.SAME, "strideW": step.stride, "strideH": step.stride}
        match step.kind:
            case "add":
                code, options = _Op.ADD, schema.AddOptionsT()
            case "mean":
                code, options = _Op.MEAN, schema.ReducerOptionsT(keepDims=True)
                inputs.append(self._constant(np.array([1, 2], np.int32)))
            case "max_pool":
                sizes = {"filterWidth": step.size, "filterHeight": step.size}
                code, options = _Op.MAX_POOL_2D, schema.Pool2DOptionsT(**window, **sizes)
            case "conv2d":
                code, options = _Op.CONV_2D, schema.Conv2DOptionsT(**window)
                inputs += self._add_weights(step, order=(0, 2, 3, 1))
            case "depthwise_conv2d":
                code = _Op.DEPTHWISE_CONV_2D
                options = schema.DepthwiseConv2DOptionsT(**window, depthMultiplier=1)
                inputs += self._add_weights(step, order=(1, 2, 3, 0))
        kind = getattr(schema.BuiltinOptions, type(options).__name__.removesuffix("T"))
        outputs = [self.get_index(step.result)]
        index = len(self.model.operatorCodes)
        self.graph.operators.append(schema.OperatorT(index, inputs, outputs, kind, options))
        self.model.operatorCodes.append(schema.OperatorCodeT(code, builtinCode=code))

    def get_index(self, value: Value) -> int:
        if value not in self._indices:
            self._indices[value] = self._tensor(
                value.shape, "int8", [ACTIVATION_SCALE], value.zero_point
            )
        return self._indices[value]

    def _add_weights(self, step: Step, order: Shape) -> list[int]:
        integers, scales = quantize(make_filters(step))
        bias = integers[:, 0, 0, 0].astype(np.int32)
        return [
            self._constant(integers.transpose(order), list(scales), axis=order.index(0)),
            self._constant(bias, list(scales * ACTIVATION_SCALE)),
        ]

    def _constant(self, data: NDArray[Any], scales: Sequence[float] = (), axis: int = 0) -> int:
        index = self._tensor(data.shape, data.dtype.name, scales, axis=axis)
        self.graph.tensors[index].buffer = len(self.model.buffers)
        self.model.buffers.append(schema.BufferT(data=np.frombuffer(data.tobytes(), np.uint8)))
        return index

    def _tensor(
        self, shape: Shape, dtype: str, scales: Sequence[float], zero: int = 0, axis: int = 0
    ) -> int:
        index = len(self.graph.tensors)
        tensor = schema.TensorT(shape, getattr(schema.TensorType, dtype.upper()), name=f"t{index}")
        if scales:
            tensor.quantization = schema.QuantizationParametersT(
                scale=scales, zeroPoint=[zero] * len(scales), quantizedDimension=axis
            )
        self.graph.tensors.append(tensor)
        return index


def save(network: Network, path: Path) -> Path:
    graph = _Graph()
    for step in network.steps:
        graph.add_step(step)
    graph.graph.inputs = [graph.get_index(network.input)]
    graph.graph.outputs = [graph.get_index(network.steps[-1].result)]
    path.write_bytes(flatbuffer_utils.convert_object_to_bytearray(graph.model))
    return path


def load(path: Path) -> Callable[[], object]:
    """Returns what runs the model on one thread."""
    interpreter = Interpreter(str(path), num_threads=1)
    interpreter.allocate_tensors()
    (source,), (result,) = interpreter.get_input_details(), interpreter.get_output_details()
    image = np.ones(source["shape"], source["dtype"])

    def run() -> object:
        interpreter.set_tensor(source["index"], image)
        interpreter.invoke()
        return interpreter.get_tensor(result["index"])

    return run

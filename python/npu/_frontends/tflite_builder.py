"""Adds tensors and ops to a TFLite model."""

import copy
from collections.abc import Sequence

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.tools import flatbuffer_utils
from numpy.typing import ArrayLike, DTypeLike

Op = schema.BuiltinOperator
Type = schema.TensorType

FLOATS = (Type.FLOAT16, Type.FLOAT32, Type.FLOAT64)
# The converter crashes on these ops without options.
_PLAIN_OPTIONS = {
    Op.ADD: schema.AddOptionsT(),
    Op.DIV: schema.DivOptionsT(),
    Op.MUL: schema.MulOptionsT(),
    Op.SUB: schema.SubOptionsT(),
}


def get_name(tensor: schema.TensorT) -> str:
    return str((tensor.name or b"").decode(errors="replace"))


def get_zero_points(tensor: schema.TensorT) -> list[int]:
    """Returns none unless the tensor is quantised."""
    points = tensor.quantization and tensor.quantization.zeroPoint
    return [] if points is None or tensor.type in FLOATS else list(points)


class Builder:
    """Appends ops to a subgraph. A value is the index of a tensor."""

    def __init__(self, model: schema.ModelT, graph: schema.SubGraphT) -> None:
        self._model = model
        self._graph = graph
        self.tensors = graph.tensors

    def compute(self, like: int, code: int, *inputs: int, element: int | None = None) -> int:
        """Appends an op whose result is a temporary."""
        return self.emit(code, list(inputs), self.temporary(like, element))

    def get_code(self, op: schema.OperatorT) -> int:
        entry = self._model.operatorCodes[op.opcodeIndex]
        return int(flatbuffer_utils.get_builtin_code_from_operator_code(entry))

    def add(self, op: schema.OperatorT) -> None:
        self._graph.operators.append(op)

    def temporary(self, like: int, element: int | None = None, shape: Sequence[int] = ()) -> int:
        """Returns a tensor like another, but for the elements or the shape that are given."""
        tensor = copy.copy(self.tensors[like])
        if element is not None:
            tensor.type, tensor.quantization = element, None
        tensor.shape = list(shape) or tensor.shape
        self.tensors.append(tensor)
        return len(self.tensors) - 1

    def quantized(self, like: int, element: int, scale: float, zero_point: int = 0) -> int:
        """Returns a tensor of the shape of another."""
        result = self.temporary(like, element)
        parameters = schema.QuantizationParametersT(scale=[scale], zeroPoint=[zero_point])
        self.tensors[result].quantization = parameters
        return result

    def constant(self, values: ArrayLike, dtype: DTypeLike) -> int:
        array = np.asarray(values, dtype)
        element = getattr(Type, array.dtype.name.upper())
        self.tensors.append(schema.TensorT(list(array.shape), element, len(self._model.buffers)))
        self._model.buffers.append(schema.BufferT(np.frombuffer(array.tobytes(), np.uint8)))
        return len(self.tensors) - 1

    def emit(self, code: int, inputs: list[int], output: int, options: object = None) -> int:
        codes, options = self._model.operatorCodes, options or _PLAIN_OPTIONS.get(code)
        op = schema.OperatorT(len(codes), inputs, [output], builtinOptions=options)
        if options:
            kind = type(options).__name__.removesuffix("T")
            op.builtinOptionsType = getattr(schema.BuiltinOptions, kind)
        old_code = min(code, Op.PLACEHOLDER_FOR_GREATER_OP_CODES)
        codes.append(schema.OperatorCodeT(old_code, builtinCode=code))
        self.add(op)
        return output

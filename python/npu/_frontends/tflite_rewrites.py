"""Keeps from the TOSA converter the TFLite ops that it would lower wrongly.

Each is rewritten in ops that it lowers rightly, or else refused.
"""

import copy
from collections.abc import Callable, Sequence

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.tools import flatbuffer_utils
from numpy.typing import ArrayLike, DTypeLike

from npu._arrays import Array

Op = schema.BuiltinOperator
Type = schema.TensorType
Activation = schema.ActivationFunctionType

_FLOATS = (Type.FLOAT16, Type.FLOAT32, Type.FLOAT64)
_ACTIVATIONS = {
    Activation.RELU: Op.RELU,
    Activation.RELU6: Op.RELU6,
    Activation.RELU_N1_TO_1: Op.RELU_N1_TO_1,
}
# The converter crashes on these ops without options.
_PLAIN_OPTIONS = {Op.MUL: schema.MulOptionsT(), Op.SUB: schema.SubOptionsT()}


def get_name(tensor: schema.TensorT) -> str:
    return str((tensor.name or b"").decode(errors="replace"))


def _get_zero_points(tensor: schema.TensorT) -> list[int]:
    """Returns none unless the tensor is quantised."""
    points = tensor.quantization and tensor.quantization.zeroPoint
    return [] if points is None or tensor.type in _FLOATS else list(points)


class _Builder:
    """Appends ops to a subgraph. A value is the index of a tensor."""

    def __init__(self, model: schema.ModelT, graph: schema.SubGraphT) -> None:
        self._model = model
        self._graph = graph
        self.tensors = graph.tensors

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


def _rewrite_pool(builder: _Builder, op: schema.OperatorT) -> None:
    """Its activation would be left out."""
    options, (result,) = op.builtinOptions, op.outputs
    activation, options.fusedActivationFunction = options.fusedActivationFunction, Activation.NONE
    builder.add(op)
    if activation in _ACTIVATIONS:
        op.outputs = [builder.temporary(result)]
        builder.emit(_ACTIVATIONS[activation], op.outputs, result)


def _find_nearest(size: int, count: int, options: schema.ResizeNearestNeighborOptionsT) -> Array:
    """Returns the pixel that TFLite takes for each of `count`, with its arithmetic in f32."""
    is_aligned = options.alignCorners and count > 1
    scale = np.float32(size - is_aligned) / np.float32(count - is_aligned)
    places = (np.arange(count, dtype=np.float32) + np.float32(options.halfPixelCenters / 2)) * scale
    rounding = 0.5 if options.alignCorners else 0.0
    return np.minimum(np.floor(places.astype(np.float64) + rounding), size - 1).astype(np.int32)


def _find_exactly(size: int, count: int, is_aligned: bool) -> Array:
    """Returns the pixels that TOSA takes, with aligned corners or else half-pixel centres."""
    if is_aligned:
        return (2 * np.arange(count) * (size - 1) + count - 1) // max(2 * (count - 1), 1)
    return (2 * np.arange(count) + 1) * size // (2 * count)


def _rewrite_nearest(builder: _Builder, op: schema.OperatorT) -> None:
    """TOSA takes the nearest pixel, by an exact fraction. TFLite may take another."""
    options = op.builtinOptions or schema.ResizeNearestNeighborOptionsT()
    (value, _), (result,) = op.inputs, op.outputs
    source, destination = (builder.tensors[index].shape for index in (value, result))
    extents = list(zip(source[1:3], destination[1:3], strict=True))
    rows, columns = picks = [_find_nearest(size, count, options) for size, count in extents]
    for is_aligned in (False, True):
        exact = [_find_exactly(size, count, is_aligned) for size, count in extents]
        if all(map(np.array_equal, picks, exact)):
            options = schema.ResizeNearestNeighborOptionsT(is_aligned, not is_aligned)
            builder.emit(Op.RESIZE_NEAREST_NEIGHBOR, op.inputs, result, options)
            return
    tall = builder.temporary(result, shape=[*destination[:2], *source[2:]])
    builder.emit(Op.GATHER, [value, builder.constant(rows, "i4")], tall, schema.GatherOptionsT(1))
    inputs = [tall, builder.constant(columns, "i4")]
    builder.emit(Op.GATHER, inputs, result, schema.GatherOptionsT(2))


def _rewrite_cast(builder: _Builder, op: schema.OperatorT) -> None:
    """A float would be rounded and not truncated, and a uint8 result be 128 too large."""
    (value,), (result,) = op.inputs, op.outputs
    source, destination = builder.tensors[value], builder.tensors[result]
    if any(_get_zero_points(source) + _get_zero_points(destination)):
        raise ValueError("the converter would apply the zero point of a quantised tensor to a cast")
    emit, new = builder.emit, builder.temporary
    if source.type in _FLOATS and destination.type not in (*_FLOATS, Type.BOOL):
        up, down = (emit(code, [value], new(result, source.type)) for code in (Op.CEIL, Op.FLOOR))
        zero = builder.constant(0, flatbuffer_utils.type_to_name(source.type).lower())
        is_negative = emit(Op.LESS, [value, zero], new(result, Type.BOOL))
        value = emit(Op.SELECT, [is_negative, up, down], new(up))
    if destination.type == Type.UINT8:
        wide = emit(Op.CAST, [value], new(result, Type.INT32))
        value = emit(Op.SUB, [wide, builder.constant(128, "i4")], new(wide))
    emit(Op.CAST, [value], result)


def _rewrite_round(builder: _Builder, op: schema.OperatorT) -> None:
    """A tie would be rounded up, and not to even."""
    (value,), (result,) = op.inputs, op.outputs

    def compute(code: int, *inputs: int, element: int | None = None) -> int:
        return builder.emit(code, list(inputs), builder.temporary(result, element))

    half, two = (builder.constant(number, np.float32) for number in (0.5, 2))
    low, high = compute(Op.FLOOR, value), compute(Op.CEIL, value)
    even = compute(Op.MUL, compute(Op.FLOOR, compute(Op.MUL, high, half)), two)
    fraction = compute(Op.SUB, value, low)
    is_low, is_tie = (compute(c, fraction, half, element=Type.BOOL) for c in (Op.LESS, Op.EQUAL))
    builder.emit(Op.SELECT, [is_tie, even, compute(Op.SELECT, is_low, low, high)], result)


def _rewrite_abs(builder: _Builder, op: schema.OperatorT) -> None:
    """A quantised tensor would be taken for plain integers."""
    (value,), (result,) = op.inputs, op.outputs
    if not _get_zero_points(builder.tensors[value]):
        builder.add(op)
        return
    real = builder.emit(Op.DEQUANTIZE, [value], builder.temporary(result, Type.FLOAT32))
    builder.emit(Op.QUANTIZE, [builder.emit(Op.ABS, [real], builder.temporary(real))], result)


def _rewrite_log_softmax(builder: _Builder, op: schema.OperatorT) -> None:
    """It would be the logarithm of a softmax, which underflows."""
    (value,), (result,) = op.inputs, op.outputs
    if _get_zero_points(builder.tensors[value]):
        builder.add(op)
        return
    emit, new, outer = builder.emit, builder.temporary, builder.tensors[result].shape[:-1]

    def reduce(code: int, operand: int) -> int:
        inputs = [operand, builder.constant([-1], "i4")]
        return emit(code, inputs, new(result, shape=[*outer, 1]), schema.ReducerOptionsT(True))

    shifted = emit(Op.SUB, [value, reduce(Op.REDUCE_MAX, value)], new(result))
    total = reduce(Op.SUM, emit(Op.EXP, [shifted], new(result)))
    emit(Op.SUB, [shifted, emit(Op.LOG, [total], new(total))], result)


def _refuse_floor_mod(builder: _Builder, op: schema.OperatorT) -> None:
    raise ValueError("the converter lowers FLOOR_MOD wrongly")


_REWRITES: dict[int, Callable[[_Builder, schema.OperatorT], None]] = {
    Op.ABS: _rewrite_abs,
    Op.AVERAGE_POOL_2D: _rewrite_pool,
    Op.CAST: _rewrite_cast,
    Op.FLOOR_MOD: _refuse_floor_mod,
    Op.LOG_SOFTMAX: _rewrite_log_softmax,
    Op.MAX_POOL_2D: _rewrite_pool,
    Op.RESIZE_NEAREST_NEIGHBOR: _rewrite_nearest,
    Op.ROUND: _rewrite_round,
}


def rewrite(model: schema.ModelT) -> None:
    """Raises ValueError with the reason if an op is refused."""
    for graph in model.subgraphs:
        ops, graph.operators = graph.operators or [], []
        builder = _Builder(model, graph)
        for op in ops:
            entry = model.operatorCodes[op.opcodeIndex]
            code = flatbuffer_utils.get_builtin_code_from_operator_code(entry)
            try:
                _REWRITES.get(code, _Builder.add)(builder, op)
            except ValueError as error:
                layer = get_name(graph.tensors[op.outputs[0]])
                raise ValueError(f"in layer '{layer}': {error}") from error

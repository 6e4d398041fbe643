"""Keeps from the TOSA converter the TFLite ops that it would lower wrongly.

Each is rewritten in ops that it lowers rightly, or else refused.
"""

import functools
from collections.abc import Callable

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.tools import flatbuffer_utils

from npu._arrays import Array
from npu._frontends import tflite_rounding
from npu._frontends.tflite_builder import FLOATS, Builder, Op, Type, get_name, get_zero_points

Activation = schema.ActivationFunctionType

_ACTIVATIONS = {
    Activation.RELU: Op.RELU,
    Activation.RELU6: Op.RELU6,
    Activation.RELU_N1_TO_1: Op.RELU_N1_TO_1,
}
# Abramowitz and Stegun's formula 7.1.26 for erfc, whose error is at most 1.5e-7.
_ERFC_SLOPE = 0.3275911
_ERFC_TERMS = (1.061405429, -1.453152027, 1.421413741, -0.284496736, 0.254829592)


def _rewrite_pool(builder: Builder, op: schema.OperatorT) -> None:
    """Its activation would be left out."""
    options, (result,) = op.builtinOptions, op.outputs
    activation, options.fusedActivationFunction = options.fusedActivationFunction, Activation.NONE
    pooled = builder.temporary(result) if activation in _ACTIVATIONS else result
    op.outputs = [pooled]
    if builder.get_code(op) == Op.AVERAGE_POOL_2D:
        tflite_rounding.add_average_pool(builder, op)
    else:
        builder.add(op)
    if pooled != result:
        builder.emit(_ACTIVATIONS[activation], [pooled], result)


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


def _rewrite_nearest(builder: Builder, op: schema.OperatorT) -> None:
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


def _rewrite_cast(builder: Builder, op: schema.OperatorT) -> None:
    """A float would be rounded and not truncated, and a uint8 result be 128 too large."""
    (value,), (result,) = op.inputs, op.outputs
    source, destination = builder.tensors[value], builder.tensors[result]
    if any(get_zero_points(source) + get_zero_points(destination)):
        raise ValueError("the converter would apply the zero point of a quantised tensor to a cast")
    emit, new = builder.emit, builder.temporary
    if source.type in FLOATS and destination.type not in (*FLOATS, Type.BOOL):
        up, down = (emit(code, [value], new(result, source.type)) for code in (Op.CEIL, Op.FLOOR))
        zero = builder.constant(0, flatbuffer_utils.type_to_name(source.type).lower())
        is_negative = emit(Op.LESS, [value, zero], new(result, Type.BOOL))
        value = emit(Op.SELECT, [is_negative, up, down], new(up))
    if destination.type == Type.UINT8:
        wide = emit(Op.CAST, [value], new(result, Type.INT32))
        value = emit(Op.SUB, [wide, builder.constant(128, "i4")], new(wide))
    emit(Op.CAST, [value], result)


def _rewrite_round(builder: Builder, op: schema.OperatorT) -> None:
    """A tie would be rounded up, and not to even."""
    (value,), (result,) = op.inputs, op.outputs
    compute = functools.partial(builder.compute, result)
    half, two = (builder.constant(number, np.float32) for number in (0.5, 2))
    low, high = compute(Op.FLOOR, value), compute(Op.CEIL, value)
    even = compute(Op.MUL, compute(Op.FLOOR, compute(Op.MUL, high, half)), two)
    fraction = compute(Op.SUB, value, low)
    is_low, is_tie = (compute(c, fraction, half, element=Type.BOOL) for c in (Op.LESS, Op.EQUAL))
    builder.emit(Op.SELECT, [is_tie, even, compute(Op.SELECT, is_low, low, high)], result)


def _rewrite_log_softmax(builder: Builder, op: schema.OperatorT) -> None:
    """It would be the logarithm of a softmax, which underflows."""
    (value,), (result,) = op.inputs, op.outputs
    if get_zero_points(builder.tensors[value]):
        builder.add(op)
        return
    emit, new, outer = builder.emit, builder.temporary, builder.tensors[result].shape[:-1]

    def reduce(code: int, operand: int) -> int:
        inputs = [operand, builder.constant([-1], "i4")]
        return emit(code, inputs, new(result, shape=[*outer, 1]), schema.ReducerOptionsT(True))

    shifted = emit(Op.SUB, [value, reduce(Op.REDUCE_MAX, value)], new(result))
    total = reduce(Op.SUM, emit(Op.EXP, [shifted], new(result)))
    emit(Op.SUB, [shifted, emit(Op.LOG, [total], new(total))], result)


def _rewrite_gelu(builder: Builder, op: schema.OperatorT) -> None:
    """Its erf would be off by up to 5e-4."""
    (value,), (result,) = op.inputs, op.outputs
    is_tanh = op.builtinOptions and op.builtinOptions.approximate
    if is_tanh or builder.tensors[value].type != Type.FLOAT32:
        builder.add(op)
        return
    compute = functools.partial(builder.compute, result)
    number = functools.partial(builder.constant, dtype=np.float32)
    scaled = compute(Op.MUL, compute(Op.ABS, value), number(_ERFC_SLOPE / 2**0.5))
    ratio = compute(Op.DIV, number(1), compute(Op.ADD, scaled, number(1)))
    series = compute(Op.MUL, ratio, number(_ERFC_TERMS[0] / 2))
    for term in _ERFC_TERMS[1:]:
        series = compute(Op.MUL, compute(Op.ADD, series, number(term / 2)), ratio)
    bell = compute(Op.EXP, compute(Op.MUL, compute(Op.MUL, value, value), number(-0.5)))
    tail = compute(Op.MUL, series, bell)
    is_negative = compute(Op.LESS, value, number(0), element=Type.BOOL)
    share = compute(Op.SELECT, is_negative, tail, compute(Op.SUB, number(1), tail))
    builder.emit(Op.MUL, [value, share], result)


def _refuse_floor_mod(builder: Builder, op: schema.OperatorT) -> None:
    raise ValueError("the converter lowers FLOOR_MOD wrongly")


_REWRITES: dict[int, Callable[[Builder, schema.OperatorT], None]] = {
    Op.ABS: tflite_rounding.rewrite_abs,
    Op.AVERAGE_POOL_2D: _rewrite_pool,
    Op.CAST: _rewrite_cast,
    Op.FLOOR_MOD: _refuse_floor_mod,
    Op.GELU: _rewrite_gelu,
    Op.LOG_SOFTMAX: _rewrite_log_softmax,
    Op.MAX_POOL_2D: _rewrite_pool,
    Op.QUANTIZE: tflite_rounding.rewrite_quantize,
    Op.RESIZE_NEAREST_NEIGHBOR: _rewrite_nearest,
    Op.ROUND: _rewrite_round,
    Op.SUM: tflite_rounding.rewrite_sum,
}


def rewrite(model: schema.ModelT) -> None:
    """Raises ValueError with the reason if an op is refused."""
    for graph in model.subgraphs:
        ops, graph.operators = graph.operators or [], []
        builder = Builder(model, graph)
        for op in ops:
            try:
                _REWRITES.get(builder.get_code(op), Builder.add)(builder, op)
            except ValueError as error:
                layer = get_name(graph.tensors[op.outputs[0]])
                raise ValueError(f"in layer '{layer}': {error}") from error

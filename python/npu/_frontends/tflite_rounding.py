"""Rewrites the quantised TFLite ops that the TOSA converter would round in another way."""

import functools
import math

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from npu._frontends.tflite_builder import Builder, Op, Type, get_zero_points

_F32_BITS = 24
_INTEGER_BITS = {Type.INT8: 8, Type.UINT8: 8, Type.INT16: 16}


def _get_scale(builder: Builder, value: int) -> float:
    return float(builder.tensors[value].quantization.scale[0])


def _count_steps(builder: Builder, value: int) -> int:
    """Returns a quantised tensor less its zero point, as plain int32."""
    wide = builder.quantized(value, Type.INT32, _get_scale(builder, value))
    builder.emit(Op.QUANTIZE, [value], wide)
    return builder.compute(value, Op.CAST, wide, element=Type.INT32)


def _requantize(builder: Builder, steps: int, scale: float, result: int) -> None:
    wide = builder.emit(Op.CAST, [steps], builder.quantized(result, Type.INT32, scale))
    builder.emit(Op.QUANTIZE, [wide], result)


def add_average_pool(builder: Builder, op: schema.OperatorT) -> None:
    """A tie of uint8 would be rounded away from 128, and not up. In int16, none is negative."""
    options, (value,), (result,) = op.builtinOptions, op.inputs, op.outputs
    source, destination = builder.tensors[value], builder.tensors[result]
    is_odd = options.filterHeight * options.filterWidth % 2 == 1
    has_no_ties = is_odd and options.padding == schema.Padding.VALID
    if has_no_ties or source.type != Type.UINT8:
        builder.add(op)
        return
    if not (get_zero_points(source) and get_zero_points(destination)):
        raise ValueError("AVERAGE_POOL_2D of uint8 needs a scale and a zero point; quantise it")
    before, after = (builder.constant(get_zero_points(t)[0], "i4") for t in (source, destination))
    stored = builder.compute(
        value, Op.ADD, _count_steps(builder, value), before, element=Type.INT32
    )
    op.inputs = [builder.emit(Op.CAST, [stored], builder.quantized(value, Type.INT16, 1))]
    op.outputs = [builder.quantized(result, Type.INT16, 1)]
    builder.add(op)
    means = builder.compute(result, Op.CAST, *op.outputs, element=Type.INT32)
    steps = builder.compute(means, Op.SUB, means, after)
    _requantize(builder, steps, _get_scale(builder, result), result)


def rewrite_abs(builder: Builder, op: schema.OperatorT) -> None:
    """A quantised tensor would be taken for plain integers."""
    (value,), (result,) = op.inputs, op.outputs
    if not get_zero_points(builder.tensors[value]):
        builder.add(op)
        return
    steps = builder.compute(result, Op.ABS, _count_steps(builder, value), element=Type.INT32)
    _requantize(builder, steps, _get_scale(builder, value), result)


def rewrite_sum(builder: Builder, op: schema.OperatorT) -> None:
    """Each element would be rescaled and may overflow, where TFLite rescales their exact sum."""
    (value, axes), (result,) = op.inputs, op.outputs
    if not get_zero_points(builder.tensors[value]):
        builder.add(op)
        return
    total = builder.temporary(result, Type.INT32)
    builder.emit(Op.SUM, [_count_steps(builder, value), axes], total, op.builtinOptions)
    _requantize(builder, total, _get_scale(builder, value), result)


def _split(number: float, bits: int) -> list[float]:
    """Returns terms of at most `bits` significant bits, largest first, whose sum is `number`."""
    if not number:
        return []
    fraction, exponent = math.frexp(number)
    head = math.ldexp(math.trunc(fraction * 2**bits), exponent - bits)
    return [head, *_split(number - head, bits)]


def rewrite_quantize(builder: Builder, op: schema.OperatorT) -> None:
    """A float would be multiplied by 1 / scale, and a tie rounded to even.

    TFLite divides in f32, which TOSA cannot, and rounds away from zero. So the product only finds
    the nearest tie, and the exact remainder says on which side of it TFLite's quotient is.
    """
    (value,), (result,) = op.inputs, op.outputs
    source, destination = builder.tensors[value], builder.tensors[result]
    bits = _INTEGER_BITS.get(destination.type)
    if source.type != Type.FLOAT32 or len(get_zero_points(destination)) != 1 or not bits:
        builder.add(op)
        return
    compute = functools.partial(builder.compute, result, element=Type.FLOAT32)
    number = functools.partial(builder.constant, dtype=np.float32)
    scale = _get_scale(builder, result)
    if not 0 < scale < math.inf:
        raise ValueError(f"the scale of a quantisation must be positive, but is {scale}")
    below = compute(Op.FLOOR, compute(Op.MUL, value, number(1 / scale)))
    tie, remainder = compute(Op.ADD, below, number(0.5)), value
    for term in _split(scale, _F32_BITS - bits - 1):
        remainder = compute(Op.SUB, remainder, compute(Op.MUL, tie, number(term)))
    # A quotient becomes the tie from halfway to the next f32 towards zero.
    gap = compute(Op.SUB, compute(Op.MUL, tie, number(1 - 2**-_F32_BITS)), tie)
    limit = compute(Op.MUL, gap, number(scale / 2))
    is_below = compute(Op.LESS, remainder, limit, element=Type.BOOL)
    steps = compute(Op.SELECT, is_below, below, compute(Op.ADD, below, number(1)))
    op.inputs = [compute(Op.MUL, steps, number(scale))]
    builder.add(op)

"""Rewrites ONNX's quantised ops around a dequantisation in plain arithmetic.

torch-mlir would fuse a dequantisation with the ops after it, and in doing so round biases and
paddings to whole steps and lose the signs of scales and zero points. The compiler finds the integer
convolutions and products in the arithmetic by itself.
"""

import copy
from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
from numpy.typing import DTypeLike
from onnx import helper

from npu._frontends import onnx_windows
from npu._frontends.onnx_builder import GraphBuilder, get_attributes


def _align(builder: GraphBuilder, amounts: str, value: str, axis: int, block: int = 0) -> str:
    """Returns scales or zero points as floats that broadcast to `value`."""
    amounts = builder.cast(amounts, np.float32)
    known = builder.find_constant(amounts)
    if known is not None and np.unique(known).size == 1:
        return builder.constant(known.flat[0], np.float32)
    if block:
        places = builder.constant(np.arange(builder.get_shape(value)[axis]) // block)
        return builder.emit("Gather", amounts, places, axis=axis)
    if len(builder.get_shape(amounts)) != 1:
        return amounts
    rank = len(builder.get_shape(value))
    return builder.emit("Reshape", amounts, builder.constant([-1] + [1] * (~axis % rank)))


def _dequantize(builder: GraphBuilder, operands: Sequence[str], axis: int, block: int = 0) -> str:
    value, *amounts = filter(None, operands)
    scale, *zero_point = (_align(builder, each, value, axis, block) for each in amounts)
    real = builder.cast(value, np.float32)
    for shift in zero_point:
        if (known := builder.find_constant(shift)) is None or known.any():
            real = builder.emit("Sub", real, shift)
    return builder.emit("Mul", real, scale)


def _get_result_dtype(node: onnx.NodeProto, default: DTypeLike) -> np.dtype[Any]:
    element = get_attributes(node).get("output_dtype")
    return np.dtype(helper.tensor_dtype_to_np_dtype(element) if element else default)


def _get_place(node: onnx.NodeProto) -> tuple[int, int]:
    """Returns the axis of the scales, and the size of a block if they are for blocks."""
    attributes = get_attributes(node)
    return attributes.get("axis", 1), attributes.get("block_size", 0)


def _rewrite_dequantize(builder: GraphBuilder, node: onnx.NodeProto) -> None:
    real = _dequantize(builder, node.input, *_get_place(node))
    builder.cast(real, _get_result_dtype(node, builder.get_dtype(node.input[1])), node.output[0])


def _rewrite_quantize(builder: GraphBuilder, node: onnx.NodeProto) -> None:
    """torch-mlir takes only one scale for the whole tensor, and needs a zero point."""
    value, scale, zero_point = [*node.input, ""][:3]
    dtype = _get_result_dtype(node, builder.get_dtype(zero_point) if zero_point else np.uint8)
    if dtype not in (np.int8, np.uint8, np.int16):
        raise ValueError(f"torch-mlir cannot make a tensor of {dtype}")
    value, zero = builder.cast(value, np.float32), builder.constant(0, dtype)
    zero_point = zero_point or zero
    if builder.get_shape(scale):
        scales, shifts = (_align(builder, x, value, *_get_place(node)) for x in (scale, zero_point))
        steps = builder.emit("Round", builder.emit("Div", value, scales))
        value = builder.emit("Add", steps, shifts)
        scale, zero_point = builder.constant(1, np.float32), zero
    scale = builder.cast(scale, np.float32)
    builder.emit("QuantizeLinear", value, scale, zero_point, output=node.output[0])


def _requantize(builder: GraphBuilder, real: str, node: onnx.NodeProto) -> None:
    """Gives the result of a QLinearConv or a QLinearMatMul."""
    operands = [real, *node.input[6:8]]
    _rewrite_quantize(builder, helper.make_node("QuantizeLinear", operands, node.output))


def _rewrite_dynamic_quantize(builder: GraphBuilder, node: onnx.NodeProto) -> None:
    """An input of zeros would get a scale of zero."""
    (value,), (result, scale, zero_point) = node.input, node.output
    zero, one, steps = (builder.constant(number, np.float32) for number in (0, 1, 255))
    low = builder.emit("Min", builder.emit("ReduceMin", value, keepdims=0), zero)
    high = builder.emit("Max", builder.emit("ReduceMax", value, keepdims=0), zero)
    step = builder.emit("Div", builder.emit("Sub", high, low), steps)
    builder.emit("Where", builder.emit("Equal", step, zero), one, step, output=scale)
    offset = builder.emit("Round", builder.emit("Div", builder.emit("Neg", low), scale))
    builder.cast(offset, np.uint8, zero_point)
    scaled = builder.emit("Add", builder.emit("Round", builder.emit("Div", value, scale)), offset)
    builder.cast(builder.emit("Clip", scaled, zero, steps), np.uint8, result)


def _rewrite_quantized_conv(builder: GraphBuilder, node: onnx.NodeProto) -> None:
    conv = copy.copy(node)
    conv.op_type = "Conv"
    conv.input[:] = (_dequantize(builder, node.input[i : i + 3], axis=0) for i in (0, 3))
    conv.output[:] = [builder.new_name()]
    for bias in filter(None, node.input[8:]):
        scale = builder.emit("Mul", node.input[1], node.input[4])
        conv.input.append(builder.emit("Mul", builder.cast(bias, np.float32), scale))
    onnx_windows.REWRITES["Conv"](builder, conv)
    _requantize(builder, conv.output[0], node)


def _rewrite_quantized_matmul(builder: GraphBuilder, node: onnx.NodeProto) -> None:
    left = _dequantize(builder, node.input[:3], axis=-2)
    right = _dequantize(builder, node.input[3:6], axis=-1)
    _requantize(builder, builder.emit("MatMul", left, right), node)


def _rewrite_integer_matmul(builder: GraphBuilder, node: onnx.NodeProto) -> None:
    """An operand of uint8 would lose its sign without a zero point."""
    left, right, *zero_points = [*node.input, "", ""][:4]
    zero_points = [
        zero_point or builder.constant(0, builder.get_dtype(operand))
        for operand, zero_point in zip((left, right), zero_points, strict=True)
    ]
    builder.emit("MatMulInteger", left, right, *zero_points, output=node.output[0])


REWRITES = {
    "DequantizeLinear": _rewrite_dequantize,
    "DynamicQuantizeLinear": _rewrite_dynamic_quantize,
    "MatMulInteger": _rewrite_integer_matmul,
    "QLinearConv": _rewrite_quantized_conv,
    "QLinearMatMul": _rewrite_quantized_matmul,
    "QuantizeLinear": _rewrite_quantize,
}

"""Keeps from torch-mlir the ONNX nodes that it would lower wrongly.

Each is rewritten in ops that it lowers rightly, or else refused.
"""

import copy
from collections.abc import Callable

import numpy as np
import onnx
from numpy.typing import DTypeLike
from onnx import helper

from npu._frontends import onnx_windows
from npu._frontends.onnx_builder import GraphBuilder, get_attributes

# torch-mlir takes unsigned integers as signed ones in many of the other ops.
_SIGN_SAFE = frozenset(
    """
    Add BitShift BitwiseAnd BitwiseNot BitwiseOr BitwiseXor Cast CastLike Concat ConvInteger
    DepthToSpace DequantizeLinear Expand Flatten Gather Identity MatMulInteger Mul Pad QLinearConv
    QLinearMatMul QuantizeLinear Reshape Shape Size Slice SpaceToDepth Split Squeeze Sub Tile
    Transpose Unsqueeze
    """.split()  # noqa: SIM905
)
_WIDER: dict[str, type[np.generic]] = {"uint8": np.int32, "uint16": np.int32, "uint32": np.int64}


def _cast(builder: GraphBuilder, value: str, dtype: DTypeLike, output: str = "") -> str:
    element = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    return builder.emit("Cast", value, output=output, to=element)


def _widen(builder: GraphBuilder, node: onnx.NodeProto, wider: dict[str, type[np.generic]]) -> None:
    """Adds `node` on wider elements, and narrows its results again."""
    wide = copy.copy(node)
    types = builder.infer(node)
    for index, value in enumerate(node.input):
        if dtype := wider.get(builder.get_dtype(value).name):
            wide.input[index] = _cast(builder, value, dtype)
    wide.output[:] = [value and builder.new_name() for value in node.output]
    add_node(builder, wide)
    for result, value in zip(wide.output, node.output, strict=True):
        if value:
            builder.emit("Cast", result, output=value, to=types[value].tensor_type.elem_type)


def _rewrite_lrn(builder: GraphBuilder, node: onnx.NodeProto) -> None:
    """Its squares overflow in f16."""
    if builder.get_dtype(node.input[0]) == np.float16:
        _widen(builder, node, {"float16": np.float32})
    else:
        builder.add(node)


def _rewrite_dequantize(builder: GraphBuilder, node: onnx.NodeProto) -> None:
    """A zero point of uint8 loses its sign for a channel, or as padding. This shifts to int8.

    Scales for each channel are refused without zero points.
    """
    value, scale, *zero_point = filter(None, node.input)
    dtype, channels = builder.get_dtype(value), builder.get_shape(scale)
    if not zero_point and dtype.kind in "iu":
        zero_point = [builder.constant(np.zeros(channels), dtype)]

    def shift(operand: str) -> str:
        wide = _cast(builder, operand, np.int32)
        return _cast(builder, builder.emit("Sub", wide, builder.constant(128, np.int32)), np.int8)

    is_plain_weight = builder.is_initializer(value) and channels in ((), (1,))
    if dtype == np.uint8 and not is_plain_weight:
        value, zero_point = shift(value), [shift(*zero_point)]
    rewritten = copy.copy(node)
    rewritten.input[:] = value, scale, *zero_point
    builder.add(rewritten)


def _rewrite_pad(builder: GraphBuilder, node: onnx.NodeProto) -> None:
    """It would move before a dequantisation, and its value be cut to a whole step."""
    fill = builder.find_constant(node.input[2]) if any(node.input[2:3]) else np.zeros(())
    dtype = builder.get_dtype(node.input[0])
    if dtype.kind == "f" and (fill is None or fill.any()) and builder.has_op("DequantizeLinear"):
        node.input[0] = builder.emit("Max", node.input[0], builder.constant(-np.inf, dtype))
    builder.add(node)


def _rewrite_dynamic_quantize(builder: GraphBuilder, node: onnx.NodeProto) -> None:
    """An input of zeros would get a scale of zero."""
    (value,), (result, scale, zero_point) = node.input, node.output
    zero, one, steps = (builder.constant(number, np.float32) for number in (0, 1, 255))
    low = builder.emit("Min", builder.emit("ReduceMin", value, keepdims=0), zero)
    high = builder.emit("Max", builder.emit("ReduceMax", value, keepdims=0), zero)
    step = builder.emit("Div", builder.emit("Sub", high, low), steps)
    builder.emit("Where", builder.emit("Equal", step, zero), one, step, output=scale)
    offset = builder.emit("Round", builder.emit("Div", builder.emit("Neg", low), scale))
    _cast(builder, offset, np.uint8, zero_point)
    scaled = builder.emit("Add", builder.emit("Round", builder.emit("Div", value, scale)), offset)
    _cast(builder, builder.emit("Clip", scaled, zero, steps), np.uint8, result)


def _rewrite_lp_normalization(builder: GraphBuilder, node: onnx.NodeProto) -> None:
    """A vector of zeros would become NaN."""
    attributes, (value,) = get_attributes(node), node.input
    axes = builder.constant([attributes.get("axis", -1)])
    norm = builder.emit(f"ReduceL{attributes.get('p', 2)}", value, axes)
    zero, one = (builder.constant(number, builder.get_dtype(value)) for number in (0, 1))
    norm = builder.emit("Where", builder.emit("Equal", norm, zero), one, norm)
    builder.emit("Div", value, norm, output=node.output[0])


def _rewrite_quantized_conv(builder: GraphBuilder, node: onnx.NodeProto) -> None:
    """A bias is scaled wrongly if filters have scales of their own, and uneven padding crashes.

    The compiler makes an integer convolution of this form again.
    """
    conv = copy.copy(node)
    conv.op_type = "Conv"
    conv.input[:] = builder.new_name(), builder.new_name()
    conv.output[:] = [builder.new_name()]
    for real, operands in zip(conv.input, (node.input[:3], node.input[3:6]), strict=True):
        add_node(builder, helper.make_node("DequantizeLinear", operands, [real], node.name, axis=0))
    for bias in filter(None, node.input[8:]):
        scale = builder.emit("Mul", node.input[1], node.input[4])
        conv.input.append(builder.emit("Mul", _cast(builder, bias, np.float32), scale))
    add_node(builder, conv)
    builder.emit("QuantizeLinear", *conv.output, *node.input[6:8], output=node.output[0])


def _rewrite_quantized_matmul(builder: GraphBuilder, node: onnx.NodeProto) -> None:
    """Batches are lowered wrongly."""
    if all(len(builder.get_shape(node.input[index])) == 2 for index in (0, 3)):
        builder.add(node)
        return
    if any(builder.get_shape(node.input[index]) not in ((), (1,)) for index in (1, 4)):
        raise ValueError("torch-mlir cannot multiply batches with a scale for each row or column")
    operands = []
    for value, scale, zero_point in (node.input[:3], node.input[3:6]):
        reals = [_cast(builder, operand, np.float32) for operand in (value, zero_point, scale)]
        operands.append(builder.emit("Mul", builder.emit("Sub", *reals[:2]), reals[2]))
    product, scale = builder.emit("MatMul", *operands), _cast(builder, node.input[6], np.float32)
    builder.emit("QuantizeLinear", product, scale, node.input[7], output=node.output[0])


_REWRITES: dict[str, Callable[[GraphBuilder, onnx.NodeProto], None]] = {
    **onnx_windows.REWRITES,
    "DequantizeLinear": _rewrite_dequantize,
    "DynamicQuantizeLinear": _rewrite_dynamic_quantize,
    "LpNormalization": _rewrite_lp_normalization,
    "LRN": _rewrite_lrn,
    "Pad": _rewrite_pad,
    "QLinearConv": _rewrite_quantized_conv,
    "QLinearMatMul": _rewrite_quantized_matmul,
}


def _check_supported(node: onnx.NodeProto) -> None:
    if node.op_type in ("Det", "GridSample"):
        raise ValueError("torch-mlir lowers this op wrongly for some inputs")
    if node.op_type == "LSTM" and any(node.input[7:]):
        raise ValueError("torch-mlir would leave out its peepholes")


def _check_subgraphs(node: onnx.NodeProto) -> None:
    """The bodies of control flow reach torch-mlir as they are."""
    for inner in (inner for entry in node.attribute for inner in entry.g.node):
        if inner.op_type in _REWRITES.keys() - {"Pad"}:
            raise ValueError(f"{inner.op_type} is not supported inside control flow")
        _check_supported(inner)
        _check_subgraphs(inner)


def add_node(builder: GraphBuilder, node: onnx.NodeProto) -> None:
    """Adds `node`, or what takes its place. Raises ValueError with the reason if it is refused."""
    _check_supported(node)
    _check_subgraphs(node)
    unsigned = {dtype.name for dtype in map(builder.get_dtype, node.input) if dtype.kind == "u"}
    if node.domain:
        builder.add(node)
    elif not unsigned or node.op_type in _SIGN_SAFE:
        _REWRITES.get(node.op_type, GraphBuilder.add)(builder, node)
    elif "uint64" in unsigned:
        raise ValueError("torch-mlir would take uint64 as int64")
    else:
        # Pools and resizes take no wide integers.
        is_spatial = node.op_type in ("MaxPool", "Resize") and unsigned != {"uint32"}
        _widen(builder, node, dict.fromkeys(unsigned, np.float32) if is_spatial else _WIDER)

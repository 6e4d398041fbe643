"""Keeps from torch-mlir the ONNX nodes that it would lower wrongly.

Each is rewritten in ops that it lowers rightly, or else refused.
"""

import copy
from collections.abc import Callable

import numpy as np
import onnx

from npu._frontends import onnx_quantization, onnx_windows
from npu._frontends.onnx_builder import GraphBuilder, get_attributes

KNOWN_OPSET = 22
"""torch-mlir knows few of the ops and attributes that were added after this."""

# torch-mlir takes unsigned integers as signed ones in many of the other ops.
_SIGN_SAFE = frozenset(
    """
    Add BitShift BitwiseAnd BitwiseNot BitwiseOr BitwiseXor Cast CastLike Concat ConvInteger
    DepthToSpace DequantizeLinear Expand Flatten Gather Identity MatMulInteger Mul Pad QLinearConv
    QLinearMatMul QuantizeLinear Reshape Shape Size Slice SpaceToDepth Split Squeeze Sub Tile
    Transpose Unsqueeze
    """.split()  # noqa: SIM905
)
_RANDOM = ("Bernoulli", "Multinomial", "Random")
_WIDER: dict[str, type[np.generic]] = {"uint8": np.int32, "uint16": np.int32, "uint32": np.int64}


def _widen(builder: GraphBuilder, node: onnx.NodeProto, wider: dict[str, type[np.generic]]) -> None:
    """Adds `node` on wider elements, and narrows its results again."""
    wide = copy.copy(node)
    types = builder.infer(node)
    for index, value in enumerate(node.input):
        if dtype := wider.get(builder.get_dtype(value).name):
            wide.input[index] = builder.cast(value, dtype)
    wide.output[:] = [value and builder.new_name() for value in node.output]
    add_node(builder, wide)
    for result, value in zip(wide.output, node.output, strict=True):
        if value:
            builder.emit("Cast", result, output=value, to=types[value].tensor_type.elem_type)


def _widen_f16(builder: GraphBuilder, node: onnx.NodeProto) -> None:
    """torch-mlir would hold its squares or its count in f16, where they overflow."""
    if builder.get_dtype(node.input[0]) == np.float16:
        _widen(builder, node, {"float16": np.float32})
    else:
        builder.add(node)


def _rewrite_lp_normalization(builder: GraphBuilder, node: onnx.NodeProto) -> None:
    """A vector of zeros would become NaN."""
    attributes, (value,) = get_attributes(node), node.input
    axes = builder.constant([attributes.get("axis", -1)])
    norm = builder.emit(f"ReduceL{attributes.get('p', 2)}", value, axes)
    zero, one = (builder.constant(number, builder.get_dtype(value)) for number in (0, 1))
    norm = builder.emit("Where", builder.emit("Equal", norm, zero), one, norm)
    builder.emit("Div", value, norm, output=node.output[0])


def _rewrite_pad(builder: GraphBuilder, node: onnx.NodeProto) -> None:
    """torch-mlir never finishes with one that wraps, and fails on an amount that crops."""
    value, pads, fill, axes = [*node.input, "", ""][:4]
    amounts, mode = builder.find_constant(pads), get_attributes(node).get("mode", "constant")
    if mode != "wrap" and (amounts is None or (amounts >= 0).all()):
        builder.add(node)
        return
    shape = builder.get_shape(value)
    margins = np.zeros((2, len(shape)), int)
    margins[:, builder.get_constant(axes) if axes else ...] = builder.get_constant(pads).reshape(
        2, -1
    )
    crops, margins = np.maximum(-margins, 0), np.maximum(margins, 0)
    value = builder.emit("Slice", value, *map(builder.constant, (crops[0], shape - crops[1])))
    if mode != "wrap":
        operands = filter(None, [value, builder.constant(margins.ravel()), fill])
        builder.emit("Pad", *operands, output=node.output[0], mode=mode)
        return
    for axis, size in enumerate(builder.get_shape(value)):
        if margins[:, axis].any():
            places = builder.constant(np.pad(np.arange(size), margins[:, axis], "wrap"))
            value = builder.emit("Gather", value, places, axis=axis)
    builder.emit("Identity", value, output=node.output[0])


def _rewrite_slice(builder: GraphBuilder, node: onnx.NodeProto) -> None:
    """Where a step is negative, a start beyond the last element would not be moved back to it."""
    value, starts, ends, axes, steps = [*node.input, "", ""][:5]
    strides = builder.find_constant(steps)
    if strides is not None and (strides < 0).any():
        places = builder.get_constant(starts)
        sliced = builder.get_constant(axes) if axes else np.arange(len(places))
        last = np.array(builder.get_shape(value))[sliced] - 1
        places = np.where(strides < 0, np.clip(places, -1 - last, last), places)
        node.input[1] = builder.constant(places, builder.get_dtype(ends))
    builder.add(node)


def _rewrite_depth_to_space(builder: GraphBuilder, node: onnx.NodeProto) -> None:
    """The mode CRD, which is PyTorch's pixel shuffle, is lowered wrongly."""
    attributes, (value,) = get_attributes(node), node.input
    if attributes.get("mode") != "CRD":
        builder.add(node)
        return
    (batch, _, height, width), block = builder.get_shape(value), attributes["blocksize"]
    value = builder.emit(
        "Reshape", value, builder.constant([batch, -1, block, block, height, width])
    )
    value = builder.emit("Transpose", value, perm=[0, 1, 4, 2, 5, 3])
    shape = builder.constant([batch, -1, height * block, width * block])
    builder.emit("Reshape", value, shape, output=node.output[0])


def _rewrite_gemm(builder: GraphBuilder, node: onnx.NodeProto) -> None:
    """Without a third operand, `alpha` would be left out."""
    attributes = get_attributes(node)
    alpha = attributes.pop("alpha", 1)
    if alpha == 1 or any(node.input[2:]):
        builder.add(node)
        return
    product = builder.emit("Gemm", *node.input[:2], **attributes)
    factor = builder.constant(alpha, builder.get_dtype(product))
    builder.emit("Mul", product, factor, output=node.output[0])


def _rewrite_equal(builder: GraphBuilder, node: onnx.NodeProto) -> None:
    """A tensor would be equal to itself even where it is NaN."""
    if builder.get_dtype(node.input[0]).kind != "f":
        builder.add(node)
        return
    bounds = (builder.emit(op, *node.input) for op in ("LessOrEqual", "GreaterOrEqual"))
    builder.emit("And", *bounds, output=node.output[0])


def _rewrite_sign(builder: GraphBuilder, node: onnx.NodeProto) -> None:
    """NaN would become zero."""
    (value,) = node.input
    if builder.get_dtype(value).kind != "f":
        builder.add(node)
        return
    is_nan, sign = builder.emit("IsNaN", value), builder.emit("Sign", value)
    builder.emit("Where", is_nan, value, sign, output=node.output[0])


_REWRITES: dict[str, Callable[[GraphBuilder, onnx.NodeProto], None]] = {
    **onnx_quantization.REWRITES,
    **onnx_windows.REWRITES,
    "DepthToSpace": _rewrite_depth_to_space,
    "Equal": _rewrite_equal,
    "Gemm": _rewrite_gemm,
    "GlobalAveragePool": _widen_f16,
    "LpNormalization": _rewrite_lp_normalization,
    "LRN": _widen_f16,
    "Pad": _rewrite_pad,
    "ReduceMean": _widen_f16,
    "Sign": _rewrite_sign,
    "Slice": _rewrite_slice,
}


def _check_recurrence(builder: GraphBuilder, node: onnx.NodeProto) -> None:
    attributes = get_attributes(node)
    if any(node.input[7:]):
        raise ValueError("torch-mlir would leave out its peepholes")
    if "clip" in attributes:
        raise ValueError("torch-mlir would leave out its clip")
    if any(node.input[4:5]):
        lengths, shape = builder.find_constant(node.input[4]), builder.find_shape(node.input[0])
        if lengths is None or not shape or (lengths != shape[attributes.get("layout", 0)]).any():
            raise ValueError("torch-mlir would leave out its sequence_lens")


def _check_attributes(node: onnx.NodeProto) -> None:
    """An attribute that torch-mlir does not know would be ignored."""
    if node.domain or node.op_type in _REWRITES or not onnx.defs.has(node.op_type, KNOWN_OPSET):
        return
    known = onnx.defs.get_schema(node.op_type, KNOWN_OPSET).attributes
    latest = onnx.defs.get_schema(node.op_type).attributes
    for entry in node.attribute:
        if entry.name in latest.keys() - known.keys() and entry != latest[entry.name].default_value:
            raise ValueError(f"torch-mlir would leave out its {entry.name}")


def _check_supported(builder: GraphBuilder, node: onnx.NodeProto) -> None:
    op, attributes = node.op_type, get_attributes(node)
    _check_attributes(node)
    if op in ("Det", "GridSample"):
        raise ValueError("torch-mlir lowers this op wrongly for some inputs")
    if op in ("GRU", "LSTM", "RNN"):
        _check_recurrence(builder, node)
    if op == "SoftmaxCrossEntropyLoss" and any(node.input[2:]):
        raise ValueError("torch-mlir lowers this op wrongly with weights")
    if attributes.get("coordinate_transformation_mode") == "half_pixel_symmetric":
        raise ValueError("torch-mlir lowers half_pixel_symmetric wrongly")
    may_drop = op == "Dropout" and any(node.input[2:])
    if op.startswith(_RANDOM) or (may_drop and builder.find_constant(node.input[2]) != np.False_):
        raise ValueError("it is random; npu runs inference, so export the model for that")


def _check_subgraphs(builder: GraphBuilder, node: onnx.NodeProto) -> None:
    """The bodies of control flow reach torch-mlir as they are."""
    for inner in (inner for entry in node.attribute for inner in entry.g.node):
        if inner.op_type in _REWRITES and not _is_plain(inner):
            raise ValueError(f"this {inner.op_type} is not supported inside control flow")
        _check_supported(builder, inner)
        _check_subgraphs(builder, inner)


def _is_plain(node: onnx.NodeProto) -> bool:
    """Says whether a node needs no rewrite, as far as it shows without its operands."""
    attributes = get_attributes(node)
    match node.op_type:
        case "DepthToSpace" | "Pad":
            return attributes.get("mode") not in ("CRD", "wrap")
        case "Equal":
            return len(set(node.input)) == 2
        case "Gemm":
            return attributes.get("alpha", 1) == 1 or any(node.input[2:])
        case "GlobalAveragePool" | "ReduceMean":
            return True
        case "Slice":
            return not any(node.input[4:])
    return False


def add_node(builder: GraphBuilder, node: onnx.NodeProto) -> None:
    """Adds `node`, or what takes its place. Raises ValueError with the reason if it is refused."""
    _check_supported(builder, node)
    _check_subgraphs(builder, node)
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

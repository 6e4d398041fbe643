"""Rewrites ONNX's convolutions and pools in their plainest forms.

torch-mlir refuses some combinations of `auto_pad`, `ceil_mode`, `pads` and `dilations`, and lowers
others wrongly. Here each becomes explicit padding around an op that has none of them.
"""

import functools
import itertools
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx

from npu._arrays import Array
from npu._frontends.onnx_builder import GraphBuilder, get_attributes


@dataclass
class _Window:
    """Each field has an element for each spatial dimension."""

    sizes: Array
    kernel: Array
    strides: Array
    dilations: Array
    before: Array
    after: Array

    @property
    def span(self) -> Array:
        span: Array = (self.kernel - 1) * self.dilations + 1
        return span

    @property
    def attributes(self) -> dict[str, Any]:
        values = {"kernel_shape": self.kernel, "strides": self.strides}
        if (self.dilations != 1).any():
            values["dilations"] = self.dilations
        return {name: value.tolist() for name, value in values.items()}

    def split_padding(self, total: Array, auto_pad: str) -> None:
        self.before = total // 2 if auto_pad == "SAME_UPPER" else total - total // 2
        self.after = total - self.before


def _read_window(builder: GraphBuilder, node: onnx.NodeProto) -> _Window:
    attributes = get_attributes(node)
    sizes = builder.get_shape(node.input[0])[2:]
    rank = len(sizes)
    kernel = attributes.get("kernel_shape") or builder.get_shape(node.input[1])[2:]
    pads = attributes.get("pads", [0] * 2 * rank)
    strides, dilations = (attributes.get(name, [1] * rank) for name in ("strides", "dilations"))
    fields = (sizes, kernel, strides, dilations, pads[:rank], pads[rank:])
    if any(len(field) != rank for field in fields) or min(*kernel, *strides, *dilations) < 1:
        raise ValueError(f"its window is not one of {rank} positive sizes, strides and dilations")
    window = _Window(*map(np.array, fields))
    auto_pad = attributes.get("auto_pad", "NOTSET")
    if auto_pad.startswith("SAME"):
        last_start = (window.sizes - 1) // window.strides * window.strides
        window.split_padding(np.maximum(last_start + window.span - window.sizes, 0), auto_pad)
    return window


def _get_overhang(window: _Window, node: onnx.NodeProto) -> Array:
    """Returns how far past the padding `ceil_mode` takes the last window."""
    if not get_attributes(node).get("ceil_mode"):
        return np.zeros_like(window.sizes)
    slack = window.before + window.sizes + window.after - window.span
    last_start = -(-slack // window.strides) * window.strides
    # No window starts in the padding at the end.
    last_start -= window.strides * (last_start >= window.before + window.sizes)
    return np.asarray(np.maximum(last_start - slack, -window.after))


def _pad(builder: GraphBuilder, value: str, before: Array, after: Array, fill: float = 0) -> str:
    if not before.any() and not after.any():
        return value
    pads = builder.constant([0, 0, *before, 0, 0, *after])
    return builder.emit("Pad", value, pads, builder.constant(fill, builder.get_dtype(value)))


def _convolve_by_planes(builder: GraphBuilder, node: onnx.NodeProto, window: _Window) -> None:
    """torch-mlir fails on a depthwise convolution in three dimensions, so this sums some in two."""
    emit, constant = builder.emit, builder.constant
    value, weights, *bias = filter(None, node.input)
    batch, channels, _, *plane = builder.get_shape(value)
    depth = np.array([1, 0, 0])
    value = _pad(builder, value, window.before * depth, window.after * depth)
    value = emit("Transpose", value, perm=[0, 2, 1, 3, 4])
    length = builder.get_shape(value)[1] - window.span[0] + 1
    terms = []
    for tap in range(window.kernel[0]):
        first = tap * window.dilations[0]
        bounds = ([first], [first + length], [1], [window.strides[0]])
        planes = emit("Slice", value, *map(constant, bounds))
        taps = emit("Slice", weights, *map(constant, ([tap], [tap + 1], [2])))
        terms.append(
            emit(
                "Conv",
                emit("Reshape", planes, constant([-1, channels, *plane])),
                emit("Squeeze", taps, constant([2])),
                *([] if tap else bias),
                group=channels,
                pads=[*window.before[1:].tolist(), *window.after[1:].tolist()],
                **{name: amounts[1:] for name, amounts in window.attributes.items()},
            )
        )
    total = emit("Sum", *terms)
    total = emit("Reshape", total, constant([batch, -1, *builder.get_shape(total)[1:]]))
    emit("Transpose", total, output=node.output[0], perm=[0, 2, 1, 3, 4])


def _rewrite_conv(builder: GraphBuilder, node: onnx.NodeProto) -> None:
    window = _read_window(builder, node)
    groups = get_attributes(node).get("group", 1)
    if len(window.sizes) == 3 and builder.get_shape(node.input[1])[:2] == (groups, 1) != (1, 1):
        _convolve_by_planes(builder, node, window)
        return
    builder.emit(
        "Conv",
        *node.input,
        output=node.output[0],
        group=groups,
        pads=[*window.before.tolist(), *window.after.tolist()],
        **window.attributes,
    )


def _rewrite_conv_integer(builder: GraphBuilder, node: onnx.NodeProto) -> None:
    value, weights, zero_point, weight_zero_point = [*node.input, "", ""][:4]
    window, shape = _read_window(builder, node), builder.get_shape(weights)
    zero_point = zero_point or builder.constant(0, builder.get_dtype(value))
    if window.before.any() or window.after.any():
        pads = builder.constant([0, 0, *window.before, 0, 0, *window.after])
        value = builder.emit("Pad", value, pads, zero_point)
    convolve = functools.partial(
        builder.emit,
        "ConvInteger",
        value,
        group=get_attributes(node).get("group", 1),
        **window.attributes,
    )
    if not weight_zero_point or math.prod(builder.get_shape(weight_zero_point)) == 1:
        convolve(weights, zero_point, *filter(None, [weight_zero_point]), output=node.output[0])
        return

    # A zero point for each filter comes off afterwards, times the sum of the window.
    offsets = builder.cast(weight_zero_point, np.int32)
    offsets = builder.emit("Reshape", offsets, builder.constant([-1] + [1] * len(shape[2:])))
    sums = convolve(builder.constant(np.ones(shape), builder.get_dtype(weights)), zero_point)
    excess = builder.emit("Mul", sums, offsets)
    builder.emit("Sub", convolve(weights, zero_point), excess, output=node.output[0])


def _rewrite_deform_conv(builder: GraphBuilder, node: onnx.NodeProto) -> None:
    """Samples the input at each tap of each window, and then convolves the samples 1x1."""
    value, weights, offsets, bias, mask = [*node.input, "", ""][:5]
    attributes, window = get_attributes(node), _read_window(builder, node)
    if len(window.sizes) != 2:
        raise ValueError("only two spatial dimensions are supported")
    batch, channels, height, width = builder.get_shape(value)
    groups, taps = attributes.get("offset_group", 1), int(window.kernel.prod())
    extents = builder.get_shape(offsets)[2:]
    emit = builder.emit
    real = functools.partial(builder.constant, dtype=np.float32)
    if builder.get_dtype(value) != np.float32 or (height + 2) * (width + 2) > 2**24:
        raise ValueError("only float32 planes of up to 2^24 elements are supported")

    def reshape(tensor: str, *shape: int) -> str:
        return emit("Reshape", tensor, builder.constant(shape))

    # Along each axis, the two neighbours of a sample and their weights. A border of zeros
    # stands for all that is outside.
    neighbours = []
    grid = np.indices([*window.kernel, *extents])
    offsets = reshape(offsets, batch, groups, taps, 2, -1)
    for d, size in enumerate((height, width)):
        start = grid[d] * window.dilations[d] + grid[d + 2] * window.strides[d] - window.before[d]
        shift = emit("Slice", offsets, *(builder.constant([i]) for i in (d, d + 1, 3)))
        place = emit("Add", reshape(shift, batch, groups, 1, -1), real(start.ravel() + 1))
        low = emit("Floor", place)
        fraction = emit("Sub", place, low)
        pairs = ((low, emit("Sub", real(1), fraction)), (emit("Add", low, real(1)), fraction))
        neighbours.append([(emit("Clip", i, real(0), real(size + 1)), w) for i, w in pairs])

    border = np.ones(2, int)
    planes = reshape(_pad(builder, value, border, border), batch, groups, channels // groups, -1)
    shape = builder.constant([batch, groups, channels // groups, grid[0].size])
    terms = []
    for (row, row_weight), (column, column_weight) in itertools.product(*neighbours):
        index = emit("Add", emit("Mul", row, real(width + 2)), column)
        index = emit("Expand", builder.cast(index, np.int64), shape)
        corner = emit("GatherElements", planes, index, axis=3)
        terms.append(emit("Mul", corner, emit("Mul", row_weight, column_weight)))
    samples = emit("Sum", *terms)
    if mask:
        samples = emit("Mul", samples, reshape(mask, batch, groups, 1, -1))
    emit(
        "Conv",
        reshape(samples, batch, channels * taps, *extents),
        reshape(weights, 0, -1, 1, 1),
        *filter(None, [bias]),
        output=node.output[0],
        group=attributes.get("group", 1),
    )


def _spread(builder: GraphBuilder, value: str, strides: Array) -> str:
    """Puts `stride - 1` zeros after each element, along each spatial dimension."""
    batch, channels, *sizes = builder.get_shape(value)
    ones = np.ones_like(strides)
    split = np.stack([sizes, ones], 1).ravel()
    gaps = np.stack([ones, strides], 1).ravel() - 1
    value = builder.emit("Reshape", value, builder.constant([batch, channels, *split]))
    value = _pad(builder, value, 0 * gaps, gaps)
    return builder.emit("Reshape", value, builder.constant([batch, channels, *(strides * sizes)]))


def _rewrite_conv_transpose(builder: GraphBuilder, node: onnx.NodeProto) -> None:
    attributes = get_attributes(node)
    window = _read_window(builder, node)
    rank = len(window.sizes)
    extra = np.array(attributes.get("output_padding", [0] * rank))
    full = (window.sizes - 1) * window.strides + window.span + extra
    auto_pad = attributes.get("auto_pad", "NOTSET")
    if "output_shape" in attributes or auto_pad.startswith("SAME"):
        wanted = np.array(attributes.get("output_shape", window.sizes * window.strides))[-rank:]
        window.split_padding(np.maximum(full - wanted, 0), auto_pad)
        extra += np.maximum(wanted - full, 0)
        full = np.maximum(full, wanted)

    # torch-mlir fails on groups of one channel, and is wrong after a padding. So this is a plain
    # convolution of the input spread out with zeros, which the compiler skips again.
    value, weights, *bias = filter(None, node.input)
    groups, axes = attributes.get("group", 1), list(range(2, rank + 2))
    channels, results, *kernel = builder.get_shape(weights)
    emit, constant = builder.emit, builder.constant
    weights = emit("Reshape", weights, constant([groups, channels // groups, results, -1]))
    weights = emit("Transpose", weights, perm=[0, 2, 1, 3])
    weights = emit("Reshape", weights, constant([groups * results, -1, *kernel]))
    ends, backwards = constant(-1 - window.kernel), constant([-1] * rank)
    weights = emit("Slice", weights, backwards, ends, constant(axes), backwards)
    before = window.span - 1 - window.before
    after = window.span - window.after + extra - window.strides
    result = builder.new_name()
    conv = onnx.helper.make_node(
        "Conv",
        [_spread(builder, value, window.strides), weights, *bias],
        [result],
        group=groups,
        dilations=window.dilations.tolist(),
        pads=np.maximum([*before, *after], 0).tolist(),
    )
    _rewrite_conv(builder, conv)
    starts = np.maximum(-before, 0)
    bounds = (starts, starts + full - window.before - window.after, axes)
    emit("Slice", result, *map(constant, bounds), output=node.output[0])


def _rewrite_max_pool(builder: GraphBuilder, node: onnx.NodeProto) -> None:
    window = _read_window(builder, node)
    after = window.after + _get_overhang(window, node)
    dtype = builder.get_dtype(node.input[0])
    lowest = np.iinfo(dtype).min if dtype.kind in "iu" else -np.inf
    padded = _pad(builder, node.input[0], window.before, after, lowest)
    if not any(node.output[1:]):
        builder.emit("MaxPool", padded, output=node.output[0], **window.attributes)
        return

    # torch-mlir counts within one padded plane, and ONNX through the whole input.
    found = builder.new_name()
    builder.add(
        onnx.helper.make_node(
            "MaxPool", [padded], [node.output[0], found], node.name, **window.attributes
        )
    )
    shape = builder.get_shape(node.input[0])
    plane = math.prod(shape[2:])
    is_column_major = get_attributes(node).get("storage_order")
    positions = np.arange(plane).reshape(shape[2:], order="F" if is_column_major else "C")
    positions = np.pad(positions, np.stack([window.before, after], 1), "edge")
    starts = plane * np.arange(shape[0] * shape[1]).reshape(*shape[:2], *[1] * len(after))
    found = builder.emit("Gather", builder.constant(positions.ravel()), found)
    builder.emit("Add", found, builder.constant(starts), output=node.output[1])


def _average(builder: GraphBuilder, value: str, window: _Window, overhang: Array) -> str:
    """Returns the mean of each whole window, with zeros outside the input."""
    padded = _pad(builder, value, window.before, window.after + overhang)
    return builder.emit("AveragePool", padded, count_include_pad=1, **window.attributes)


def _rewrite_average_pool(builder: GraphBuilder, node: onnx.NodeProto) -> None:
    window = _read_window(builder, node)
    overhang = _get_overhang(window, node)
    result = _average(builder, node.input[0], window, overhang)
    low, high = window.before, window.before + window.sizes
    if get_attributes(node).get("count_include_pad"):
        if ((overhang > 0) & (window.dilations > 1)).any():
            raise ValueError(
                "ONNX's tests and ONNX Runtime disagree on the divisor of a dilated window that "
                "ceil_mode takes past the padding; set count_include_pad to 0"
            )
        low, high = 0 * low, high + window.after
    counts = []
    for d, size in enumerate(builder.get_shape(result)[2:]):
        taps = np.add.outer(
            np.arange(size) * window.strides[d], np.arange(window.kernel[d]) * window.dilations[d]
        )
        counts.append(((low[d] <= taps) & (taps < high[d])).sum(axis=1))
    factors = window.kernel.prod() / np.maximum(functools.reduce(np.multiply.outer, counts), 1)
    if (factors != 1).any():
        result = builder.emit("Mul", result, builder.constant(factors, builder.get_dtype(result)))
    builder.emit("Identity", result, output=node.output[0])


def _rewrite_lp_pool(builder: GraphBuilder, node: onnx.NodeProto) -> None:
    window = _read_window(builder, node)
    power = get_attributes(node).get("p", 2)
    scalar = functools.partial(builder.constant, dtype=builder.get_dtype(node.input[0]))
    powers = builder.emit("Pow", builder.emit("Abs", node.input[0]), scalar(power))
    means = _average(builder, powers, window, _get_overhang(window, node))
    sums = builder.emit("Mul", means, scalar(window.kernel.prod()))
    builder.emit("Pow", sums, scalar(1 / power), output=node.output[0])


REWRITES = {
    "AveragePool": _rewrite_average_pool,
    "Conv": _rewrite_conv,
    "ConvInteger": _rewrite_conv_integer,
    "ConvTranspose": _rewrite_conv_transpose,
    "DeformConv": _rewrite_deform_conv,
    "LpPool": _rewrite_lp_pool,
    "MaxPool": _rewrite_max_pool,
}

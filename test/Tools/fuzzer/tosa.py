"""Steps in TOSA that have windows, axes, tables or products."""

from functools import partial
from math import gcd, prod

import numpy as np

from . import tosa_spec
from .builder import Unfit
from .data import FLOATS, FORMATS
from .ir import join
from .products import draw_window
from .quantization import rescale

ELEMENTS = ("i8", "f32", "i8", "f32", "f16")


def arrays(**lists):
    return join(f"{name} = array<i64: {join(items)}>" for name, items in lists.items())


def zero_point(graph, element):
    return graph.tosa_constant([graph.draw_number(element) if element == "i8" else 0], element)


def draw_nan_mode(graph, element):
    """Return whether to ignore NaN, and the attribute that says so."""
    ignores = element in FLOATS and graph.choose.chance(0.5)
    return ignores, f"nan_mode = {'IGNORE' if ignores else 'PROPAGATE'}"


def take(graph, rank, elements):
    """Outside a network, this is often a small tensor with extremes."""
    return graph.take(rank, elements) if graph.layout else graph.take_edgy(elements, rank)


def pad(graph, value, amounts, number):
    low, high = amounts[::2], amounts[1::2]
    shape = list(map(sum, zip(low, value.shape, high, strict=True)))
    operands = [value, amounts, graph.tosa_constant([number], value.element)]
    return graph.tosa("pad", operands, shape, value.element, lambda x, y: x.pad(low, high, y[0]))


def maybe_pad(graph, image):
    """A padding may be folded into the op that reads it, if its filler is that op's own."""
    if not graph.choose.chance(0.2):
        return image
    amounts = [0, 0, *(graph.choose.small(0, 2) for _ in range(4)), 0, 0]
    if image.is_float:
        numbers = [0, 1] if graph.layout else [0, 0, -np.inf, -FORMATS[image.element].largest]
    else:
        numbers = [0, 0, -128, 1]
    return pad(graph, image, amounts, graph.choose.one_of(numbers))


def draw_windows(graph, image, is_pool=False):
    """Return the output's sizes, kernel, strides, dilations and padding, as TOSA allows them."""
    axes, padding = [], []
    for size in image.shape[1:3]:
        kernel, stride, dilation, low, high = draw_window(graph.choose, size)
        if is_pool:
            dilation, low = 1, min(low, kernel - 1)
            high = min(high, kernel - 1)
        room = low + size + high - (kernel - 1) * dilation - 1
        high, room = high + -room % stride, room + -room % stride
        if is_pool and high >= kernel:
            stride = 1
            high, room = kernel - 1, low + size - 1
        axes.append((room // stride + 1, kernel, stride, dilation))
        padding += [low, high]
    return *zip(*axes, strict=True), padding


def convolution(graph):
    choose, image = graph.choose, maybe_pad(graph, graph.take(4, ELEMENTS))
    name = choose.one_of(["conv2d", "conv2d", "depthwise_conv2d", "transpose_conv2d"])
    sizes, kernel, stride, dilation, padding = draw_windows(graph, image)
    attributes = arrays(stride=stride, dilation=dilation, pad=padding)
    windows = tosa_spec.Windows(sizes, kernel, stride, dilation, padding)
    meaning = windows.convolve_depthwise if name == "depthwise_conv2d" else windows.convolve
    element, channels = image.element, image.shape[3]
    if name == "depthwise_conv2d":
        shape = [*kernel, channels, choose.small(1, 3)]
        outputs = channels * shape[3]
    else:
        outputs = choose.between(1, 24)
        shape = [outputs, *kernel, channels]
    if name == "transpose_conv2d":
        padding = [choose.between(0, 2) - choose.small(0, k - 1) for k in kernel for _ in range(2)]
        sizes = [
            (image.shape[1 + i] - 1) * stride[i] + kernel[i] + sum(padding[2 * i : 2 * i + 2])
            for i in range(2)
        ]
        attributes = arrays(stride=stride, out_pad=padding)
        meaning = partial(tosa_spec.convolve_transposed, sizes, stride, padding)
    graph.limit_products(image.shape[0] * prod(sizes) * prod(shape))
    sums = "i32" if element == "i8" else element
    weights = graph.draw_data(shape, element, outputs / prod(shape))
    operands = [
        image,
        graph.tosa_constant(weights, element),
        graph.tosa_constant(graph.draw_data([outputs], sums), sums),
        zero_point(graph, element),
        zero_point(graph, element),
    ]
    attributes += f", acc_type = {'i32' if element == 'i8' else 'f32'}"
    result = graph.tosa(
        name, operands, [image.shape[0], *sizes, outputs], sums, meaning, attributes
    )
    return [rescale(graph, result) if element == "i8" else result]


def pool(graph):
    image = maybe_pad(graph, take(graph, 4, ELEMENTS))
    sizes, kernel, stride, dilation, padding = draw_windows(graph, image, is_pool=True)
    windows = tosa_spec.Windows(sizes, kernel, stride, dilation, padding)
    shape, element = [image.shape[0], *sizes, image.shape[3]], image.element
    graph.limit_products(prod(shape) * prod(kernel))
    attributes = arrays(kernel=kernel, stride=stride, pad=padding)
    if not graph.choose.chance(0.5):
        ignores, mode = draw_nan_mode(graph, element)
        meaning = partial(windows.take_maxima, ignores)
        return [graph.tosa("max_pool2d", [image], shape, element, meaning, f"{attributes}, {mode}")]
    attributes += f", acc_type = {'i32' if element == 'i8' else 'f32'}"
    operands = [image, zero_point(graph, element), zero_point(graph, element)]
    return [graph.tosa("avg_pool2d", operands, shape, element, windows.average, attributes)]


def resize(graph):
    """Resize with the corners aligned, with the centres of the pixels, or with the first pixels."""
    image = take(graph, 4, ("i8", "f32", "i8", "f32", "i16"))
    shape, scale, offsets, borders = list(image.shape), [], [], []
    style = graph.choose.one_of(["corners", "centres", "first"])
    for dim in (1, 2):
        size = image.shape[dim]
        if size >= 200:
            raise Unfit
        shape[dim] = graph.choose.between(size // 2 + 1, 3 * size)
        aligns_corners = style == "corners" and size > 1
        new, old = shape[dim] - aligns_corners, size - aligns_corners
        new, old = new // gcd(new, old), old // gcd(new, old)
        scale += [2 * new, 2 * old]
        offsets.append(old - new if style == "centres" else 0)
        borders.append(2 * old * (shape[dim] - 1) - 2 * new * (size - 1) + offsets[-1])
    mode, element = graph.choose.one_of(["NEAREST_NEIGHBOR", "BILINEAR"]), image.element
    if mode == "BILINEAR":
        element = {"i8": "i32", "i16": "i48"}.get(element, element)
    meaning = partial(tosa_spec.resize, mode, shape, element, scale, offsets)
    operands = [image, scale, offsets, borders]
    return [graph.tosa("resize", operands, shape, element, meaning, f"mode = {mode}")]


def table(graph):
    value = take(graph, graph.choose.between(1, 4), ("i8", "i8", "i16"))
    if value.element == "i8":
        entries, element = graph.draw_data([256], "i8"), "i8"
    else:
        # The difference of two neighbours must fit in 16 bits.
        entries, element = graph.draw_data([513], "i16") // 2, "i32"
    operands = [value, graph.tosa_constant(entries, value.element)]
    return [graph.tosa("table", operands, value.shape, element, tosa_spec.look_up)]


def reverse(graph, value, axis):
    def meaning(data):
        return data.move(partial(np.flip, axis=axis))

    return graph.tosa(
        "reverse", [value], value.shape, value.element, meaning, f"axis = {axis} : i32"
    )


def along_axis(graph):
    names = ["reverse", "tile", "reduce_sum", *["reduce_max", "reduce_min", "argmax"] * 2]
    name = graph.choose.one_of(names)
    elements = ("i32", "f32", "f16") if name == "reduce_sum" else ("i8", "i32", "f32", "f32", "f16")
    value = take(graph, graph.choose.between(1, 4), elements)
    axis, shape, element = graph.choose.between(0, value.rank - 1), list(value.shape), value.element
    if name == "reverse":
        return [reverse(graph, value, axis)]
    if name == "tile":
        multiples = [graph.choose.small(1, 3) + (dim == axis) for dim in range(value.rank)]
        shape = [size * times for size, times in zip(shape, multiples, strict=True)]
        tile = partial(np.tile, reps=multiples)
        return [graph.tosa(name, [value, multiples], shape, element, lambda x: x.move(tile))]
    shape[axis : axis + 1] = [] if name == "argmax" else [1]
    ignores, mode = draw_nan_mode(graph, element)
    attributes = f"axis = {axis} : i32" + f", {mode}" * (name != "reduce_sum")
    if name == "argmax":
        meaning, element = partial(tosa_spec.argmax, axis, ignores), "i32"
    else:
        meaning = partial(tosa_spec.reduce_axis, name[-3:], axis, ignores)
    return [graph.tosa(name, [value], shape, element, meaning, attributes)]


def matmul(graph):
    lhs = graph.take(3, ELEMENTS)
    batch, rows, terms = lhs.shape
    columns, element = graph.choose.between(1, 30), lhs.element
    rhs = graph.operand([batch, terms, columns], element, 1 / terms)
    operands = [lhs, rhs, zero_point(graph, element), zero_point(graph, element)]
    sums = "i32" if element == "i8" else "f32"
    result = graph.tosa("matmul", operands, [batch, rows, columns], sums, tosa_spec.matmul)
    return [rescale(graph, result) if element == "i8" else result]


def gather(graph):
    table = take(graph, 3, ("i8", "i32", "f32"))
    batch, rows, width = table.shape
    data = graph.operand([batch, graph.choose.between(1, 20)], "i32")
    indices = graph.pointwise(
        data, "i32", lambda x: graph.apply("arith.remui", x, graph.scalar(rows, "i32"))
    )
    if graph.choose.chance(0.3):
        indices = graph.tosa_constant(graph.draw_data(data.shape, "i32") % rows, "i32")
    shape = [*data.shape, width]
    return [graph.tosa("gather", [table, indices], shape, table.element, tosa_spec.gather)]


def unsigned_image(graph):
    """An argument of `ui8`, made signed as the first layer of a TFLite model does."""
    image = graph.argument(graph.draw_shape(4), "ui8")
    operands = [
        image,
        graph.tosa_constant([2**30], "i32"),
        graph.tosa_constant([30], "i8"),
        graph.tosa_constant([graph.choose.one_of([128, 0, 3])], "ui8"),
        zero_point(graph, "i8"),
    ]
    attributes = (
        "input_unsigned = true, output_unsigned = false, scale32 = true, per_channel = false, "
        "rounding_mode = SINGLE_ROUND"
    )
    return [graph.tosa("rescale", operands, image.shape, "i8", tosa_spec.rescale, attributes)]

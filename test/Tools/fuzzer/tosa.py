"""Steps in TOSA, as TFLite's converter writes them."""

from math import gcd, prod

from .builder import Unfit, join
from .products import draw_window
from .quantization import rescale

ELEMENTS = ("i8", "f32", "i8", "f32", "f16")


def arrays(**lists):
    return join(f"{name} = array<i64: {join(items)}>" for name, items in lists.items())


def zero_point(graph, element):
    return graph.tosa_constant([graph.draw_number(element) if element == "i8" else 0], element)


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
    choose, image = graph.choose, graph.take(4, ELEMENTS)
    name = choose.one_of(["conv2d", "conv2d", "depthwise_conv2d", "transpose_conv2d"])
    sizes, kernel, stride, dilation, padding = draw_windows(graph, image)
    attributes = arrays(stride=stride, dilation=dilation, pad=padding)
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
    graph.limit_products(image.shape[0] * prod(sizes) * prod(shape))
    sums = "i32" if element == "i8" else element
    weights = graph.draw_data(shape, element, (prod(shape) / outputs) ** -0.5)
    operands = [
        image,
        graph.tosa_constant(weights, element),
        graph.tosa_constant(graph.draw_data([outputs], sums), sums),
        zero_point(graph, element),
        zero_point(graph, element),
    ]
    attributes += f", acc_type = {'i32' if element == 'i8' else 'f32'}"
    result = graph.tosa(name, operands, [image.shape[0], *sizes, outputs], sums, attributes)
    return [rescale(graph, result) if element == "i8" else result]


def pool(graph):
    image = graph.take(4, ELEMENTS)
    sizes, kernel, stride, _, padding = draw_windows(graph, image, is_pool=True)
    shape, element = [image.shape[0], *sizes, image.shape[3]], image.element
    attributes = arrays(kernel=kernel, stride=stride, pad=padding)
    if not graph.choose.chance(0.5):
        return [graph.tosa("max_pool2d", [image], shape, element, attributes)]
    attributes += f", acc_type = {'i32' if element == 'i8' else 'f32'}"
    operands = [image, zero_point(graph, element), zero_point(graph, element)]
    return [graph.tosa("avg_pool2d", operands, shape, element, attributes)]


def resize(graph):
    """Resize with the corners aligned, or with the centres of the pixels."""
    image = graph.take(4, ("i8", "f32"))
    shape, scale, offsets, borders = list(image.shape), [], [], []
    aligns_corners = not graph.choose.chance(0.5)
    for dim in (1, 2):
        size = image.shape[dim]
        if not 1 < size < 200:
            raise Unfit
        shape[dim] = graph.choose.between(size // 2 + 1, 3 * size)
        new, old = shape[dim] - aligns_corners, size - aligns_corners
        new, old = new // gcd(new, old), old // gcd(new, old)
        scale += [2 * new, 2 * old]
        offsets.append(0 if aligns_corners else old - new)
        borders.append(2 * old * (shape[dim] - 1) - 2 * new * (size - 1) + offsets[-1])
    mode = graph.choose.one_of(["NEAREST_NEIGHBOR", "BILINEAR"])
    element = "i32" if mode == "BILINEAR" and image.element == "i8" else image.element
    operands = [image, scale, offsets, borders]
    return [graph.tosa("resize", operands, shape, element, f"mode = {mode}")]


def table(graph):
    value = graph.take(graph.choose.between(1, 4), ("i8",))
    entries = graph.tosa_constant(graph.draw_data([256], "i8"), "i8")
    return [graph.tosa("table", [value, entries], value.shape, "i8")]


def along_axis(graph):
    value = graph.take(graph.choose.between(1, 4), ("i8", "i32"))
    axis, shape = graph.choose.between(0, value.rank - 1), list(value.shape)
    name = graph.choose.one_of(["reverse", "reduce_max", "argmax", "tile"])
    if name == "tile":
        multiples = [2 if dim == axis else 1 for dim in range(value.rank)]
        shape[axis] *= 2
        return [graph.tosa(name, [value, multiples], shape, value.element)]
    shape[axis : axis + 1] = {"reverse": [shape[axis]], "reduce_max": [1], "argmax": []}[name]
    element = "i32" if name == "argmax" else value.element
    return [graph.tosa(name, [value], shape, element, f"axis = {axis} : i32")]


def matmul(graph):
    lhs = graph.take(3, ELEMENTS)
    batch, rows, terms = lhs.shape
    columns, element = graph.choose.between(1, 30), lhs.element
    rhs = graph.operand([batch, terms, columns], element, terms**-0.5)
    operands = [lhs, rhs, zero_point(graph, element), zero_point(graph, element)]
    sums = "i32" if element == "i8" else "f32"
    result = graph.tosa("matmul", operands, [batch, rows, columns], sums)
    return [rescale(graph, result) if element == "i8" else result]


def broadcasting(graph):
    """A binary op whose second operand has size 1 along some dimensions."""
    lhs = graph.take(graph.choose.between(1, 4), ("i32", "f32"))
    rhs = graph.operand([1 if graph.choose.chance(0.5) else n for n in lhs.shape], lhs.element)
    name = graph.choose.one_of(["add", "sub", "maximum", "minimum", "mul"])
    operands = graph.choose.permutation([lhs, rhs])
    if name == "mul":
        shift = 0 if lhs.is_float else graph.choose.one_of([0, 31, 40])
        operands.append(graph.tosa_constant([shift], "i8"))
    return [graph.tosa(name, operands, lhs.shape, lhs.element)]


def gather(graph):
    table = graph.take(3, ("i8", "i32", "f32"))
    batch, rows, width = table.shape
    data = graph.operand([batch, graph.choose.between(1, 20)], "i32")
    indices = graph.pointwise(
        data, "i32", lambda x: graph.apply("arith.remui", x, graph.scalar(rows, "i32"))
    )
    return [graph.tosa("gather", [table, indices], [*data.shape, width], table.element)]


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
    return [graph.tosa("rescale", operands, image.shape, "i8", attributes)]

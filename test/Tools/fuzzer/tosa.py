"""Steps in TOSA, as TFLite's converter writes them."""

from math import gcd, prod

from .builder import Unfit, join
from .products import MOST_PRODUCTS, draw_window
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
    if image.shape[0] * prod(sizes) * prod(shape) > MOST_PRODUCTS:
        raise Unfit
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
    """Resize with the corners aligned."""
    image = graph.take(4, ("i8", "f32"))
    shape, scale = list(image.shape), []
    for dim in (1, 2):
        size = image.shape[dim]
        if not 1 < size < 200:
            raise Unfit
        shape[dim] = graph.choose.between(size // 2 + 1, 3 * size)
        common = gcd(shape[dim] - 1, size - 1)
        scale += [(shape[dim] - 1) // common, (size - 1) // common]
    mode = graph.choose.one_of(["NEAREST_NEIGHBOR", "BILINEAR"])
    element = "i32" if mode == "BILINEAR" and image.element == "i8" else image.element
    return [graph.tosa("resize", [image, scale, [0, 0], [0, 0]], shape, element, f"mode = {mode}")]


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

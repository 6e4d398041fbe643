"""Steps of several layers, in the shapes that networks have and that the planner fuses."""

from math import prod

from .reductions import Convolution, Nest, Pool

ELEMENTS = ("i8", "f32", "i8", "i8", "f16")


def get_size(graph, image, letter):
    return image.shape[graph.layout.index(letter)]


def resized(graph, image, **sizes):
    return [sizes.get(letter, size) for letter, size in zip(graph.layout, image.shape, strict=True)]


def activate(graph, sums, element, terms):
    """Narrow the sums of so many products so that their values stay varied, and clamp them."""

    def body(x):
        if x.is_float:
            x = graph.apply("arith.maximumf", x, graph.scalar(-0.5, x.element))
            return graph.cast(graph.apply("arith.minimumf", x, graph.scalar(2, x.element)), element)
        # Truncation lets a change of any bit above the shift show.
        return graph.cast(graph.apply("arith.shrsi", x, graph.scalar(terms % 5, "i32")), element)

    return graph.pointwise(sums, element, body)


def convolve(graph, image, kernel, filters=None, stride=1):
    """A padded convolution with a bias and an activation. Without `filters`, it is depthwise."""
    dilation = graph.choose.small(1, 2)
    channels, span = get_size(graph, image, "c"), (kernel - 1) * dilation
    low, high = ([n * (axis in "hw") for axis in graph.layout] for n in (span // 2, -(-span // 2)))
    sizes = {axis: -(-get_size(graph, image, axis) // stride) for axis in "hw"}
    shape = resized(graph, image, c=filters or channels, **sizes)
    terms = kernel * kernel * (channels if filters else 1)
    graph.limit_products(prod(shape) * terms)

    if graph.layout == "nhwc":
        name, letters = ("conv", "fhwc") if filters else ("depthwise_conv", "hwc")
    else:
        name, letters = ("conv", "fchw") if filters else ("depthwise_conv", "chw")
    weights = [{"f": filters, "c": channels}.get(letter, kernel) for letter in letters]
    weights = graph.constant(graph.draw_data(weights, image.element, 1 / terms), image.element)
    element = "f32" if image.is_float else "i32"
    bias = graph.constant(graph.draw_data([filters or channels], element), element)
    output = graph.layout.replace("c", "f") if filters else graph.layout
    taps = letters.replace("h", "H").replace("w", "W")
    nest = Nest(zip(output + taps, [*shape, *weights.shape], strict=True))
    indices = [
        f"{axis} * {stride} + {axis.upper()} * {dilation}" if axis in "hw" else axis
        for axis in graph.layout
    ]
    sums = graph.named(
        f"{name}_2d_{graph.layout}_{letters}",
        [graph.pad(image, low, high, 0), weights],
        graph.broadcast(bias, shape, [graph.layout.index("c")]),
        Convolution(nest, indices, taps, output),
        f"{{strides = dense<{stride}> : tensor<2xi64>, "
        f"dilations = dense<{dilation}> : tensor<2xi64>}} ",
    )
    return activate(graph, sums, image.element, terms)


def add(graph, lhs, rhs):
    return graph.apply("arith.addf" if lhs.is_float else "arith.addi", lhs, rhs)


def concat(graph, parts):
    return graph.concat(parts, graph.layout.index("c"))


def draw_kernel(graph):
    return graph.choose.one_of([3, 1, 3, 5, 2])


def draw_filters(graph):
    return graph.choose.one_of([8, 3, 16, 5, 24, 1, 33])


def draw_layer(graph, image, stride=1):
    filters = draw_filters(graph) if graph.choose.chance(0.6) else None
    return convolve(graph, image, draw_kernel(graph), filters, stride)


def plain(graph):
    return [draw_layer(graph, graph.take(4, ELEMENTS), graph.choose.small(1, 3))]


def residual(graph):
    """Some layers, and their sum with the input or with a projection of it."""
    value = image = graph.take(4, ELEMENTS)
    for _ in range(graph.choose.between(0, 2)):
        value = draw_layer(graph, value)
    if not graph.choose.chance(0.3):
        value = convolve(graph, value, draw_kernel(graph), get_size(graph, image, "c"))
        return [add(graph, *graph.choose.permutation([value, image]))]
    filters, stride = draw_filters(graph), graph.choose.between(1, 2)
    paths = [(value, draw_kernel(graph)), (image, 1)]
    sums = [convolve(graph, *path, filters, stride) for path in graph.choose.permutation(paths)]
    return [add(graph, *sums)]


def excitation(graph):
    """Scale each channel by a function of the largest elements of all."""
    image = graph.take(4, ELEMENTS)
    window = graph.empty([get_size(graph, image, axis) for axis in "hw"], image.element)
    peaks = graph.fill(0, resized(graph, image, h=1, w=1), image.element)
    nest = Nest(zip(graph.layout + "HW", peaks.shape + window.shape, strict=True))
    indices = [axis + f" + {axis.upper()}" * (axis in "hw") for axis in graph.layout]
    meaning = Pool(nest, indices, "max", graph.layout)
    peaks = graph.named(f"pooling_{graph.layout}_max", [image, window], peaks, meaning)
    gates = convolve(graph, peaks, 1, get_size(graph, image, "c"))
    dims = [graph.layout.index(letter) for letter in "nc"]
    inputs = [(image, range(4)), (graph.reshape(gates, [image.shape[d] for d in dims]), dims)]
    name = "arith.mulf" if image.is_float else "arith.xori"
    return [graph.map(image.shape, image.element, inputs, lambda *xs: graph.apply(name, *xs))]


def branches(graph):
    """Concatenate layers that read the input or each other, and perhaps the input too."""
    parts = [graph.take(4, ELEMENTS)]
    for _ in range(graph.choose.between(2, 3)):
        parts.append(draw_layer(graph, graph.choose.one_of(parts)))
    return [concat(graph, graph.choose.permutation(parts[graph.choose.chance(0.6) :]))]


def hourglass(graph):
    """Halve an image, work on it, repeat its pixels, and join it with the input."""
    image = graph.take(4, ELEMENTS)
    small = draw_layer(graph, draw_layer(graph, image, stride=2))

    def body():
        indices = [graph.index(loop) for loop in range(4)]
        for dim in map(graph.layout.index, "hw"):
            indices[dim] = graph.apply("arith.divui", indices[dim], graph.scalar(2, "index"))
        return graph.extract(small, indices)

    large = graph.map(resized(graph, image, c=get_size(graph, small, "c")), image.element, [], body)
    return [concat(graph, graph.choose.permutation([large, image]))]


def shuffle(graph):
    """Work on half of the channels, and interleave them with the others."""
    half, dim = graph.choose.between(1, 12), graph.layout.index("c")
    image = convolve(graph, graph.take(4, ELEMENTS), 1, 2 * half)
    shape = resized(graph, image, c=half)
    kept, value = (
        graph.extract_slice(image, [first * (axis == "c") for axis in graph.layout], shape, [1] * 4)
        for first in (0, half)
    )
    value = concat(graph, [kept, convolve(graph, value, draw_kernel(graph))])
    value = graph.reshape(value, [*shape[:dim], 2, *shape[dim:]])
    value = graph.transpose(value, [*range(dim), dim + 1, dim, *range(dim + 2, 5)])
    return [graph.reshape(value, image.shape)]

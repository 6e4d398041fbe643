"""Steps for the matrix engine: convolutions, pools and contractions, in linalg."""

import re
from functools import partial
from math import prod

from .data import FLOATS, Data
from .movement import draw_box
from .quantization import dequantize, quantize, rescale
from .reductions import Contraction, Convolution, Nest, Pool

SPATIAL = "dhw"

COMMON_CONVOLUTIONS = (
    "conv_2d_nhwc_hwcf",
    "conv_2d_nhwc_fhwc",
    "conv_2d_nchw_fchw",
    "depthwise_conv_2d_nhwc_hwc",
    "depthwise_conv_2d_nchw_chw",
)
CONVOLUTIONS = (
    *COMMON_CONVOLUTIONS,
    "depthwise_conv_2d_nhwc_hwcm",
    *(f"conv_2d_{form}" for form in ("ngchw_gfchw", "nhwgc_gfhwc", "ngchw_fgchw")),
    *(f"conv_1d_{form}" for form in ("nwc_wcf", "ncw_fcw")),
    *(f"depthwise_conv_1d_{form}" for form in ("nwc_wc", "ncw_cw", "nwc_wcm")),
    *(f"conv_3d_{form}" for form in ("ndhwc_dhwcf", "ncdhw_fcdhw")),
    *(f"depthwise_conv_3d_{form}" for form in ("ndhwc_dhwc", "ncdhw_cdhw", "ndhwc_dhwcm")),
)
# These have a form with zero points, whose name ends in `_q`.
QUANTIZED = re.compile(r".*(nhwc_.*|_nchw_fchw|_gfchw|_gfhwc|_dhwcf)")
COMMON_POOLS = ("nhwc_max", "nhwc_sum", "nhwc_min", "nchw_max", "nchw_sum")
POOLS = (
    *COMMON_POOLS,
    *("nwc_max", "nwc_sum", "nwc_min", "ncw_max", "ncw_sum"),
    *("ndhwc_max", "ndhwc_sum", "ndhwc_min", "nhwc_max_unsigned", "nhwc_min_unsigned"),
)
CONTRACTIONS = {
    "matmul": ("mk", "kn", "mn"),
    "batch_matmul": ("bmk", "bkn", "bmn"),
    "matvec": ("mk", "k", "m"),
    "vecmat": ("k", "kn", "n"),
    "batch_matvec": ("bmk", "bk", "bm"),
    "dot": ("k", "k", ""),
    "batch_reduce_matmul": ("bmk", "bkn", "mn"),
    "mmt4d": ("mkil", "nkjl", "mnij"),
    "attention": ("bgmk", "bgnk", "bgmn"),
    "outer_product": ("mi", "nj", "minj"),
    "sum_of_one_side": ("mkl", "kn", "mn"),
}
GENERIC = ("attention", "outer_product", "sum_of_one_side")
# The types in which each type's products may be summed.
SUMS = {
    "i8": ("i32", "i32", "i32", "i16", "i8", "i64"),
    "i16": ("i32", "i64", "i16"),
    "i32": ("i32", "i64"),
    "f16": ("f32", "f16"),
    "bf16": ("f32", "bf16"),
}


def draw_name(graph, names):
    return graph.choose.one_of([name for name in names if (graph.layout or "") in name])


def draw_window(choose, size):
    """Return a kernel size, stride, dilation, and the padding before and after, that fit `size`."""
    kernel = choose.one_of([1, 3, 3, 2, 3, 1, 4, 5, 7])
    stride = choose.between(2, 4) if choose.chance(0.2) else 1
    dilation = choose.small(1, 3)
    span = (kernel - 1) * dilation + 1
    style = choose.one_of(["valid", "same", "same", "any"])
    low = high = 0
    if style == "same":
        low, high = (span - 1) // 2, span // 2
    elif style == "any":
        low, high = choose.between(0, span), choose.between(0, span)
    return kernel, stride, dilation, low, max(high, span - size - low)


class Windows:
    """Pads `image`, whose dimensions are the letters of `layout`, and slides a kernel over it.

    `flips` runs the kernel backwards. `sizes` has the extent of each loop, those of the kernel
    under capitals.
    """

    def __init__(self, graph, image, layout, filler, flips=False):
        self.sizes = dict(zip(layout, image.shape, strict=True))
        self.indices = list(layout)
        steps, low, high = {}, [0] * image.rank, [0] * image.rank
        for dim, axis in enumerate(layout):
            if axis in SPATIAL:
                size = image.shape[dim]
                kernel, stride, dilation, low[dim], high[dim] = draw_window(graph.choose, size)
                room = low[dim] + size + high[dim] - (kernel - 1) * dilation - 1
                self.sizes |= {axis: room // stride + 1, axis.upper(): kernel}
                tap = f"({kernel - 1} - {axis.upper()})" if flips else axis.upper()
                self.indices[dim] = f"{axis} * {stride} + {tap} * {dilation}"
                steps[axis] = stride, dilation
        self.image = graph.pad(image, low, high, filler)
        strides, dilations = (
            f"dense<{list(values)}> : tensor<{len(values)}xi64>"
            for values in zip(*steps.values(), strict=True)
        )
        self.attributes = f"{{strides = {strides}, dilations = {dilations}}} "


def spread(graph, image, layout, filler):
    """Insert `filler` between the pixels, as front ends do for a transposed convolution."""
    steps = [graph.choose.between(1, 3) if axis in SPATIAL else 1 for axis in layout]
    offsets = [graph.choose.small(0, 2) if axis in SPATIAL else 0 for axis in layout]
    shape = [
        offset + (size - 1) * step + 1 + graph.choose.small(0, step - 1)
        for offset, size, step in zip(offsets, image.shape, steps, strict=True)
    ]
    if graph.choose.chance(0.6):
        return graph.insert_slice(image, graph.fill(filler, shape, image.element), offsets, steps)
    # Without a strided insertion, each pixel is padded along a dimension of its own.
    for dim, step in enumerate(steps):
        before, size, after = image.shape[:dim], image.shape[dim], image.shape[dim + 1 :]
        if step > 1:
            image = graph.reshape(image, [*before, size, 1, *after])
            low, high = [0] * image.rank, [0] * image.rank
            low[dim + 1] = graph.choose.small(0, step - 1)
            high[dim + 1] = step - 1 - low[dim + 1]
            image = graph.reshape(
                graph.pad(image, low, high, filler), [*before, size * step, *after]
            )
    return image


def move(graph, value):
    """Transpose or slice, as may happen between a dequantisation or a spreading and its reader."""
    if graph.choose.chance(0.5):
        return graph.transpose(value, graph.choose.permutation(range(value.rank)))
    return graph.extract_slice(value, *draw_box(graph.choose, value.shape))


def draw_init(graph, shape, element, channel):
    kind = graph.choose.one_of(["zero", "bias", "zero", "bias", "number", "tensor"])
    if kind == "bias" and len(shape) > 1:
        return graph.broadcast(graph.operand([shape[channel]], element), shape, [channel])
    if kind == "tensor":
        return graph.operand(shape, element)
    return graph.fill(graph.draw_number(element) if kind == "number" else 0, shape, element)


def batch_norm(graph, value, channel):
    """Scale and shift by constants, mostly along `channel`."""
    for _ in range(graph.choose.between(1, 4)):
        name = graph.choose.one_of(["mulf", "addf", "subf", "divf"])
        dim = graph.choose.between(0, value.rank - 1) if graph.choose.chance(0.1) else channel
        data = graph.draw_data([value.shape[dim]], value.element)
        factors = graph.constant(abs(data) + 0.5 if name == "divf" else data, value.element)
        order = -1 if name != "divf" and graph.choose.chance(0.3) else 1
        inputs = [(value, range(value.rank)), (factors, [dim])][::order]
        value = graph.map(
            value.shape, value.element, inputs, lambda *xs, n=name: graph.apply(f"arith.{n}", *xs)
        )
    return value


class Product:
    """What convolutions and contractions share: their forms, weights, sums and epilogues."""

    def __init__(self, graph, rank):
        self.graph, choose = graph, graph.choose
        self.is_generic = choose.chance(0.25)
        self.is_dequantized = choose.chance(0.15)
        if self.is_dequantized:
            dim = choose.between(0, rank - 1) if choose.chance(0.15) else None
            self.input = dequantize(graph, graph.take(rank, ("i8", "i8", "i16")), dim)
            if choose.chance(0.2):
                self.input = move(graph, self.input)
        else:
            self.input = graph.take(rank)
        self.zero_points = []
        if self.input.element == "i8" and choose.chance(0.5):
            self.zero_points = [graph.draw_number("i8"), graph.draw_number("i8")]

    def draw_layouts(self, *layouts):
        if self.is_generic and not self.graph.layout and self.graph.choose.chance(0.6):
            return ["".join(self.graph.choose.permutation(layout)) for layout in layouts]
        return layouts

    def draw_filler(self):
        if self.graph.choose.chance(0.2):
            return self.graph.draw_number(self.input.element)
        return self.zero_points[0] if self.zero_points else 0

    def emit(self, name, sizes, indices, weights, output, channel, attributes=""):
        """`indices` index the input, and the letters of `weights` and `output` the others."""
        graph, choose, element = self.graph, self.graph.choose, self.input.element
        graph.limit_products(prod(sizes.values()))
        shape = [sizes[loop] for loop in weights]
        if self.is_dequantized:
            dim = weights.index(channel) if channel in weights and choose.chance(0.6) else None
            filter_ = dequantize(graph, graph.operand(shape, "i8"), dim)
        else:
            terms = prod(size for loop, size in sizes.items() if loop not in output)
            narrows = element == "i16" and choose.chance(0.5)
            filter_ = graph.operand(shape, "i8" if narrows else element, 1 / terms)
        sums = "i32" if self.zero_points else choose.one_of(SUMS.get(element, [element]))
        if element == "i8" and not self.zero_points and choose.chance(0.1):
            sums = "f32"
        channel_dim = max(output.find(channel), 0)
        init = draw_init(graph, [sizes[loop] for loop in output], sums, channel_dim)

        unsigned = [self.is_generic and choose.chance(0.2) for _ in range(2)]
        kind = Convolution if attributes else Contraction
        meaning = kind(Nest(sizes), indices, weights, output, unsigned)
        if self.is_generic:
            points = [Data("i32", point) for point in self.zero_points]
            (result,) = graph.generic(
                choose.permutation(list(sizes)),
                [(self.input, indices), (filter_, list(weights))],
                [(init, list(output))],
                partial(self._body, unsigned),
                lambda lhs, rhs, start: [meaning(lhs, rhs, *points, start)],
            )
        else:
            points = [self._get_zero_point(point) for point in self.zero_points]
            result = graph.named(name, [self.input, filter_, *points], init, meaning, attributes)
        return [self._finish(result, channel_dim)]

    def _get_zero_point(self, number):
        graph = self.graph
        if not graph.choose.chance(0.1):
            return graph.scalar(number, "i32")
        return graph.cast(graph.extract(graph.argument([], "i8"), []), "i32")

    def _body(self, unsigned, lhs, rhs, total):
        graph, kind = self.graph, "f" if total.is_float else "i"
        factors = list(map(graph.cast, (lhs, rhs), [total.element] * 2, unsigned))
        for index, point in enumerate(self.zero_points):
            factors[index] = graph.apply("arith.subi", factors[index], graph.scalar(point, "i32"))
        product = graph.apply(f"arith.mul{kind}", *graph.choose.permutation(factors))
        return [graph.apply(f"arith.add{kind}", *graph.choose.permutation([total, product]))]

    def _finish(self, value, channel):
        graph = self.graph
        if not value.rank or not graph.choose.chance(0.6):
            return value
        if self.is_dequantized and graph.choose.chance(0.7):
            return quantize(graph, value)
        if value.element in FLOATS:
            return batch_norm(graph, value, channel)
        return rescale(graph, value) if value.element == "i32" else value


def convolution(graph):
    choose = graph.choose
    name = draw_name(graph, COMMON_CONVOLUTIONS * 4 + CONVOLUTIONS)
    image, weights = name.split("_")[-2:]
    is_depthwise = name.startswith("depthwise")
    output = image + "m" * ("m" in weights) if is_depthwise else image.replace("c", "f")
    weights = "".join(loop.upper() if loop in SPATIAL else loop for loop in weights)

    product = Product(graph, len(image))
    if product.zero_points and not QUANTIZED.fullmatch(name):
        product.is_generic = True
    image, weights, output = product.draw_layouts(image, weights, output)
    if choose.chance(0.15):
        product.input = spread(graph, product.input, image, product.draw_filler())
        if choose.chance(0.2):
            product.input = move(graph, product.input)
    flips = product.is_generic and choose.chance(0.15)
    windows = Windows(graph, product.input, image, product.draw_filler(), flips)
    product.input, sizes = windows.image, windows.sizes
    if "m" in weights:
        sizes["m"] = choose.between(1, 3)
    elif "f" in weights:
        sizes["f"] = choose.between(1, 36) if choose.chance(0.4) else sizes["c"]
    name += "_q" * bool(product.zero_points)
    channel = "c" if is_depthwise else "f"
    return product.emit(name, sizes, windows.indices, weights, output, channel, windows.attributes)


def contraction(graph):
    name = graph.choose.one_of(["matmul", "matmul", *CONTRACTIONS])
    product = Product(graph, len(CONTRACTIONS[name][0]))
    if name in GENERIC or (product.zero_points and name not in ("matmul", "batch_matmul")):
        product.is_generic = True
    lhs, rhs, output = product.draw_layouts(*CONTRACTIONS[name])
    sizes = dict(zip(lhs, product.input.shape, strict=True))
    for loop in rhs:
        if loop not in sizes:
            sizes[loop] = graph.choose.between(1, 40 if len(rhs) < 4 else 6)
    name = "quantized_" * bool(product.zero_points) + name
    return product.emit(name, sizes, list(lhs), rhs, output, "n")


def pool(graph):
    name = draw_name(graph, COMMON_POOLS + POOLS)
    layout, kind = name.split("_", 1)
    rank = len(layout)
    image = graph.take(rank, ("i8", "i16", "i32")) if "unsigned" in kind else graph.take(rank)
    identity = {"max": -128, "min": 127, "min_unsigned": -1}.get(kind, 0)
    if image.is_float:
        identity /= 32
    filler, start = (
        graph.draw_number(image.element) if graph.choose.chance(0.2) else identity for _ in range(2)
    )
    windows = Windows(graph, image, layout, filler)
    sizes = windows.sizes
    graph.limit_products(prod(sizes.values()))
    element = image.element
    if kind == "sum":
        element = graph.choose.one_of(SUMS.get(element, [element]))
    window = graph.empty([sizes[axis.upper()] for axis in layout if axis in SPATIAL], element)
    init = graph.fill(start, [sizes[loop] for loop in layout], element)
    operands, meaning = [windows.image, window], Pool(Nest(sizes), windows.indices, kind, layout)
    return [graph.named(f"pooling_{name}", operands, init, meaning, windows.attributes)]

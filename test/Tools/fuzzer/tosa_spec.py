"""What the TOSA specification says that its ops mean, in NumPy.

An element for which it calls the result unpredictable is unknown, except that sums wrap around.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from .arithmetic import apply, apply_monotonic, compare, convert, round_interval
from .data import FLOATS, FORMATS, UNKNOWN, Data, are_inexact, get_bits, get_box, get_range
from .reductions import (
    Contraction,
    Convolution,
    Nest,
    add_along,
    get_magnitude,
    get_op_name,
    reduce,
)


def get_extreme_name(kind, data, ignores_nan):
    """Return the `arith` op for a `kind` of "max" or "min"."""
    return f"{kind}numf" if ignores_nan else get_op_name(kind, data.is_float)


def saturate(element, numbers, *sources):
    return Data(element, np.clip(numbers, *get_range(element))).forget(are_inexact(*sources))


def apply_scale(numbers, multiplier, shift, rounds_twice=False):
    half = np.int64(1) << shift - 1
    if rounds_twice:
        half = half + np.where(shift > 31, np.where(numbers >= 0, 1 << 30, -1 << 30), 0)
    return numbers * multiplier + half >> shift


def rescale(data, multiplier, shift, input_zero, output_zero, rounds_twice=False):
    numbers, zero = (x.value & 255 if x.element == "ui8" else x.value for x in (data, input_zero))
    scaled = apply_scale(numbers - zero, multiplier.value, shift.value, rounds_twice)
    return saturate(output_zero.element, scaled + output_zero.value, data)


def multiply(lhs, rhs, shift):
    if lhs.is_float:
        return apply("mulf", lhs, rhs)
    if not shift.value[0]:
        return apply("muli", convert(lhs, "i32"), convert(rhs, "i32"))
    product = apply_scale(lhs.value, rhs.value, shift.value[0])
    result = Data("i32", product)
    return result.forget((result.value != product) | are_inexact(lhs, rhs))


def negate(data, input_zero, output_zero):
    if data.is_float:
        return apply("negf", data)
    numbers = input_zero.value - data.value + output_zero.value
    return saturate(data.element, numbers, data).forget(numbers == 1 << 31)


def shift_right(rounds, data, amount):
    result = apply("shrsi", data, amount)
    carry = (amount.value > 0) & (data.value >> np.maximum(amount.value - 1, 0)) & rounds
    return apply("addi", result, Data(data.element, carry))


def clamp(low, high, ignores_nan, data):
    data = apply(get_extreme_name("max", data, ignores_nan), data, low)
    return apply(get_extreme_name("min", data, ignores_nan), data, high)


def cast(element, data):
    if element == "i1":
        return compare("une" if data.is_float else "ne", data, Data(data.element, 0))
    if not data.is_float or element in FLOATS:
        return convert(data, element, unsigned=data.element == "i1")
    whole = apply_monotonic(lambda x: np.clip(np.rint(x), *get_range(element)), "f64", data)
    return convert(whole, element)


def look_up(data, table):
    if data.element == "i8":
        return table[data.value + 128].forget(data.error > 0)
    index = data.value + 32768 >> 7
    base, following = table.value[index], table.value[index + 1]
    return Data("i32", (base << 7) + (following - base) * (data.value & 127)).forget(data.error > 0)


def gather(table, indices):
    batch, _, channel = (Data("index", grid) for grid in np.indices(table.shape, sparse=True))
    return table.look_up(batch, indices[..., None], channel)


def reduce_axis(kind, axis, ignores_nan, data):
    if kind == "sum" and data.is_float:
        return add_along(data, axis)
    name = "addi" if kind == "sum" else get_extreme_name(kind, data, ignores_nan)
    return reduce(name, data, axis).move(partial(np.expand_dims, axis=axis))


def argmax(axis, ignores_nan, data):
    """Return the place of the first maximum. A NaN that is not ignored exceeds every number."""
    peak = reduce_axis("max", axis, ignores_nan, data)
    wins = (data.value == peak.value) | (np.isnan(data.value) & np.isnan(peak.value))
    may_win = ~(data.value + data.error < peak.value - peak.error)
    is_open = data.error.any(axis) & ((may_win.sum(axis) > 1) | (not data.is_float))
    return Data("i32", wins.argmax(axis)).forget(is_open)


def get_zero_points(*points):
    return [] if points[0].is_float else [point[0] for point in points]


def matmul(lhs, rhs, *points):
    nest = Nest(zip("bmkn", (*lhs.shape, rhs.shape[2]), strict=True))
    init = Data("f32" if lhs.is_float else "i32", 0)
    return Contraction(nest, "bmk", "bkn", "bmn")(lhs, rhs, *get_zero_points(*points), init)


@dataclass
class Windows:
    """The windows of a convolution or pool. Each list has the rows, and then the columns."""

    sizes: list
    kernel: list
    stride: list
    dilation: list
    padding: list

    def _slide(self, image, filler, **channels):
        """Return the padded image, the loops, and the image's indices in them."""
        top, bottom, left, right = self.padding
        image = image.pad([0, top, left, 0], [0, bottom, right, 0], filler)
        sizes = (image.shape[0], *self.sizes, *self.kernel, image.shape[3])
        rows, columns = (
            f"{axis} * {stride} + {axis.upper()} * {dilation}"
            for axis, stride, dilation in zip("hw", self.stride, self.dilation, strict=True)
        )
        nest = Nest(dict(zip("nhwHWc", sizes, strict=True)) | channels)
        return image, nest, ["n", rows, columns, "c"]

    def _convolve(self, taps, output, image, weights, bias, *points):
        image, nest, indices = self._slide(image, points[0][0], f=weights.shape[taps.index("f")])
        meaning = partial(Convolution(nest, indices, taps, output), image, weights)
        bias = bias.reshape([nest.sizes[loop] for loop in output[3:]])
        if get_bits(bias.element) == 16:
            sums = apply("addf", meaning(Data(bias.element, 0)), bias)
        else:
            sums = meaning(*get_zero_points(*points), bias)
        return sums.reshape([*sums.shape[:3], -1])

    def convolve(self, *operands):
        return self._convolve("fHWc", "nhwf", *operands)

    def convolve_depthwise(self, *operands):
        return self._convolve("HWcf", "nhwcf", *operands)

    def _reduce(self, name, image, filler):
        """`filler` changes no result of the op `name`."""
        image, nest, indices = self._slide(image, filler)
        return nest.reduce(name, nest.read(image, indices), filler, "nhwc")

    def take_maxima(self, ignores_nan, image):
        lowest = -np.inf if image.is_float else get_range(image.element)[0]
        filler = Data(image.element, np.nan if ignores_nan else lowest)
        return self._reduce(get_extreme_name("max", image, ignores_nan), image, filler)

    def average(self, image, input_zero, output_zero):
        ones = Data("i32", np.ones((1, *image.shape[1:3], 1)))
        counts = self._reduce("addi", ones, Data("i32", 0))
        if image.is_float:
            sums = self._reduce("addf", convert(image, "f32"), Data("f32", 0))
            return convert(apply("divf", sums, convert(counts, "f32")), image.element)
        terms = apply("subi", convert(image, "i32"), convert(input_zero, "i32"))
        sums = self._reduce("addi", terms, Data("i32", 0))
        bits = np.frexp(counts.value - 1)[1].astype(np.int64)
        multiplier = ((1 << 30) + 1 << bits) // counts.value
        means = apply_scale(sums.value, multiplier, 30 + bits)
        return saturate(image.element, means + output_zero.value, sums)


def convolve_transposed(sizes, stride, padding, image, weights, bias, *points):
    """Each pixel is spread over a window, which is a convolution with reversed weights."""
    batch, *pixels, channels = image.shape
    kernel = weights.shape[1:3]
    shape = [batch, *(np.array(sizes) + kernel - 1), channels]
    offsets = [0, *(np.array(padding[::2]) + kernel - 1), 0]
    box = get_box(offsets, [batch, *pixels, channels], [1, *stride, 1])
    image = points[0][0].broadcast(shape).insert(image, box)
    windows = Windows(sizes, kernel, [1, 1], [1, 1], [0] * 4)
    return windows.convolve(image, weights[:, ::-1, ::-1], bias, *points)


def resize(mode, shape, element, scale, offsets, image):
    # For each axis, the pixels before and after each position, and their weights.
    axes = []
    for axis, (unit, step) in enumerate((scale[:2], scale[2:])):
        before, rest = np.divmod(np.arange(shape[axis + 1]) * step + offsets[axis], unit)
        before, after = np.clip([before, before + 1], 0, image.shape[axis + 1] - 1)
        if mode == "BILINEAR":
            axes.append([(before, unit - rest), (after, rest)])
        else:
            axes.append(np.where(2 * rest >= unit, after, before))
    if mode != "BILINEAR":
        return image[:, axes[0]][:, :, axes[1]]
    corners = [
        (image[:, rows][:, :, columns], np.outer(row_weights, column_weights)[..., None])
        for rows, row_weights in axes[0]
        for columns, column_weights in axes[1]
    ]
    value = sum(corner.value * weights for corner, weights in corners)
    if not image.is_float:
        return Data(element, value).forget(are_inexact(*(corner for corner, _ in corners)))
    # The weights are rounded too. An infinite corner with a weight of 0 gives NaN.
    form = FORMATS[element]
    error = sum(
        x.error + 8 * (form.roundoff * get_magnitude(x) + form.smallest) for x, _ in corners
    )
    may_overflow = sum(get_magnitude(corner) for corner, _ in corners) + error > form.largest
    error = np.where(may_overflow, UNKNOWN, error)
    return round_interval(element, value / (scale[0] * scale[2]), error)

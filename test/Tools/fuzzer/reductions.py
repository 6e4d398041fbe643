"""What loop nests that reduce mean, in NumPy."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod

import numpy as np

from .arithmetic import ROUNDED, SIGNED, UNSIGNED, apply, convert, round_interval
from .data import FORMATS, UNKNOWN, Data, get_bits, get_distance, round_to


class Nest:
    """Named loops. An array over them has an axis for each, of size 1 if it does not vary."""

    def __init__(self, sizes):
        self.sizes = dict(sizes)
        grid = np.ix_(*map(np.arange, self.sizes.values()))
        self.counters = dict(zip(self.sizes, grid, strict=True))

    def read(self, data, indices):
        """`indices` are affine expressions of the loops, such as `h * 2 + H`."""
        index = tuple(eval(text.replace("floordiv", "//"), dict(self.counters)) for text in indices)
        return data[index] if index else data.reshape([1] * len(self.sizes))

    def get_axes(self, loops):
        return [list(self.sizes).index(loop) for loop in loops]

    def write(self, data, loops):
        """Return the tensor that `loops`, which are all of the nest's, index."""
        return data.broadcast(list(self.sizes.values())).transpose(self.get_axes(loops))

    def reduce(self, name, terms, init, loops):
        """Combine `terms` and `init`, which `loops` index, with the `arith` op `name`."""
        if name == "addf":
            return self.sum_products(terms, self.read(Data(terms.element, 1), []), init, loops)
        kept = self.get_axes(loops)
        others = [axis for axis in range(len(self.sizes)) if axis not in kept]
        axes = tuple(range(len(kept), len(self.sizes)))
        return apply(name, reduce(name, terms.transpose(kept + others), axes), init)

    def sum_products(self, lhs, rhs, init, loops):
        """Add the products to `init`, which `loops` index, in any order."""
        every = list(range(len(self.sizes)))

        def contract(left, right):
            return np.einsum(left, every, right, every, self.get_axes(loops))

        value = contract(lhs.value, rhs.value) + init.value
        if init.is_float:
            count = prod(size for loop, size in self.sizes.items() if loop not in loops)
            return bound_sum(value, count, contract, lhs, rhs, init)
        error = init.error
        if not (lhs.is_exact and rhs.is_exact):
            error = error + contract(lhs.error, np.ones(rhs.shape))
            error = error + contract(np.ones(lhs.shape), rhs.error)
        return Data(init.element, value).forget(error > 0)


@dataclass
class Contraction:
    """The meaning of an op that sums products. Each operand has its indices in `nest`."""

    nest: Nest
    lhs: Sequence
    rhs: Sequence
    output: Sequence
    unsigned: Sequence = (False, False)

    def __call__(self, lhs, rhs, *rest):
        """`rest` has no zero points or two, and then the init."""
        *points, init = rest
        factors = list(map(convert, (lhs, rhs), [init.element] * 2, self.unsigned))
        for index, point in enumerate(points):
            factors[index] = apply("subi", factors[index], convert(point, init.element))
        factors = map(self.nest.read, factors, (self.lhs, self.rhs))
        return self.nest.sum_products(*factors, init, self.output)


class Convolution(Contraction):
    def __call__(self, image, weights, *rest):
        # An infinite weight need not be multiplied by the zeros of padding or between pixels.
        return super().__call__(image, weights.forget(~np.isfinite(weights.value)), *rest)


@dataclass
class Pool:
    """The meaning of a linalg pool. `kind` ends its name, as `max_unsigned` does."""

    nest: Nest
    indices: Sequence
    kind: str
    output: Sequence

    def __call__(self, image, _, init):
        terms = self.nest.read(convert(image, init.element), self.indices)
        return self.nest.reduce(get_op_name(self.kind, init.is_float), terms, init, self.output)


def get_op_name(kind, is_float):
    """Return the name of the `arith` op that a named linalg op applies."""
    if kind in ("max", "min"):
        return kind + ("imumf" if is_float else "si")
    if kind.endswith("_unsigned"):
        return kind[:3] + "ui"
    return kind.replace("sum", "add") + ("f" if is_float else "i")


def get_magnitude(data):
    """Infinities and NaNs count as 0: they reach a sum in whatever order it is made."""
    return np.where(np.isfinite(data.value), np.abs(data.value), 0)


def bound_sum(value, count, contract, lhs, rhs, init):
    """Return `value`, a sum of `count` products and `init`, with the error of the worst order."""
    element = init.element
    # A lone product is no sum, so it need not be widened.
    form = FORMATS[element if element == "f64" or count == 1 else "f32"]
    left, right = get_magnitude(lhs), get_magnitude(rhs)
    total, error = contract(left, right) + get_magnitude(init), init.error
    if not lhs.is_exact:
        error = error + contract(lhs.error, right + rhs.error)
    if not rhs.is_exact:
        error = error + contract(left, rhs.error)
    # Besides each addition, a product and the scales that are folded into its factors are rounded.
    # In f64, `value` has as large an error itself.
    roundings = (count + 4) * (2 if element == "f64" else 1)
    error = error + roundings * (form.roundoff * (total + error) + form.smallest)
    may_overflow = ~(total + error < form.largest)
    # An infinity needs to know the sign of the other factor.
    lacks_sign = any(((x.error > 0) & (x.error >= np.abs(x.value))).any() for x in (lhs, rhs))
    error = np.where(np.isfinite(value), error, UNKNOWN if lacks_sign else 0)
    if get_bits(element) == 16:
        # A mean may go on from the sum in f32, without rounding it first.
        error = error + get_distance(value, round_to(element, value))
        error = np.maximum(error, round_interval(element, value, error).error)
    return Data(element, value, error).forget(may_overflow)


def reduce(name, data, axes):
    """Combine elements along `axes` with an `arith` op whose order does not matter."""
    if name in ROUNDED:
        function = ROUNDED[name].reduce
        value = function(data.value, axes)
        if data.is_exact:
            return Data(data.element, value)
        low, high = (function(data.value + sign * data.error, axes) for sign in (-1, 1))
        error = np.maximum(get_distance(low, value), get_distance(high, value))
        return Data(data.element, value, error).forget((data.error == UNKNOWN).any(axes))
    if name in SIGNED:
        value = SIGNED[name].reduce(data.value, axes)
    else:
        value = UNSIGNED[name].reduce(data.unsigned, axes)
    return Data(data.element, value).forget(not data.is_exact and data.error.any(axes))


def add_along(data, axis):
    """Return the sums of floats along `axis`, which keeps a size of 1."""
    nest = Nest({f"d{dim}": size for dim, size in enumerate(data.shape)})
    kept = [loop for loop in nest.sizes if loop != f"d{axis}"]
    sums = nest.reduce("addf", data, Data(data.element, 0), kept)
    return sums.move(lambda array: np.expand_dims(array, axis))


def softmax(data, axis):
    peak = reduce("maximumf", data, axis).move(lambda array: np.expand_dims(array, axis))
    powers = apply("exp", apply("subf", data, peak))
    return apply("divf", powers, add_along(powers, axis))

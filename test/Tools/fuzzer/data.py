"""The expected elements of a tensor, each with a bound on how far a right result may be from it.

Sums may be reordered and transcendentals approximated, so a program has many right results. The
bound follows such differences through later ops, and tells where they may flip an integer.
"""

from dataclasses import dataclass

import numpy as np

FLOATS = ("f32", "f16", "bf16", "f64")
INTEGERS = ("i8", "i32", "i16", "i64")
# The error of an element that may be anything, even NaN.
UNKNOWN = np.inf


@dataclass(frozen=True)
class Format:
    """A type of floats: the bits of its significand, and the exponent of its largest number."""

    precision: int
    exponent: int

    @property
    def roundoff(self):
        return 2.0**-self.precision

    @property
    def largest(self):
        return (2 - 2 * self.roundoff) * 2.0**self.exponent

    @property
    def smallest(self):
        return 2.0 ** (2 - self.exponent - self.precision)


FORMATS = {
    "f16": Format(11, 15),
    "bf16": Format(8, 127),
    "f32": Format(24, 127),
    "f64": Format(53, 1023),
}


def get_bits(element):
    return 64 if element == "index" else int(element.lstrip("bfiu"))


def get_range(element):
    """Return the least and the greatest signed integer of a type."""
    half = 1 << get_bits(element) - 1
    return -half, half - 1


def round_to(element, numbers):
    """Round floats to nearest even, or wrap integers around."""
    if element not in FLOATS:
        unused = 64 - get_bits(element)
        return np.asarray(np.asarray(numbers).astype(np.int64) << unused >> unused)
    numbers = np.asarray(numbers, np.float64)
    if element != "bf16":
        return numbers.astype(f"f{get_bits(element) // 8}").astype(np.float64)
    step = np.maximum(np.ldexp(1.0, np.frexp(numbers)[1] - 8), FORMATS[element].smallest)
    return round_to("f32", np.rint(numbers / step) * step)


def get_distance(lhs, rhs):
    """Return how far apart floats are. Two NaNs are the same, and one alone is infinitely far."""
    distance = np.abs(lhs - rhs)
    are_same = (lhs == rhs) | (np.isnan(lhs) & np.isnan(rhs))
    return np.where(are_same, 0, np.where(np.isnan(distance), UNKNOWN, distance))


class Data:
    """`value` holds floats as f64, and integers as signed i64, so that an `i1` is 0 or -1."""

    def __init__(self, element, value, error=0.0):
        """This rounds `value`. An `error` of NaN counts as unknown."""
        self.element = element
        value, error = round_to(element, value), np.asarray(error, np.float64)
        self.is_exact = not error.any()
        error = 0.0 if self.is_exact else np.where(np.isnan(error), UNKNOWN, error)
        self.value, self.error = np.broadcast_arrays(value, error)

    @property
    def shape(self):
        return self.value.shape

    @property
    def is_float(self):
        return self.element in FLOATS

    @property
    def unsigned(self):
        return self.value.astype(np.uint64) & np.uint64((1 << get_bits(self.element)) - 1)

    def move(self, function, *others):
        """Apply a function of arrays that only copies their elements."""
        operands = (self, *others)
        value = function(*(operand.value for operand in operands))
        if all(operand.is_exact for operand in operands):
            return Data(self.element, value)
        return Data(self.element, value, function(*(operand.error for operand in operands)))

    def __getitem__(self, index):
        return self.move(lambda array: array[index])

    def reshape(self, shape):
        return self.move(lambda array: array.reshape(shape))

    def transpose(self, order):
        return self.move(lambda array: array.transpose(order))

    def broadcast(self, shape):
        return self.move(lambda array: np.broadcast_to(array, shape))

    def insert(self, piece, index):
        def overwrite(whole, part):
            whole = whole.copy()
            whole[index] = part
            return whole

        return self.move(overwrite, piece)

    def pad(self, low, high, filler):
        shape = list(map(sum, zip(low, self.shape, high, strict=True)))
        return filler.broadcast(shape).insert(self, get_box(low, self.shape, [1] * len(shape)))

    def look_up(self, *indices):
        """Return the elements at `indices`, which hold integers."""
        places = zip(indices, self.shape, strict=True)
        found = self[tuple(np.clip(index.value, 0, size - 1) for index, size in places)]
        return found.forget(are_inexact(*indices))

    def forget(self, mask):
        """Make the elements in `mask` unknown."""
        return Data(self.element, self.value, np.where(mask, UNKNOWN, self.error))


def are_inexact(*operands):
    return sum(operand.error for operand in operands if not operand.is_exact) > 0


def get_box(offsets, sizes, steps):
    """Return the NumPy index of a slice."""
    box = zip(offsets, sizes, steps, strict=True)
    return tuple(slice(offset, offset + size * step, step) for offset, size, step in box)


def concatenate(axis, first, *others):
    return first.move(lambda *parts: np.concatenate(parts, axis), *others)


def to_stored(data):
    """Return the array that a .npy file holds."""
    element, bits = data.element, get_bits(data.element)
    if element == "i1":
        return np.asarray(data.value != 0)
    if element == "bf16":
        return np.asarray(data.value.astype("<f4").view("<u4") >> 16).astype("<u2").view("V2")
    size = next(size for size in (1, 2, 4, 8) if 8 * size >= bits)
    return data.value.astype(f"<{element[0]}{size}")


def from_stored(array, element):
    if element == "bf16":
        array = np.asarray(array.view("<u2").astype("<u4") << np.uint32(16)).view("<f4")
    return Data(element, array)

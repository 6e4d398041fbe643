# RUN: %python %s

"""The expected values follow the ops' definitions, and their bounds admit only right results."""

import numpy as np
from fuzzer import arithmetic, tosa_spec
from fuzzer.data import UNKNOWN, Data, from_stored, to_stored
from fuzzer.reductions import add_along
from fuzzer.results import find_mismatch, get_uncertain
from numpy import inf, nan
from numpy.testing import assert_array_equal


def check(data, values):
    assert_array_equal(data.value, values)
    assert data.is_exact


# Integers wrap around, and floats round to even, down to the denormals.
bytes_ = Data("i8", [-128, -7, 127])
check(arithmetic.apply("muli", bytes_, Data("i8", 2)), [0, -14, -2])
check(arithmetic.apply("divsi", bytes_, Data("i8", 2)), [-64, -3, 63])
check(arithmetic.apply("shrui", bytes_, Data("i8", 4)), [8, 15, 7])
check(arithmetic.convert(bytes_, "i32", unsigned=True), [128, 249, 127])
check(Data("bf16", [257, 259, 3.4e38, 2.0**-134, 1.1 * 2.0**-134]), [256, 260, inf, 0, 2.0**-133])
assert to_stored(Data("bf16", [1.5])).tobytes() == b"\xc0\x3f"
check(from_stored(to_stored(Data("bf16", [1.5, nan])), "bf16"), [1.5, nan])

# TOSA's negation saturates, its masks count as 1, and it has two ways to treat NaN.
zero = Data("i8", [0])
check(tosa_spec.negate(bytes_, zero, zero), [127, 7, -127])
check(tosa_spec.cast("f32", Data("i1", [1, 0])), [1, 0])
rows = Data("f32", [[1, nan, 3], [nan, nan, nan], [nan, -inf, -inf]])
check(tosa_spec.reduce_axis("max", 1, True, rows), [[3], [nan], [-inf]])
check(tosa_spec.argmax(1, True, rows), [2, 0, 1])
check(tosa_spec.argmax(1, False, rows), [1, 0, 0])
pixels = Data("i8", [0, 4]).reshape([1, 1, 2, 1])
doubled = tosa_spec.resize("BILINEAR", [1, 1, 4, 1], "i32", [1, 1, 4, 2], [0, -1], pixels)
check(doubled.reshape([4]), [0, 4, 12, 16])

# A sum that cancels has many right results, but a bound still.
terms = np.float32([1e4, 1e-3, -1e4])
total = add_along(Data("f32", terms), 0)
assert get_uncertain(total).all()
for order in ([0, 1, 2], [0, 2, 1]):
    assert not find_mismatch(terms[order].cumsum()[-1:], total)
assert find_mismatch(np.float32([0.1]), total)
# One that may overflow on the way can give anything.
assert add_along(Data("f32", [3e38, 3e38, -3e38]), 0).error == UNKNOWN

# An integer may differ only where an inexact float is at a boundary.
sums = add_along(Data("f32", [[1, 1.5], [1, 1.49]]), 1).reshape([2])
rounded = tosa_spec.cast("i8", sums)
assert not find_mismatch(np.int8([3, 2]), rounded)
assert find_mismatch(np.int8([4, 2]), rounded) and find_mismatch(np.int8([2, 3]), rounded)
check(tosa_spec.cast("i8", Data("f32", [2.5, inf])), [2, 127])

# Floats have the tolerance of the largest finite one, and integers have none.
floats = Data("f32", [100, 0, inf, nan])
assert not find_mismatch(np.float32([100, 0.009, inf, nan]), floats)
for wrong in ([100, 0.011, inf, nan], [100, 0, 3e38, nan], [100, 0, inf, 0], [100, nan, inf, nan]):
    assert find_mismatch(np.float32(wrong), floats)
assert find_mismatch(np.int64([2**62 + 1]), Data("i64", [2**62]))

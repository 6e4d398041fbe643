"""What the elementwise ops of `arith`, `math` and `index` mean, in NumPy."""

import math
from itertools import product

import numpy as np

from .data import (
    FLOATS,
    FORMATS,
    UNKNOWN,
    Data,
    are_inexact,
    from_stored,
    get_bits,
    get_distance,
    round_to,
    to_stored,
)


def divide_up(lhs, rhs):
    return lhs // rhs + (lhs % rhs != 0).astype(lhs.dtype)


SIGNED = {
    "addi": np.add,
    "subi": np.subtract,
    "muli": np.multiply,
    "maxsi": np.maximum,
    "minsi": np.minimum,
    "andi": np.bitwise_and,
    "ori": np.bitwise_or,
    "xori": np.bitwise_xor,
    "shli": np.left_shift,
    "shrsi": np.right_shift,
    "divsi": lambda lhs, rhs: (lhs - np.fmod(lhs, rhs)) // rhs,
    "remsi": np.fmod,
    "floordivsi": np.floor_divide,
    "ceildivsi": divide_up,
    "absi": np.abs,
}
UNSIGNED = {
    "maxui": np.maximum,
    "minui": np.minimum,
    "shrui": np.right_shift,
    "divui": np.floor_divide,
    "remui": np.remainder,
    "ceildivui": divide_up,
}
# IEEE 754 fixes the results of these.
ROUNDED = {
    "addf": np.add,
    "subf": np.subtract,
    "mulf": np.multiply,
    "divf": np.divide,
    "maximumf": np.maximum,
    "minimumf": np.minimum,
    "maxnumf": np.fmax,
    "minnumf": np.fmin,
    "negf": np.negative,
    "absf": np.abs,
    "roundeven": np.rint,
    "floor": np.floor,
    "ceil": np.ceil,
}
APPROXIMATED = {
    "tanh": np.tanh,
    "erf": np.vectorize(math.erf, otypes=[np.float64]),
    "atan": np.arctan,
    "exp": np.exp,
    "log": np.log,
    "sin": np.sin,
    "cos": np.cos,
}
# How far a polynomial may be from its function. That is 1/25 of the tolerance.
APPROXIMATION_ERROR = 4e-6
COMPARISONS = {
    "eq": np.equal,
    "ne": np.not_equal,
    "lt": np.less,
    "le": np.less_equal,
    "gt": np.greater,
    "ge": np.greater_equal,
}


def apply_monotonic(function, element, *operands):
    """Apply a function to floats. It must be monotonic in each, so that the ends of their
    intervals give the ends of its own."""
    value = round_to(element, function(*(operand.value for operand in operands)))
    if all(operand.is_exact for operand in operands):
        return Data(element, value)
    ends = [[x.value] if x.is_exact else [x.value - x.error, x.value + x.error] for x in operands]
    error = np.where(sum(operand.error for operand in operands) == UNKNOWN, UNKNOWN, 0)
    for corner in product(*ends):
        error = np.maximum(error, get_distance(round_to(element, function(*corner)), value))
    return Data(element, value, error)


def round_interval(element, value, error):
    """Return the rounded form of a float that is within `error` of `value`."""
    return apply_monotonic(np.positive, element, Data("f64", value, error))


def approximate(name, x):
    if name in ("sin", "cos"):
        result = Data("f64", APPROXIMATED[name](x.value), x.error)
    else:
        result = apply_monotonic(APPROXIMATED[name], "f64", x)
    # Only `exp` is as precise near a result of 0 as elsewhere.
    floor = FORMATS["f32"].smallest if name == "exp" else APPROXIMATION_ERROR / 4
    error = APPROXIMATION_ERROR * np.abs(result.value) + floor
    if name == "exp":
        # A result that is far too small for a denormal is 0, and none is negative.
        error = np.minimum(error, result.value)
    error = result.error + np.where(np.isfinite(result.value), error, 0)
    return round_interval(x.element, result.value, error)


def apply(name, *operands):
    """`name` is that of an op without its dialect, whose operands and result have one type."""
    element = operands[0].element
    if name in APPROXIMATED:
        return approximate(name, *operands)
    if name not in ROUNDED:
        if name in SIGNED:
            value = SIGNED[name](*(operand.value for operand in operands))
        else:
            value = UNSIGNED[name](*(operand.unsigned for operand in operands))
        return Data(element, value).forget(are_inexact(*operands))
    result = apply_monotonic(ROUNDED[name], element, *operands)
    if name in ("addf", "subf") and get_bits(element) > 16 and not result.is_exact:
        # A term that is added to a sum may become part of it, and share its roundings.
        slack = 8 * FORMATS[element].roundoff * np.abs(result.value)
        return Data(element, result.value, result.error + np.where(result.error > 0, slack, 0))
    if name == "divf":
        # The sign of a zero is not tracked.
        return result.forget(np.abs(operands[1].value) <= operands[1].error)
    return result


def compare(predicate, lhs, rhs):
    """`predicate` is one of `arith.cmpi` or `arith.cmpf`."""
    function = COMPARISONS[predicate[-2:]]
    if not lhs.is_float:
        sides = [x.unsigned if predicate[0] == "u" else x.value for x in (lhs, rhs)]
        return Data("i1", function(*sides)).forget(are_inexact(lhs, rhs))
    is_unordered = np.isnan(lhs.value) | np.isnan(rhs.value)
    holds = np.where(is_unordered, predicate[0] == "u", function(lhs.value, rhs.value))
    error = lhs.error + rhs.error
    return Data("i1", holds).forget((error > 0) & (get_distance(lhs.value, rhs.value) <= error))


def select(condition, if_true, if_false):
    chosen = if_true.move(lambda *sides: np.where(condition.value != 0, *sides), if_false)
    if condition.is_exact:
        return chosen
    if not chosen.is_float:
        return chosen.forget(condition.error > 0)
    either = get_distance(if_true.value, if_false.value) + np.maximum(if_true.error, if_false.error)
    return Data(chosen.element, chosen.value, np.where(condition.error > 0, either, chosen.error))


def convert(data, element, unsigned=False):
    """Extend, truncate, or convert between integers and floats. A float is rounded towards 0."""
    if data.element == element:
        return data
    if data.is_float and element not in FLOATS:
        whole = apply_monotonic(np.trunc, "f64", data)
        fits = np.abs(whole.value + 0.5) + whole.error < 2.0 ** (get_bits(element) - 1)
        return Data(element, np.where(fits, whole.value, 0), whole.error).forget(~fits)
    if not data.is_float:
        value = data.unsigned if unsigned else data.value
        # An integer keeps its bound unless it may wrap around.
        narrowest = min(get_bits(data.element), 64 if element in FLOATS else get_bits(element))
        may_wrap = np.abs(data.value + 0.5) + data.error > 2.0 ** (narrowest - 1)
        may_wrap |= unsigned & (data.value < data.error)
        error = np.where(may_wrap & (data.error > 0), UNKNOWN, data.error)
        if element not in FLOATS:
            return Data(element, value, error)
        data = Data("f64", value, error)
    result = apply_monotonic(np.positive, element, data)
    if get_bits(element) == 16:
        # Processors reach a 16-bit float through f32, and so round twice.
        twice = round_to(element, round_to("f32", data.value))
        return Data(element, result.value, result.error + get_distance(twice, result.value))
    return result


def bitcast(data, element):
    stored = to_stored(data).view(to_stored(Data(element, 0)).dtype)
    result = from_stored(stored, element).forget(data.error > 0)
    # Neither the payload of a NaN nor the sign of a zero is tracked.
    if data.is_float:
        result = result.forget(np.isnan(data.value) | (data.value == 0))
    return result.forget(np.isnan(result.value))

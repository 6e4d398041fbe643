"""Steps that invite TOSA's folds: elementwise ops on constants, pairs of ops, casts and moves."""

from functools import partial

import numpy as np

from . import arithmetic, tosa, tosa_spec
from .data import Data, concatenate, get_bits, get_box
from .ir import join, literal

ELEMENTS = ("f32", "i32", "i8", "f32", "i32", "i16", "f16", "bf16")
# The casts that the specification has.
CASTS = {
    "i1": ("i8", "i16", "i32", "f32"),
    "i8": ("i1", "i16", "i32", "f32", "f16", "bf16"),
    "i16": ("i1", "i8", "i32", "f32", "f16", "bf16"),
    "i32": ("i1", "i8", "i16", "f32", "f16", "bf16"),
    "f32": ("i1", "i8", "i16", "i32", "f16", "bf16"),
    "f16": ("i8", "i16", "i32", "f32"),
    "bf16": ("i8", "i16", "i32", "f32"),
}
# TOSA's ops, with those of `arith` and `math` that mean the same.
FLOAT_UNARY = {"abs": "absf", **{name: name for name in ("exp", "log", "floor", "ceil", "tanh")}}
BITWISE = {"and": "andi", "or": "ori", "xor": "xori"}
COMPARISONS = {"greater": "gt", "greater_equal": "ge", "equal": "eq"}


def draw_other(graph, value, element=None):
    """Return a second operand, which may be the first, or have size 1 along some dimensions."""
    choose = graph.choose
    if not element and choose.chance(0.15):
        return value
    shape = [1 if choose.chance(0.3) else size for size in value.shape]
    return graph.draw_edgy(shape, element or value.element, constant=0.6)


def apply(graph, name, op, *operands, attributes=""):
    """Append an op with the meaning of the `arith` op `op`. Its operands are broadcast."""
    shape = np.broadcast_shapes(*(operand.shape for operand in operands))
    meaning = partial(arithmetic.apply, op)
    return graph.tosa(name, operands, shape, operands[0].element, meaning, attributes)


def cast(graph, value, element=None):
    element = element or graph.choose.one_of(CASTS[value.element])
    if element == value.element:
        return value
    return graph.tosa("cast", [value], value.shape, element, partial(tosa_spec.cast, element))


def widen(graph, value):
    """Most arithmetic on integers is defined only for i32."""
    return value if value.is_float else cast(graph, value, "i32")


def binary(graph, value):
    choose, value = graph.choose, widen(graph, value)
    name = choose.one_of(["add", "sub", "maximum", "minimum"])
    operands = choose.permutation([value, draw_other(graph, value)])
    if name in ("add", "sub"):
        return apply(graph, name, name + ("f" if value.is_float else "i"), *operands)
    ignores, mode = tosa.draw_nan_mode(graph, value.element)
    op = tosa_spec.get_extreme_name(name[:3], value, ignores)
    return apply(graph, name, op, *operands, attributes=mode)


def multiply(graph, value):
    choose = graph.choose
    shift = choose.one_of([0, 0, 1, 8, 30, 31, 40]) if value.element == "i32" else 0
    if 0 < shift < 31 and choose.chance(0.3):
        other = graph.tosa_constant(np.full([1] * value.rank, 1 << shift), "i32")
    else:
        other = draw_other(graph, value)
    operands = [*choose.permutation([value, other]), graph.tosa_constant([shift], "i8")]
    element = value.element if value.is_float else "i32"
    return graph.tosa("mul", operands, value.shape, element, tosa_spec.multiply)


def negate(graph, value):
    operands = [value, tosa.zero_point(graph, value.element), tosa.zero_point(graph, value.element)]
    return graph.tosa("negate", operands, value.shape, value.element, tosa_spec.negate)


def clamp(graph, value):
    if value.element == "i32":
        value = cast(graph, value, "i16")
    element = value.element
    numbers = [graph.draw_edgy_number(element) for _ in range(2)]
    numbers = sorted(
        np.inf * sign if np.isnan(n) else n for n, sign in zip(numbers, (-1, 1), strict=True)
    )
    low, high = (Data(element, number) for number in numbers)
    ignores, mode = tosa.draw_nan_mode(graph, element)
    bounds = f"min_val = {literal(low)} : {element}, max_val = {literal(high)} : {element}"
    meaning = partial(tosa_spec.clamp, low, high, ignores)
    return graph.tosa("clamp", [value], value.shape, element, meaning, f"{bounds}, {mode}")


def unary(graph, value):
    """A function of floats, or an op on the bits of integers."""
    choose, element = graph.choose, value.element
    if value.is_float:
        for name in choose.one_of([["exp", "log"], ["log", "exp"], *([n] for n in FLOAT_UNARY)]):
            value = apply(graph, name, FLOAT_UNARY[name], value)
        return value
    name = choose.one_of([*BITWISE, "arithmetic_right_shift", "logical_left_shift", "intdiv"])
    if name in BITWISE:
        return apply(graph, f"bitwise_{name}", BITWISE[name], value, draw_other(graph, value))
    if name == "intdiv":
        divisor = np.full([1] * value.rank, choose.one_of([1, 2, -3, 100]))
        return apply(graph, name, "divsi", widen(graph, value), graph.tosa_constant(divisor, "i32"))
    amount = np.full([1] * value.rank, choose.one_of([0, 1, 3, get_bits(element) - 1]))
    operands = [value, graph.tosa_constant(amount, element)]
    if name == "logical_left_shift":
        return apply(graph, name, "shli", *operands)
    rounds = choose.chance(0.5)
    meaning, attributes = partial(tosa_spec.shift_right, rounds), f"round = {str(rounds).lower()}"
    return graph.tosa(name, operands, value.shape, element, meaning, attributes)


def mask(graph, value):
    """Select or multiply by a comparison or by a given mask."""
    choose, value = graph.choose, widen(graph, value)
    if choose.chance(0.4):
        holds = draw_other(graph, value, "i1")
    else:
        name = choose.one_of(list(COMPARISONS))
        meaning = partial(arithmetic.compare, ("o" if value.is_float else "s") + COMPARISONS[name])
        operands = choose.permutation([value, draw_other(graph, value)])
        holds = graph.tosa(name, operands, value.shape, "i1", meaning)
    if choose.chance(0.3):
        name = choose.one_of(list(BITWISE))
        holds = apply(
            graph, f"logical_{name}", BITWISE[name], holds, draw_other(graph, value, "i1")
        )
    if choose.chance(0.3):
        negation = partial(arithmetic.apply, "xori", Data("i1", 1))
        holds = graph.tosa("logical_not", [holds], holds.shape, "i1", negation)
    if value.element in CASTS["i1"] and choose.chance(0.4):
        operands = [value, cast(graph, holds, value.element), graph.tosa_constant([0], "i8")]
        return graph.tosa("mul", operands, value.shape, value.element, tosa_spec.multiply)
    operands = [holds, *choose.permutation([value, draw_other(graph, value)])]
    return graph.tosa("select", operands, value.shape, value.element, arithmetic.select)


def casts(graph, value):
    value = cast(graph, value)
    return cast(graph, value) if value.element == "i1" else value


def slice_(graph, value):
    choose = graph.choose
    starts = [choose.small(0, size - 1) for size in value.shape]
    rests = [size - start for size, start in zip(value.shape, starts, strict=True)]
    shape = [rest - choose.small(0, rest - 1) for rest in rests]
    # A size of -1 takes the rest of the dimension.
    sizes = [
        -1 if n == rest and choose.chance(0.3) else n for n, rest in zip(shape, rests, strict=True)
    ]
    box = get_box(starts, shape, [1] * value.rank)
    return graph.tosa("slice", [value, starts, sizes], shape, value.element, lambda x: x[box])


def pad(graph, value):
    amounts = [graph.choose.small(0, 2) for _ in range(2 * value.rank)]
    number = graph.draw_edgy_number(value.element) if graph.choose.chance(0.5) else 0
    return tosa.pad(graph, value, amounts, number)


def concat(graph, value):
    choose = graph.choose
    axis, shape = choose.between(0, value.rank - 1), list(value.shape)
    shape[axis] = choose.between(1, 4)
    parts = [value, value if choose.chance(0.2) else graph.draw_edgy(shape, value.element)]
    shape[axis] = sum(part.shape[axis] for part in parts)
    meaning, attributes = partial(concatenate, axis), f"axis = {axis} : i32"
    return graph.tosa(
        "concat", choose.permutation(parts), shape, value.element, meaning, attributes
    )


def transpose(graph, value):
    order = graph.choose.permutation(range(value.rank))
    shape, meaning = [value.shape[dim] for dim in order], partial(Data.transpose, order=order)
    attributes = f"perms = array<i32: {join(order)}>"
    return graph.tosa("transpose", [value], shape, value.element, meaning, attributes)


def reshape(graph, value):
    shape = graph.refactor(value.shape, graph.choose.between(1, 4))
    meaning = partial(Data.reshape, shape=shape)
    return graph.tosa("reshape", [value, shape], shape, value.element, meaning)


def flip(graph, value):
    return tosa.reverse(graph, value, graph.choose.between(0, value.rank - 1))


def write_chain(graph, ops):
    """Apply a few of `ops`, and often one of them twice."""
    choose = graph.choose
    value = graph.take_edgy(ELEMENTS, choose.between(1, 4))
    for _ in range(choose.small(1, 3)):
        op = choose.one_of(ops)
        for _ in range(choose.between(1, 2)):
            value = op(graph, value)
    return value


def elementwise(graph):
    return [write_chain(graph, [binary, multiply, casts, negate, clamp, unary, mask])]


def moves(graph):
    value = write_chain(graph, [slice_, pad, concat, transpose, reshape, flip])
    return [slice_(graph, value) if graph.choose.chance(0.4) else value]

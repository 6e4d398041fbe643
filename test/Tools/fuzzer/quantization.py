"""Conversions between floats and quantised integers, and from sums back to narrow integers."""

from functools import partial

import numpy as np

from . import tosa_spec
from .data import get_bits


def dequantize(graph, value, dim=None):
    """Return f32 values of about 1, with a scale for each index of `dim` if it is given."""
    choose = graph.choose
    unsigned = choose.chance(0.3)
    zero_point = choose.one_of([0, 128, 3, 255] if unsigned else [0, 0, -128, 5, 127])
    subtracts_floats = choose.chance(0.4)
    shape = [] if dim is None else [value.shape[dim]]
    scales = (abs(graph.draw_data(shape, "f32")) + 0.25) / 2 ** (get_bits(value.element) - 1)

    def body(x, scale):
        x = graph.cast(x, "f32" if subtracts_floats else "i32", unsigned)
        if zero_point:
            name = "arith.subf" if subtracts_floats else "arith.subi"
            x = graph.apply(name, x, graph.scalar(zero_point, x.element))
        return graph.apply("arith.mulf", graph.cast(x, "f32"), scale)

    dims = [] if dim is None else [dim]
    inputs = [(value, range(value.rank)), (graph.constant(scales, "f32"), dims)]
    return graph.map(value.shape, "f32", inputs, body)


def quantize(graph, value):
    def body(x):
        x = graph.apply("arith.divf", x, graph.scalar(graph.choose.one_of([0.11, 0.03]), "f32"))
        x = graph.apply("arith.addf", x, graph.scalar(graph.choose.one_of([0, -20, 7]), "f32"))
        return graph.cast(x, "i8")

    return graph.pointwise(value, "i8", body)


def rescale(graph, value):
    """Narrow i32 values with `tosa.rescale`."""
    choose = graph.choose
    element = choose.one_of(["i8", "i8", "i8", "i16"])
    per_channel = choose.chance(0.5)
    data = graph.draw_data([value.shape[-1] if per_channel else 1], "i16")
    operands = [
        value,
        graph.tosa_constant(2**30 + abs(data) * 30_011, "i32"),
        graph.tosa_constant(choose.between(36, 41) + data % 2, "i8"),
        graph.tosa_constant(np.zeros(1), "i32"),
        graph.tosa_constant([graph.draw_number("i8") if element == "i8" else 0], element),
    ]
    rounds_twice = choose.chance(0.5)
    attributes = (
        f"input_unsigned = false, output_unsigned = false, scale32 = true, "
        f"per_channel = {str(per_channel).lower()}, "
        f"rounding_mode = {'DOUBLE' if rounds_twice else 'SINGLE'}_ROUND"
    )
    meaning = partial(tosa_spec.rescale, rounds_twice=rounds_twice)
    return graph.tosa("rescale", operands, value.shape, element, meaning, attributes)

"""Steps with control flow: branches, loops and calls, in `scf`, `func` and TOSA."""

from functools import partial

import numpy as np

from . import arithmetic
from .data import Data
from .graph import ELEMENTS
from .ir import Box, format_function, join, typed, types
from .vector import combine


def take_alike(graph, elements=ELEMENTS):
    """Return one to three tensors of one type, of which two may be the same."""
    first = graph.take_edgy(elements)
    return [first] + [
        first if graph.choose.chance(0.3) else graph.draw_edgy(first.shape, first.element)
        for _ in range(graph.choose.between(0, 2))
    ]


def combine_tensors(graph, lhs, rhs):
    if graph.choose.chance(0.5):
        return graph.apply("arith.addf" if lhs.is_float else "arith.addi", lhs, rhs)
    inputs = [(value, range(value.rank)) for value in (lhs, rhs)]
    return graph.map(lhs.shape, lhs.element, inputs, lambda x, y: combine(graph, x, y))


def combine_in_tosa(graph, lhs, rhs):
    name = graph.choose.one_of(["add", "sub"])
    op = name + ("f" if lhs.is_float else "i")
    return graph.tosa(name, [lhs, rhs], lhs.shape, lhs.element, partial(arithmetic.apply, op))


def evolve(graph, values, others=(), merge=combine_tensors):
    """Return a successor of each value: a new one, itself, or another one."""
    choose, known, results = graph.choose, [*values, *others], []
    for value in values:
        kind = choose.one_of(["new", "new", "same", "other"])
        if kind == "new":
            value = merge(graph, value, choose.one_of(known))
        elif kind == "other":
            value = choose.one_of(results + known)
        results.append(value)
    return results


def draw_count(graph, element):
    """Return a scalar from 0 to 3, which is a constant or is known only as the program runs."""
    if not graph.choose.chance(0.4):
        return graph.scalar(graph.choose.one_of([2, 0, 1, 3]), element)
    number = graph.extract(graph.argument([], "i8"), [])
    return graph.cast(graph.apply("arith.andi", number, graph.scalar(3, "i8")), element)


def keep_some(graph, results):
    """Leave some results unused."""
    return [result for result in results if not graph.choose.chance(0.25)] or results[:1]


def choose_between(branches):
    def meaning(condition, *arguments):
        return branches[0 if condition.value.item() else 1](*arguments)

    return meaning


def repeat_while(before, after):
    """`before` returns the condition, and then the arguments of `after`."""

    def meaning(*state):
        while True:
            condition, *state = before(*state)
            if not condition.value.item():
                return state
            state = after(*state)

    return meaning


def write_if(graph, holds, write_then, write_else):
    branches = [graph.block([], write, "scf.yield") for write in (write_then, write_else)]
    text = f"scf.if {holds} -> ($type) {join((block.format() for block in branches), ' else ')}"
    results = graph.declare_like(branches[0].results)
    return graph.append(text, results, choose_between(branches), holds)


def branch(graph):
    """One `scf.if`, or two in a row or nested, on one condition or its opposite."""
    choose, values = graph.choose, take_alike(graph)
    holds = graph.compare("sgt", draw_count(graph, "i32"), graph.scalar(1, "i32"))

    def write(values, depth):
        def body():
            nests = depth and choose.chance(0.2)
            return write(values, depth - 1) if nests else evolve(graph, values)

        negates = choose.chance(0.3)
        condition = graph.apply("arith.xori", holds, graph.scalar(1, "i1")) if negates else holds
        return write_if(graph, condition, body, body)

    for _ in range(choose.small(1, 2)):
        values = write(values, depth=1)
    return keep_some(graph, values)


def bind(arguments, values):
    return join(f"{argument} = {value}" for argument, value in zip(arguments, values, strict=True))


def for_loop(graph):
    choose, starts = graph.choose, take_alike(graph)
    element = choose.one_of(["index", "index", "i32", "i8"])
    low, step = (graph.scalar(choose.one_of(n), element) for n in ([0, 0, 1, -2], [1, 1, 2, 5]))
    high = draw_count(graph, element)

    def body(counter, *values):
        values = evolve(graph, values, starts)
        if choose.chance(0.3):
            term = graph.cast(graph.cast(counter, "i32"), values[0].element)
            values[0] = graph.pointwise(values[0], term.element, lambda x: combine(graph, x, term))
        return values

    counter, *arguments = graph.declare_like([low, *starts])
    block = graph.block([counter, *arguments], body, "scf.yield")

    def meaning(*operands):
        state = operands[3:]
        for number in range(*(int(bound.value) for bound in operands[:3])):
            state = block(Data(element, number), *state)
        return state

    text = (
        f"scf.for {counter} = {low} to {high} step {step} iter_args({bind(arguments, starts)}) "
        f"-> ($type) : {element} {block.format(label=False)}"
    )
    results = graph.append(text, graph.declare_like(starts), meaning, low, high, step, *starts)
    return keep_some(graph, results)


def while_loop(graph):
    """Either region may count, and the first may pass its values on twice and in any order."""
    choose, tensors = graph.choose, take_alike(graph)
    limit, one = draw_count(graph, "i32"), graph.scalar(1, "i32")
    starts = [graph.scalar(0, "i32"), *tensors]
    counting = choose.one_of(["after", "before", "in a branch"])
    # The place in the first region's values of each one that it passes on.
    places = list(range(len(starts)))
    places += [choose.one_of(places) for _ in range(choose.between(0, 2))]
    places = choose.permutation(places)

    def advance(count):
        return [graph.apply("arith.addi", count, one)]

    def write_before(count, *values):
        holds = graph.compare("slt", count, limit)
        values = evolve(graph, values, tensors) if choose.chance(0.5) else values
        if counting == "before":
            (count,) = advance(count)
        elif counting == "in a branch":
            (count,) = write_if(graph, holds, lambda: advance(count), lambda: [limit])
        return [holds, *([count, *values][place] for place in places)]

    def write_after(*passed):
        count, *values = (
            choose.one_of([x for x, place in zip(passed, places, strict=True) if place == wanted])
            for wanted in range(len(starts))
        )
        return [
            *(advance(count) if counting == "after" else [count]),
            *evolve(graph, values, tensors),
        ]

    def write_condition(holds, *passed):
        return f"scf.condition({holds}) {typed(*passed)}"

    before = graph.block(graph.declare_like(starts), write_before, write_condition)
    after = graph.block(graph.declare_like(before.results[1:]), write_after, "scf.yield")
    text = (
        f"scf.while ({bind(before.arguments, starts)}) : ({types(starts)}) -> ($type) "
        f"{before.format(label=False)} do {after.format()}"
    )
    results = graph.declare_like(after.arguments)
    graph.append(text, results, repeat_while(before, after), *starts)
    return keep_some(graph, [x if x.shape else graph.fill(x, [2], "i32") for x in results])


def forall(graph):
    """Compute some of the slices along one dimension, each in a thread of its own."""
    choose, (source, *others) = graph.choose, take_alike(graph)
    start, dim = choose.one_of([source, *others]), choose.between(0, source.rank - 1)
    low, step = choose.small(0, source.shape[dim]), choose.small(1, 2)
    high = source.shape[dim] - choose.small(0, source.shape[dim] - low)
    counter, shared = graph.declare(None, "index"), graph.declare(start.shape, start.element)
    offsets, sizes = [0] * source.rank, list(source.shape)
    offsets[dim], sizes[dim] = counter, 1
    lists = offsets, sizes, [1] * source.rank
    shape = sizes[:dim] + sizes[dim + 1 :] if choose.chance(0.5) else sizes

    def body(*_):
        wholes = source, choose.one_of([source, shared, start])
        parts = [graph.extract_slice(whole, *lists, shape) for whole in wholes]
        return evolve(graph, parts[:1], parts[1:])

    def write_insertion(part):
        return (
            f"scf.forall.in_parallel {{\n  tensor.parallel_insert_slice {part} into "
            f"{shared}{Box(*lists)} : {part.type} into {shared.type}\n}}"
        )

    block = graph.block([counter, shared], body, write_insertion)

    def meaning(whole):
        for number in range(low, high, step):
            whole = Box(*lists).insert(*block(Data("index", number), whole), whole)
        return whole

    text = (
        f"scf.forall ({counter}) = ({low}) to ({high}) step ({step}) "
        f"shared_outs({shared} = {start}) -> ($type) {block.format(label=False)}"
    )
    return [graph.op(text, start.shape, start.element, meaning, start)]


def call(graph):
    """Call a new function once or twice."""
    values = take_alike(graph)
    body = graph.block(graph.declare_like(values), lambda *xs: evolve(graph, xs), "return")
    name = f"@callee{len(graph.callees)}"
    graph.callees.append(format_function(f"private {name}", body))
    for _ in range(graph.choose.between(1, 2)):
        text = f"func.call {name}({join(values)}) : ({types(values)}) -> ($type)"
        values = graph.append(text, graph.declare_like(values), body, *values)
    return keep_some(graph, values)


def draw_tosa_count(graph, shape):
    if not graph.choose.chance(0.5):
        return graph.tosa_constant(np.full(shape, graph.choose.one_of([2, 0, 1, 3])), "i32")
    count = graph.argument(shape, "i32")
    return graph.apply("arith.andi", count, graph.like(count, 3))


def is_greater(graph, lhs, rhs):
    return graph.tosa("greater", [lhs, rhs], lhs.shape, "i1", partial(arithmetic.compare, "sgt"))


def tosa_if(graph):
    values, shape = take_alike(graph, ("f32", "i32")), [1] * graph.choose.between(0, 2)
    holds = is_greater(
        graph, draw_tosa_count(graph, shape), graph.tosa_constant(np.ones(shape), "i32")
    )

    def body(*arguments):
        return evolve(graph, arguments, merge=combine_in_tosa)

    branches = [graph.block(graph.declare_like(values), body, "tosa.yield") for _ in range(2)]
    operands = [holds, *values]
    regions = join(block.format() for block in branches)
    text = f'"tosa.cond_if"({join(operands)}) ({regions}) : ({types(operands)}) -> ($type)'
    results = graph.append(text, graph.declare_like(values), choose_between(branches), *operands)
    return keep_some(graph, results)


def tosa_while(graph):
    values, shape = take_alike(graph, ("f32", "i32")), [1] * graph.choose.between(0, 2)
    starts = [draw_tosa_count(graph, shape), *values]

    def write_condition(count, *_):
        return [is_greater(graph, count, graph.tosa_constant(np.zeros(shape), "i32"))]

    def write_body(count, *arguments):
        operands = [count, graph.tosa_constant(np.ones(shape), "i32")]
        count = graph.tosa("sub", operands, shape, "i32", partial(arithmetic.apply, "subi"))
        return [count, *evolve(graph, arguments, merge=combine_in_tosa)]

    condition, body = (
        graph.block(graph.declare_like(starts), write, "tosa.yield")
        for write in (write_condition, write_body)
    )
    meaning = repeat_while(lambda *state: [*condition(*state), *state], body)
    regions = f"{condition.format()}, {body.format()}"
    text = f'"tosa.while_loop"({join(starts)}) ({regions}) : ($type) -> ($type)'
    return keep_some(graph, graph.append(text, graph.declare_like(starts), meaning, *starts)[1:])

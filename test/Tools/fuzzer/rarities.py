"""Steps that models seldom have, and that often lie on the border between the NPU and the host."""

import numpy as np

from .builder import Unfit
from .data import Data, concatenate
from .ir import Box, join, loops
from .movement import take_ranked
from .reductions import Nest, Pool
from .vector import combine


def draw_position(graph, value):
    return [graph.scalar(graph.choose.between(0, size - 1), "index") for size in value.shape]


def mask(graph):
    """Select by a tensor of i1, which is a result too."""
    lhs = graph.take(elements=("i8", "i16", "i32"))
    rhs = graph.operand(lhs.shape, lhs.element)
    holds = graph.compare("slt", lhs, rhs)
    if graph.choose.chance(0.5):
        graph.export(holds)
    return [graph.select(holds, lhs, rhs)]


def odd_width(graph):
    """Add, multiply or move integers whose width is not that of their storage."""
    value = take_ranked(graph, ("i8", "i32", "i64"))
    element = graph.choose.one_of(["i48", "i1", "i4", "i12", "i24"])
    narrow = graph.pointwise(value, element, lambda x: graph.cast(x, element))
    narrow = graph.transpose(narrow, graph.choose.permutation(range(value.rank)))
    if graph.choose.chance(0.5):
        narrow = graph.apply(graph.choose.one_of(["arith.muli", "arith.addi"]), narrow, narrow)
    if graph.choose.chance(0.5):
        graph.export(narrow)
    unsigned = graph.choose.chance(0.5)
    return [graph.pointwise(narrow, "i64", lambda x: graph.cast(x, "i64", unsigned))]


def scalar_operand(graph):
    """Take one element of a tensor, and fill, pad or combine with it."""
    value = take_ranked(graph)
    scalar, element = graph.extract(value, draw_position(graph, value)), value.element
    kind = graph.choose.one_of(["capture", "fill", "splat", "pad", "insert"])
    if kind == "capture":
        return [graph.pointwise(value, element, lambda x: combine(graph, x, scalar))]
    if kind == "fill":
        return [graph.fill(scalar, value.shape, element)]
    if kind == "splat":
        text = f"tensor.splat {scalar} : $type"
        return [graph.op(text, value.shape, element, lambda x: x.broadcast(value.shape), scalar)]
    if kind == "pad":
        low, high = ([graph.choose.small(0, 2) for _ in value.shape] for _ in range(2))
        return [graph.pad(value, low, high, scalar)]
    position = draw_position(graph, value)

    def meaning(whole, piece, *indices):
        return whole.insert(piece, tuple(index.value for index in indices))

    text = f"tensor.insert {scalar} into {value}[{join(position)}] : $type"
    return [graph.op(text, value.shape, element, meaning, value, scalar, *position)]


def many_operands(graph):
    """More inputs or results than one vector command takes."""
    first = graph.take()
    dims, shape, element = loops(range(first.rank)), first.shape, first.element
    inputs = [first, *(graph.operand(shape, element) for _ in range(graph.choose.between(1, 18)))]
    inits = [(graph.empty(shape, element), dims) for _ in range(graph.choose.small(1, 6))]

    def body(total, *others):
        sums = []
        for other in others[: len(inputs) - 1]:
            total = graph.apply("arith.addf" if total.is_float else "arith.addi", total, other)
            sums.append(total)
        return (sums * len(inits))[-len(inits) :]

    return graph.generic(dims, [(value, dims) for value in inputs], inits, body)


def argmax(graph):
    """A reduction with two results, whose order matters."""
    value = take_ranked(graph, ("i8", "i16", "i32"))
    dims = range(value.rank)
    loop = graph.choose.one_of(dims)
    kept = [dim for dim in dims if dim != loop and not graph.choose.chance(0.1)]
    shape, predicate = [value.shape[dim] for dim in kept], graph.choose.one_of(["sgt", "sge"])

    def body(x, best, where):
        index = graph.convert("index_cast", graph.index(loop), "i32")
        pairs = (x, best), (index, where)
        return [graph.select(graph.compare(predicate, x, best), *pair) for pair in pairs]

    def meaning(x, *starts):
        # Each row has the points that reach one element of the results, in the order of the loops.
        order = kept + [dim for dim in dims if dim not in kept]
        both = [x, Data("i32", np.indices(value.shape)[loop])]
        both = [data.transpose(order).reshape([*shape, -1]) for data in both]
        rows = [concatenate(-1, s[..., None], data) for s, data in zip(starts, both, strict=True)]
        if predicate == "sge":
            rows = [row[..., ::-1] for row in rows]
        winners = (*np.indices(shape), rows[0].value.argmax(-1))
        return [row[winners].forget(rows[0].error.any(-1)) for row in rows]

    inits = [(graph.fill(-128, shape, element), loops(kept)) for element in (value.element, "i32")]
    return graph.generic(loops(dims), [(value, loops(dims))], inits, body, meaning)


def generate(graph):
    shape, element = (
        graph.draw_shape(graph.choose.between(1, 4)),
        graph.choose.one_of(["i8", "i32"]),
    )

    def body(*indices):
        lhs, rhs = (
            graph.convert("index_cast", graph.choose.one_of(indices), element) for _ in "lr"
        )
        return [combine(graph, lhs, rhs)]

    block = graph.region(["index"] * len(shape), body, "tensor.yield")

    def meaning():
        return block(*(Data("index", grid) for grid in np.indices(shape)))[0].broadcast(shape)

    return [graph.op(f"tensor.generate {block.format()} : $type", shape, element, meaning)]


def empty_part(graph):
    """Concatenate a slice that has no elements."""
    value = take_ranked(graph)
    dim, sizes = graph.choose.between(0, value.rank - 1), list(value.shape)
    sizes[dim] = 0
    part, box = graph.declare(None, value.element), Box([0] * value.rank, sizes, [1] * value.rank)
    # `declare` would refuse this shape.
    part.shape = tuple(sizes)
    text = f"tensor.extract_slice {value}{box} : {value.type} to $type"
    graph.append(text, [part], lambda x: [box.extract(x, sizes)], value)
    return [graph.concat([part, value], dim)]


def not_finite(graph):
    """Return a max pool and a sum of floats, one of which is infinite or NaN."""
    value = graph.take(3, ("f32",))
    if value.shape[1] < 2:
        raise Unfit
    number = graph.choose.one_of([np.inf, -np.inf, np.nan])
    special = graph.constant(np.full([1, 1, 1], number), "f32")
    offsets = [graph.choose.between(0, size - 1) for size in value.shape]
    image = graph.insert_slice(special, value, offsets, [1, 1, 1])
    shape = [value.shape[0], value.shape[1] - 1, value.shape[2]]
    for kind in ("max", "sum"):
        operands, init = [image, graph.empty([2], "f32")], graph.fill(0, shape, "f32")
        meaning = Pool(
            Nest(zip("nwcW", [*shape, 2], strict=True)), ["n", "w + W", "c"], kind, "nwc"
        )
        graph.export(graph.named(f"pooling_nwc_{kind}", operands, init, meaning))
    return []


def return_again(graph):
    """Return an earlier value, which may be an argument, a constant or a result already."""
    value = graph.take()
    graph.export(value)
    return [value]

"""Steps for the vector engine: elementwise bodies, reductions and lookups.

Float bodies are continuous and do not amplify errors much, so their bounds stay tight in any chain.
"""

from . import arithmetic, reductions
from .builder import Unfit
from .data import FLOATS, INTEGERS, get_bits
from .graph import ELEMENTS
from .ir import loops, typed

FLOAT_BINARY = ("addf", "mulf", "maximumf", "minimumf", "subf", "maxnumf")
FLOAT_UNARY = ("arith.negf", "math.absf", "math.tanh", "math.erf", "math.atan")
INTEGER_BINARY = ("addi", "subi", "muli", "maxsi", "minsi", "maxui", "minui", "andi", "ori", "xori")
INTEGER_BY_CONSTANT = ("shrsi", "shrui", "shli", "divsi", "divui", "remsi", "remui", "floordivsi")


def combine(graph, lhs, rhs):
    """Return a random function of two scalars of one type."""
    choose, element = graph.choose, lhs.element
    kind = choose.one_of(["binary", "binary", "binary", "unary", "select"])
    if kind == "binary":
        name = choose.one_of(FLOAT_BINARY if lhs.is_float else INTEGER_BINARY)
        return graph.apply(f"arith.{name}", lhs, rhs)
    if kind == "select":
        if lhs.is_float:
            return graph.select(
                graph.compare(choose.one_of(["ogt", "ole", "ult"]), lhs, rhs), lhs, rhs
            )
        other = graph.scalar(graph.draw_number(element), element)
        holds = graph.compare(choose.one_of(["slt", "uge", "eq", "sgt"]), lhs, rhs)
        return graph.select(holds, other, lhs)
    if lhs.is_float:
        return graph.apply("arith.addf", graph.apply(choose.one_of(FLOAT_UNARY), lhs), rhs)
    amount = graph.scalar(choose.between(1, 7), element)
    lhs = graph.apply(f"arith.{choose.one_of(INTEGER_BY_CONSTANT)}", lhs, amount)
    return graph.apply("arith.addi", lhs, rhs)


def elementwise(graph):
    """A generic op with broadcast and permuted operands, and up to three results."""
    choose, first = graph.choose, graph.take()
    element, dims = first.element, list(range(first.rank))
    inputs = [(first, loops(dims))]
    for _ in range(choose.between(0, 2)):
        kept = [dim for dim in dims if not choose.chance(0.5)] if choose.chance(0.4) else dims
        kept = choose.permutation(kept) if choose.chance(0.2) else kept
        inputs.append((graph.operand([first.shape[dim] for dim in kept], element), loops(kept)))
    inits = []
    for _ in range(choose.small(1, 3)):
        order = choose.permutation(dims) if choose.chance(0.15) else dims
        make = graph.operand if choose.chance(0.1) else graph.empty
        init = make([first.shape[dim] for dim in order], element)
        inits.append((init, loops(order), make == graph.operand))

    def body(*scalars):
        terms = list(scalars[1 : len(inputs)])
        terms += [x for x, init in zip(scalars[len(inputs) :], inits, strict=True) if init[2]]
        if dims and choose.chance(0.15):
            index = graph.convert("index_cast", graph.index(choose.one_of(dims)), "i32")
            terms.append(graph.cast(index, element))
        while len(terms) < len(inits) or choose.chance(0.3):
            terms.append(graph.scalar(graph.draw_number(element), element))
        values = [scalars[0]]
        for term in terms:
            values.append(combine(graph, values[-1], term))
        return values[-len(inits) :]

    return graph.generic(loops(dims), inputs, [init[:2] for init in inits], body)


def binary(graph):
    """A named op or an `arith` op on whole tensors, as in a residual connection."""
    lhs = graph.take()
    rhs = graph.operand(lhs.shape, lhs.element)
    name = graph.choose.one_of(["add", "mul", "max", "min", "arith"])
    if name == "arith":
        return [graph.apply("arith.addf" if lhs.is_float else "arith.addi", lhs, rhs)]
    op = reductions.get_op_name(name, lhs.is_float)
    init = graph.empty(lhs.shape, lhs.element)
    return [graph.named(name, [lhs, rhs], init, lambda x, y, _: arithmetic.apply(op, x, y))]


def cast(graph):
    return [graph.recast(graph.take(), graph.choose.one_of(ELEMENTS))]


def reduction(graph):
    choose, value = graph.choose, graph.take()
    dims = list(range(value.rank))
    kept = [dim for dim in dims if choose.chance(0.6)]
    kept = choose.permutation(kept) if choose.chance(0.15) else kept
    names = ("addf", "maximumf", "minimumf") if value.is_float else ("addi", *INTEGER_BINARY[2:])
    name, element = choose.one_of(names), value.element
    if get_bits(element) < 32 and choose.chance(0.5):
        element = "f32" if value.is_float else "i32"
    squares = choose.chance(0.2)

    def body(x, total):
        x = graph.cast(x, element)
        if squares:
            x = graph.apply("arith.mulf" if x.is_float else "arith.muli", x, x)
        return [graph.apply(f"arith.{name}", *choose.permutation([total, x]))]

    def meaning(x, start):
        nest = reductions.Nest(zip(loops(dims), value.shape, strict=True))
        x = arithmetic.convert(x, element)
        if squares and name == "addf":
            return [nest.sum_products(x, x, start, loops(kept))]
        if squares:
            x = arithmetic.apply("mulf" if x.is_float else "muli", x, x)
        return [nest.reduce(name, x, start, loops(kept))]

    shape = [value.shape[dim] for dim in kept]
    if choose.chance(0.2):
        init = graph.operand(shape, element)
    else:
        init = graph.fill(graph.draw_number(element), shape, element)
    return graph.generic(loops(dims), [(value, loops(dims))], [(init, loops(kept))], body, meaning)


def softmax(graph):
    value = graph.take(elements=FLOATS[:1])
    if not value.rank:
        raise Unfit
    value = graph.pointwise(value, "f32", lambda x: graph.apply("math.tanh", x))
    dim, init = graph.choose.between(0, value.rank - 1), graph.empty(value.shape, "f32")
    text = f"linalg.softmax dimension({dim}) ins({typed(value)}) outs({typed(init)}) -> $type"
    return [graph.op(text, value.shape, "f32", lambda x: reductions.softmax(x, dim), value)]


def lookup(graph):
    """Read a tensor at indices that follow the loops, but along one dimension."""
    choose = graph.choose
    table = graph.take(choose.between(1, 4))
    dim = choose.between(0, table.rank - 1)
    size, shape = table.shape[dim], list(table.shape)
    kind = choose.one_of(["repeat", "reflect", "replicate", "data"])
    amount = choose.between(1, 3)
    if kind == "reflect" and amount >= size:
        raise Unfit
    shape[dim] = size * amount if kind == "repeat" else size + 2 * amount
    inputs = []
    if kind == "data":
        inputs = [(graph.operand([shape[dim]], choose.one_of(INTEGERS[:2])), [dim])]

    def by(name, x, number):
        return graph.apply(f"arith.{name}", x, graph.scalar(number, "index"))

    def body(*data):
        indices = [graph.index(loop) for loop in range(table.rank)]
        if kind == "data":
            row = by("remui", graph.convert("index_castui", *data, "index"), size)
        elif kind == "repeat":
            row = by("divui", indices[dim], amount)
        elif kind == "replicate":
            row = by("minsi", by("maxsi", by("subi", indices[dim], amount), 0), size - 1)
        else:
            row = by("subi", indices[dim], amount)
            row = graph.apply("arith.maxsi", row, by("muli", row, -1))
            row = graph.apply("arith.minsi", row, by("addi", by("muli", row, -1), 2 * size - 2))
        indices[dim] = row
        return graph.extract(table, indices)

    return [graph.map(shape, table.element, inputs, body)]

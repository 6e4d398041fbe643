"""Steps that invite the folds of `arith`, `math` and `index`: constants, casts and pairs of ops."""

from functools import partial

from . import arithmetic
from .data import FLOATS, INTEGERS, get_bits
from .graph import ELEMENTS
from .vector import FLOAT_BINARY, INTEGER_BINARY

SHIFTS = ("shli", "shrsi", "shrui")
DIVISIONS = ("divsi", "divui", "remsi", "remui", "floordivsi", "ceildivsi", "ceildivui")
INTEGER_PREDICATES = ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")
FLOAT_PREDICATES = tuple(order + name for order in "ou" for name in arithmetic.COMPARISONS)
FLOAT_UNARY = ("absf", "floor", "ceil", "roundeven", "exp", "log", "sin", "cos", "tanh")
# The second op of each undoes the first, or repeats it, for most operands.
FLOAT_PAIRS = (
    ("arith.negf", "arith.negf"),
    ("math.exp", "math.log"),
    ("math.log", "math.exp"),
    ("arith.negf", "math.absf"),
    ("math.floor", "math.ceil"),
)
INVERSES = {
    "addi": ("subi", "addi"),
    "subi": ("addi", "subi"),
    "xori": ("xori",),
    "andi": ("ori", "andi"),
    "muli": ("divsi", "divui", "muli"),
    "shli": ("shrsi", "shrui"),
    "divsi": ("muli", "divsi"),
    "maxsi": ("minsi", "maxui"),
    "addf": ("subf", "addf"),
    "mulf": ("divf", "mulf"),
    "maximumf": ("minimumf", "maxnumf"),
    "minnumf": ("maxnumf", "minnumf"),
}
# The ops of `index`, with those of `arith` that mean the same.
INDEX_OPS = {
    **{name: f"{name}i" for name in ("add", "sub", "mul", "and", "or", "xor", "shl")},
    **{name: f"{name}i" for name in ("maxs", "mins", "maxu", "minu", "shrs", "shru")},
    **{name: f"{name}i" for name in ("divs", "divu", "rems", "remu", "ceildivs", "floordivs")},
}


def on_elements(graph, values, element, body):
    """Apply `body` to whole tensors of one shape, or to their elements in a generic op."""
    if graph.choose.chance(0.4):
        return body(*values)
    inputs = [(value, range(value.rank)) for value in values]
    return graph.map(values[0].shape, element, inputs, body)


def draw_right_side(graph, name, element):
    """Return a number with which the result of the op `name` is defined."""
    if name in SHIFTS:
        return graph.choose.one_of([0, 1, get_bits(element) - 1, 3]) % get_bits(element)
    if name in DIVISIONS:
        return graph.choose.one_of([1, 2, 3, -2, 100, -128])
    return graph.draw_edgy_number(element)


def draw_op(graph, x, known):
    """Combine `x` with a constant, or with one of the `known` values, which include it."""
    choose = graph.choose

    def draw_other():
        if choose.chance(0.5):
            return choose.one_of(known)
        return graph.like(x, graph.draw_edgy_number(x.element))

    kind = choose.one_of(["binary", "binary", "binary", "select", "other"])
    if kind == "select":
        predicate = choose.one_of(FLOAT_PREDICATES if x.is_float else INTEGER_PREDICATES)
        sides = choose.permutation([x, draw_other()])
        holds = graph.compare(predicate, *sides)
        if choose.chance(0.2):
            holds = graph.apply("arith.xori", holds, graph.like(holds, choose.one_of([1, 0])))
        sides = sides if choose.chance(0.5) else [draw_other(), draw_other()]
        return graph.select(holds, *choose.permutation(sides))
    if kind == "other" and x.is_float:
        return graph.apply(f"math.{choose.one_of(FLOAT_UNARY)}", x)
    if kind == "other" and x.element != "i1":
        name = choose.one_of(SHIFTS + DIVISIONS)
        return graph.apply(
            f"arith.{name}", x, graph.like(x, draw_right_side(graph, name, x.element))
        )
    name = choose.one_of((*FLOAT_BINARY, "minnumf", "divf") if x.is_float else INTEGER_BINARY)
    return graph.apply(f"arith.{name}", *choose.permutation([x, draw_other()]))


def algebra(graph):
    """A few ops on constants such as 0, 1 and -1, and on the same value twice."""
    first = graph.take_edgy()
    element = first.element
    values = [first, graph.draw_edgy(first.shape, element)]
    if not first.is_float and graph.choose.chance(0.2):
        element = "i1"
        values = [graph.cast(first, "i1"), graph.draw_edgy(first.shape, "i1")]

    def body(x, y):
        known = [y, x]
        for _ in range(graph.choose.between(1, 4)):
            known.append(draw_op(graph, known[-1], known))
        return known[-1]

    return [on_elements(graph, values, element, body)]


def pair(graph):
    """Two ops that seem to cancel or to merge."""
    choose, value = graph.choose, graph.take_edgy()

    def body(x):
        if x.is_float and choose.chance(0.5):
            first, second = choose.one_of(FLOAT_PAIRS)
            return graph.apply(second, graph.apply(first, x))
        first = choose.one_of([name for name in INVERSES if name.endswith("f") == x.is_float])
        names = [first, choose.one_of(INVERSES[first])]
        # The op that allows the fewest numbers draws one, which the other may share.
        strictest = max(names, key=lambda name: name in SHIFTS + DIVISIONS)
        number = draw_right_side(graph, strictest, x.element)
        for name in names:
            side = draw_right_side(graph, name, x.element) if choose.chance(0.3) else number
            x = graph.apply(f"arith.{name}", x, graph.like(x, side))
        return x

    return [on_elements(graph, [value], value.element, body)]


def casts(graph):
    """A chain of conversions, which often ends in the type that it starts from."""
    choose, value = graph.choose, graph.take_edgy()
    family = FLOATS if value.is_float else (*INTEGERS, "i1", "index", "index")
    chain = [
        choose.one_of(("i1", *ELEMENTS) if choose.chance(0.3) else family)
        for _ in range(choose.between(1, 4))
    ]
    if chain[-1] == "index" or choose.chance(0.5):
        chain.append(value.element)

    def body(x):
        for element in chain:
            pair = {x.element, element}
            if pair & set(FLOATS) and ("index" in pair or (x.is_float and element == "i1")):
                x = graph.cast(x, "i32")
            is_possible = get_bits(x.element) == get_bits(element) and "index" not in pair
            if is_possible and len(pair) == 2 and choose.chance(0.5):
                x = graph.convert("bitcast", x, element)
            else:
                x = graph.cast(x, element, unsigned=choose.chance(0.5))
        return x

    return [on_elements(graph, [value], chain[-1], body)]


def copy(graph):
    """`linalg.copy` converts its elements, and so may those that fill or broadcast before it."""
    choose, value = graph.choose, graph.take_edgy()
    if choose.chance(0.4):
        value = graph.fill(graph.draw_edgy_number(value.element), value.shape, value.element)
    for _ in range(choose.between(1, 2)):
        # No one op converts between f16 and bf16, and few floats fit in an integer.
        floats = ("f32", "f64", value.element) if get_bits(value.element) == 16 else FLOATS
        element = choose.one_of(floats if value.is_float else ELEMENTS)
        unsigned = choose.chance(0.5)
        convert = partial(arithmetic.convert, element=element, unsigned=unsigned)
        attributes = "{cast = #linalg.type_fn<cast_unsigned>} " * unsigned
        init = graph.empty(value.shape, element)
        value = graph.named("copy", [value], init, lambda x, _, f=convert: f(x), attributes)
    return [value]


def index_arithmetic(graph):
    """Ops of the `index` dialect, and perhaps a comparison of what they give."""
    choose, value = graph.choose, graph.take_edgy(INTEGERS)
    compares = choose.chance(0.5)

    def body(x):
        x = graph.cast(x, "index", unsigned=choose.chance(0.3))
        for _ in range(choose.between(1, 3)):
            name = choose.one_of(["sub", "add", "sub", *INDEX_OPS])
            side = graph.scalar(draw_right_side(graph, INDEX_OPS[name], "index"), "index")
            meaning = partial(arithmetic.apply, INDEX_OPS[name])
            x = graph.op(f"index.{name} {x}, {side}", None, "index", meaning, x, side)
        if not compares:
            return graph.cast(x, value.element)
        predicate = choose.one_of(INTEGER_PREDICATES)
        lhs, rhs = choose.permutation([x, graph.scalar(choose.one_of([0, 0, 1, -1]), "index")])
        meaning = partial(arithmetic.compare, predicate)
        return graph.op(f"index.cmp {predicate}({lhs}, {rhs})", None, "i1", meaning, lhs, rhs)

    return [graph.pointwise(value, "i1" if compares else value.element, body)]

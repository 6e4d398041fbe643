"""Steps that models seldom have, and that often lie on the border between the NPU and the host."""

from .builder import Unfit, join, loops, tensor_type, typed
from .movement import take_ranked
from .vector import combine


def draw_position(graph, value):
    return join(graph.scalar(graph.choose.between(0, size - 1), "index") for size in value.shape)


def mask(graph):
    """Select by a tensor of i1, which is a result too."""
    lhs = graph.take(elements=("i8", "i16", "i32"))
    rhs = graph.operand(lhs.shape, lhs.element)
    holds = graph.op(f"arith.cmpi slt, {lhs}, {rhs} : {lhs.type}", lhs.shape, "i1")
    if graph.choose.chance(0.5):
        graph.export(holds)
    text = f"arith.select {holds}, {lhs}, {rhs} : {holds.type}, $type"
    return [graph.op(text, lhs.shape, lhs.element)]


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
    text = f"tensor.extract {value}[{draw_position(graph, value)}] : {value.type}"
    scalar, element = graph.op(text, None, value.element), value.element
    kind = graph.choose.one_of(["capture", "fill", "splat", "pad", "insert"])
    if kind == "capture":
        return [graph.pointwise(value, element, lambda x: combine(graph, x, scalar))]
    if kind == "fill":
        return [graph.named("fill", [scalar], graph.empty(value.shape, element))]
    if kind == "splat":
        return [graph.op(f"tensor.splat {scalar} : $type", value.shape, element)]
    if kind == "pad":
        low, high = ([graph.choose.small(0, 2) for _ in value.shape] for _ in range(2))
        return [graph.pad(value, low, high, scalar)]
    text = f"tensor.insert {scalar} into {value}[{draw_position(graph, value)}] : $type"
    return [graph.op(text, value.shape, element)]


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
        return [graph.select(predicate, x, best, *pair) for pair in ((x, best), (index, where))]

    inits = [(graph.fill(-128, shape, element), loops(kept)) for element in (value.element, "i32")]
    return graph.generic(loops(dims), [(value, loops(dims))], inits, body)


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
    return [graph.op(f"tensor.generate {block} : $type", shape, element)]


def pack(graph):
    """Cut one dimension into tiles, and perhaps join them again."""
    value = take_ranked(graph)
    dim, tile = graph.choose.between(0, value.rank - 1), graph.choose.between(1, 8)
    shape = [*value.shape, tile]
    shape[dim] = -(-shape[dim] // tile)
    filler, tiles = (
        graph.scalar(1, value.element),
        f"inner_dims_pos = [{dim}] inner_tiles = [{tile}]",
    )
    init = graph.empty(shape, value.element)
    text = f"linalg.pack {value} padding_value({typed(filler)}) {tiles} into {init}"
    packed = graph.op(f"{text} : {value.type} -> $type", shape, value.element)
    if not graph.choose.chance(0.5):
        return [packed]
    packed = graph.pointwise(packed, value.element, lambda x: combine(graph, x, x))
    text = f"linalg.unpack {packed} {tiles} into {graph.empty(value.shape, value.element)}"
    return [graph.op(f"{text} : {packed.type} -> $type", value.shape, value.element)]


def loop(graph):
    """Add a tensor to another in an `scf.for`."""
    start = graph.take()
    term = graph.operand(start.shape, start.element)
    low, high, step = (graph.scalar(n, "index") for n in (0, graph.choose.between(0, 3), 1))
    counter, total = graph.declare(None, "index"), graph.declare(start.shape, start.element)
    name = "arith.addf" if start.is_float else "arith.addi"
    body = graph.block(lambda: [graph.apply(name, total, term)], "scf.yield")
    head = (
        f"scf.for {counter} = {low} to {high} step {step} iter_args({total} = {start}) -> ($type)"
    )
    return [graph.op(f"{head} {{\n{body}  }}", start.shape, start.element)]


def empty_part(graph):
    """Concatenate a slice that has no elements."""
    value = take_ranked(graph)
    dim, sizes = graph.choose.between(0, value.rank - 1), list(value.shape)
    sizes[dim] = 0
    name, kind = graph.declare(None, value.element), tensor_type(sizes, value.element)
    box = f"{[0] * value.rank} {sizes} {[1] * value.rank}"
    graph.lines.append(f"{name} = tensor.extract_slice {value}{box} : {value.type} to {kind}")
    text = f"tensor.concat dim({dim}) {name}, {value} : ({kind}, {value.type}) -> $type"
    return [graph.op(text, value.shape, value.element)]


def not_finite(graph):
    """Return a max pool and a sum of floats, one of which is infinite or NaN."""
    value = graph.take(3, ("f32",))
    if value.shape[1] < 2:
        raise Unfit
    bits = graph.choose.one_of(["0x7F800000", "0xFF800000", "0x7FC00000"])
    special = graph.op(f"arith.constant dense<{bits}> : $type", [1, 1, 1], "f32")
    offsets = [graph.choose.between(0, size - 1) for size in value.shape]
    image = graph.insert_slice(special, value, offsets, [1, 1, 1])
    shape = [value.shape[0], value.shape[1] - 1, value.shape[2]]
    for kind in ("max", "sum"):
        operands = [image, graph.empty([2], "f32")]
        graph.export(graph.named(f"pooling_nwc_{kind}", operands, graph.fill(0, shape, "f32")))
    return []


def return_again(graph):
    """Return an earlier value, which may be an argument, a constant or a result already."""
    value = graph.take()
    graph.export(value)
    return [value]

"""Steps that invite the folds of `tensor`: slices of and into what other moves give."""

import numpy as np

from .ir import typed
from .movement import draw_box
from .vector import combine


def as_scalars(graph, numbers, chance):
    """Give some of the numbers as operands, which a fold may turn into attributes."""
    return [graph.scalar(n, "index") if graph.choose.chance(chance) else n for n in numbers]


def draw_unit_box(choose, shape):
    """Like `draw_box`, but many sizes are 1, and many offsets 0."""
    offsets, sizes, steps = draw_box(choose, shape)
    if choose.chance(0.3):
        offsets = [0] * len(shape)
    return offsets, [1 if choose.chance(0.25) else size for size in sizes], steps


def hide_sizes(graph, sizes):
    """Return the sizes of a box, and the shape of its tensor, without and with hidden sizes.

    The shape leaves out some sizes of 1.
    """
    given = as_scalars(graph, sizes, graph.choose.one_of([0, 0, 0.5]))
    kept = [dim for dim, size in enumerate(given) if size != 1 or not graph.choose.chance(0.5)]
    hidden = [sizes[dim] if given[dim] == sizes[dim] else "?" for dim in kept]
    return given, [sizes[dim] for dim in kept], hidden


def extract(graph, value):
    offsets, sizes, steps = draw_unit_box(graph.choose, value.shape)
    chance = graph.choose.one_of([0, 0.4])
    offsets, steps = (as_scalars(graph, numbers, chance) for numbers in (offsets, steps))
    sizes, shape, hidden = hide_sizes(graph, sizes)
    value = graph.extract_slice(value, offsets, sizes, steps, hidden)
    return graph.cast_shape(value, shape) if "?" in hidden else value


def put(graph, whole, offsets, sizes, steps, get_piece):
    """`get_piece` takes a shape."""
    chance = graph.choose.one_of([0, 0.4])
    offsets, steps = (as_scalars(graph, numbers, chance) for numbers in (offsets, steps))
    sizes, shape, hidden = hide_sizes(graph, sizes)
    piece = get_piece(shape)
    piece = graph.cast_shape(piece, hidden) if "?" in hidden else piece
    return graph.insert_slice(piece, whole, offsets, steps, sizes)


def draw_filler(graph, value):
    # A fold often needs the fillers of two ops to be the same.
    return graph.choose.one_of([0, 0, 0, 1, -1]) if value.element != "i1" else 0


def overwrite(graph, value):
    """Write a box once or twice, and perhaps read it or one beside it back."""
    choose = graph.choose
    offsets, sizes, steps = draw_unit_box(choose, value.shape)

    def get_piece(shape):
        if choose.chance(0.3):
            source = offsets if choose.chance(0.5) else [0] * value.rank
            return graph.extract_slice(value, source, sizes, steps, shape)
        return graph.draw_edgy(shape, value.element)

    for _ in range(choose.between(1, 2)):
        value = put(graph, value, offsets, sizes, steps, get_piece)
        steps = [1] * value.rank if choose.chance(0.3) else steps
    return graph.extract_slice(value, offsets, sizes, steps) if choose.chance(0.3) else value


def place(graph, value):
    """Insert the value into a larger tensor, which is mostly a fill."""
    choose, sizes = graph.choose, list(value.shape)
    if value.rank < 4 and choose.chance(0.3):
        sizes.insert(choose.between(0, value.rank), 1)
    offsets, steps = ([choose.small(low, 2) for _ in sizes] for low in (0, 1))
    shape = [o + size * step for o, size, step in zip(offsets, sizes, steps, strict=True)]
    if choose.chance(0.3):
        whole = graph.draw_edgy(shape, value.element)
    else:
        whole = graph.fill(draw_filler(graph, value), shape, value.element)
    if choose.chance(0.5):
        return graph.insert_slice(value, whole, offsets, steps, sizes)
    return put(graph, whole, offsets, sizes, steps, lambda shape: graph.reshape(value, shape))


def pad(graph, value):
    low, high = ([graph.choose.small(0, 2) for _ in value.shape] for _ in range(2))
    return graph.pad(value, low, high, draw_filler(graph, value))


def concat(graph, value):
    choose = graph.choose
    dim, shape = choose.between(0, value.rank - 1), list(value.shape)
    shape[dim] = choose.between(1, 4)
    other = value if choose.chance(0.2) else graph.draw_edgy(shape, value.element)
    whole = graph.concat(choose.permutation([value, other]), dim)
    if not choose.chance(0.3):
        return whole
    # A slice with the shape of one part, which need not be that part.
    offsets = [0] * value.rank
    offsets[dim] = choose.one_of([0, other.shape[dim], 1])
    return graph.extract_slice(whole, offsets, value.shape, [1] * value.rank)


def transpose(graph, value):
    return graph.transpose(value, graph.choose.permutation(range(value.rank)))


def regroup(graph, value):
    """Merge two neighbouring dimensions, or split one."""
    dim, shape = graph.choose.between(0, value.rank - 1), list(value.shape)
    if dim + 1 < value.rank and (value.rank > 4 or graph.choose.chance(0.5)):
        shape[dim : dim + 2] = [shape[dim] * shape[dim + 1]]
    else:
        outer = graph.choose.one_of([n for n in range(1, shape[dim] + 1) if shape[dim] % n == 0])
        shape[dim : dim + 1] = [outer, shape[dim] // outer]
    groups = [[index] for index in range(max(len(shape), value.rank))]
    groups[dim : dim + 2] = [[dim, dim + 1]]
    return graph.regroup(value, shape, groups)


def broadcast(graph, value):
    added, shape = graph.choose.between(0, value.rank), list(value.shape)
    shape.insert(added, graph.choose.between(1, 3))
    return graph.broadcast(value, shape, [dim for dim in range(len(shape)) if dim != added])


def cast_shape(graph, value):
    """Hide some sizes, then others, and reveal them again."""
    shape = value.shape
    for _ in range(graph.choose.between(1, 2)):
        value = graph.cast_shape(value, ["?" if graph.choose.chance(0.5) else n for n in shape])
    return graph.cast_shape(value, shape)


class Tiling:
    """How `linalg.pack` cuts a shape into tiles, and `linalg.unpack` joins them."""

    def __init__(self, choose, shape):
        rank = len(shape)
        dims = choose.permutation(range(rank))[: choose.small(1, min(rank, 2))]
        tiles = {dim: choose.one_of([2, 1, 4, 3, 8, shape[dim]]) for dim in dims}
        outer = choose.permutation(range(rank)) if choose.chance(0.3) else list(range(rank))
        # Each dimension is split in two, and then these are put in `order`.
        self.split = []
        for dim, size in enumerate(shape):
            self.split += [-(-size // tiles.get(dim, 1)), tiles.get(dim, 1)]
        self.order = [2 * dim for dim in outer] + [2 * dim + 1 for dim in dims]
        self.packed = [self.split[axis] for axis in self.order]
        self.order += [2 * dim + 1 for dim in range(rank) if dim not in dims]
        self.shape, self.padded = list(shape), np.reshape(self.split, (rank, 2)).prod(1).tolist()
        self.text = f"outer_dims_perm = {outer} " * (outer != sorted(outer))
        self.text += f"inner_dims_pos = {dims} inner_tiles = {list(tiles.values())}"

    def pack(self, graph, value):
        filler = graph.scalar(draw_filler(graph, value), value.element)
        high = np.subtract(self.padded, self.shape).tolist()
        pads = any(high) or graph.choose.chance(0.3)

        def meaning(data, padding):
            data = data.pad([0] * value.rank, high, padding)
            return data.reshape(self.split).transpose(self.order).reshape(self.packed)

        text = f"linalg.pack {value} " + f"padding_value({typed(filler)}) " * pads
        text += (
            f"{self.text} into {graph.empty(self.packed, value.element)} : {value.type} -> $type"
        )
        return graph.op(text, self.packed, value.element, meaning, value, filler)

    def unpack(self, graph, value):
        def meaning(data):
            data = data.reshape([self.split[axis] for axis in self.order])
            data = data.transpose(np.argsort(self.order)).reshape(self.padded)
            return data[tuple(map(slice, self.shape))]

        init = graph.empty(self.shape, value.element)
        text = f"linalg.unpack {value} {self.text} into {init} : {value.type} -> $type"
        return graph.op(text, self.shape, value.element, meaning, value)


def pack(graph, value):
    """Cut it into tiles, and perhaps join them again."""
    tiling = Tiling(graph.choose, value.shape)
    packed = tiling.pack(graph, value)
    if not graph.choose.chance(0.5):
        return packed
    if graph.choose.chance(0.5):
        packed = graph.pointwise(packed, value.element, lambda x: combine(graph, x, x))
    return tiling.unpack(graph, packed)


def unpack(graph, value):
    """Join new tiles into the shape of the value, and perhaps cut them again."""
    tiling = Tiling(graph.choose, value.shape)
    value = tiling.unpack(graph, graph.draw_edgy(tiling.packed, value.element))
    return tiling.pack(graph, value) if graph.choose.chance(0.3) else value


MOVES = [
    *[extract] * 5,
    *[overwrite, place, pad, concat, transpose, regroup] * 2,
    broadcast,
    cast_shape,
    pack,
    unpack,
]
# Pairs that upstream has a pattern for.
PAIRS = [
    (pad, place),
    (transpose, transpose),
    (pad, pack),
    *((first, extract) for first in (extract, pad, concat, unpack, place, regroup)),
]


def apply_moves(graph, value, moves):
    for move in moves:
        if not 0 < value.rank < 6:
            break
        value = move(graph, value)
    return value


def chain(graph):
    """A few moves in a row, whose results have no other use."""
    choose, value = graph.choose, graph.take_edgy()
    if choose.chance(0.1):
        value = graph.fill(draw_filler(graph, value), value.shape, value.element)
    if choose.chance(0.4):
        moves = choose.one_of(PAIRS)
    else:
        moves = [choose.one_of(MOVES) for _ in range(choose.between(1, 4))]
    return [apply_moves(graph, value, moves)]

"""Steps that only move elements."""

from .graph import ELEMENTS
from .ir import loops


def take_ranked(graph, elements=ELEMENTS):
    value = graph.take(elements=elements)
    return value if value.rank else graph.reshape(value, [1])


def draw_box(choose, shape):
    """Return the offsets, sizes and steps of a slice."""
    offsets, sizes, steps = [0] * len(shape), list(shape), [1] * len(shape)
    for dim, size in enumerate(shape):
        if choose.chance(0.5):
            offsets[dim], steps[dim] = choose.small(0, size - 1), choose.small(1, 3)
            most = (size - 1 - offsets[dim]) // steps[dim] + 1
            sizes[dim] = most - choose.small(0, most - 1)
    return offsets, sizes, steps


def transpose(graph):
    value = graph.take()
    return [graph.transpose(value, graph.choose.permutation(range(value.rank)))]


def reshape(graph):
    return [graph.take(graph.choose.between(1, 5))]


def pad(graph):
    value = take_ranked(graph)
    low, high = ([graph.choose.small(0, 3) for _ in value.shape] for _ in range(2))
    return [graph.pad(value, low, high, graph.draw_number(value.element))]


def extract_slice(graph):
    value = take_ranked(graph)
    offsets, sizes, steps = draw_box(graph.choose, value.shape)
    shape = [size for size in sizes if size > 1] if graph.choose.chance(0.3) else sizes
    return [graph.extract_slice(value, offsets, sizes, steps, shape)]


def insert_slice(graph):
    """Overwrite parts of the latest value, or place it in a larger one."""
    choose, value = graph.choose, take_ranked(graph)
    if choose.chance(0.5):
        for _ in range(choose.between(1, 3)):
            offsets, sizes, steps = draw_box(choose, value.shape)
            value = graph.insert_slice(graph.operand(sizes, value.element), value, offsets, steps)
        return [value]
    offsets = [choose.small(0, 3) for _ in value.shape]
    steps = [choose.small(1, 2) for _ in value.shape]
    shape = [o + size * step for o, size, step in zip(offsets, value.shape, steps, strict=True)]
    if choose.chance(0.5):
        whole = graph.operand(shape, value.element)
    else:
        whole = graph.fill(graph.draw_number(value.element), shape, value.element)
    return [graph.insert_slice(value, whole, offsets, steps)]


def concat(graph):
    choose, first = graph.choose, take_ranked(graph)
    dim, parts, shape = choose.between(0, first.rank - 1), [first], list(first.shape)
    for _ in range(choose.small(1, 3)):
        shape[dim] = choose.between(1, 9) if choose.chance(0.4) else first.shape[dim]
        parts.append(graph.operand(shape, first.element))
    return [graph.concat(choose.permutation(parts), dim)]


def broadcast(graph):
    value = graph.take(graph.choose.between(1, 4))
    added, shape = graph.choose.between(0, value.rank), list(value.shape)
    shape.insert(added, graph.choose.between(1, 5))
    return [graph.broadcast(value, shape, [dim for dim in range(len(shape)) if dim != added])]


def remap(graph):
    """A copy whose indexing map reverses, strides, shifts or divides. The last is for the host."""
    value = take_ranked(graph)
    dims, shape = loops(range(value.rank)), list(value.shape)
    dim = graph.choose.between(0, value.rank - 1)
    indices, size, loop = list(dims), shape[dim], dims[dim]
    indices[dim], shape[dim] = graph.choose.one_of(
        [
            (f"{size - 1} - {loop}", size),
            (f"{loop} * 2", (size + 1) // 2),
            (f"{loop} + 1", size - 1),
            (f"{loop} floordiv 2", size * 2),
        ]
    )
    inits = [(graph.empty(shape, value.element), dims)]
    return graph.generic(dims, [(value, indices)], inits, lambda x, _: [x])

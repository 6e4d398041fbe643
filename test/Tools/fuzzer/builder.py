"""Writes a function on tensors one op at a time, both as text and as a computation in NumPy."""

from functools import partial
from math import prod

import numpy as np

from . import arithmetic
from .data import FLOATS, UNKNOWN, Data, concatenate, get_bits
from .ir import Block, Box, Op, Value, encode, format_function, join, literal, loops, typed, types
from .reductions import Nest

MOST_ELEMENTS = 40_000
MOST_PRODUCTS = 1_500_000


class Unfit(Exception):
    """The op that is being written cannot be valid, or would take too long to run."""


def identity(data):
    return data


class Builder:
    """A function that is being written. Ops go to the innermost open region."""

    def __init__(self, scale=1):
        """Its tensors and its ops may be `scale` times as large as the usual limits."""
        self.scale = scale
        self.arguments = []
        self.ops = []
        # The text of the functions that it calls.
        self.callees = []
        self._count = 0
        self._counters = []

    def declare(self, shape, element):
        sizes = [size for size in shape or () if size != "?"]
        if not 0 < prod(max(size, 0) for size in sizes) <= MOST_ELEMENTS * self.scale:
            raise Unfit
        self._count += 1
        return Value(f"%v{self._count}", None if shape is None else tuple(shape), element)

    def declare_like(self, values):
        return [self.declare(value.shape, value.element) for value in values]

    def limit_products(self, count):
        if count > MOST_PRODUCTS * self.scale:
            raise Unfit

    def append(self, text, results, meaning, *operands):
        """Append an op with any number of results, whose types `text` may refer to as `$type`."""
        text = f"{join(results)} = {text.replace('$type', types(results))}"
        self.ops.append(Op(text, results, meaning, operands))
        return results

    def op(self, text, shape, element, meaning, *operands):
        """Append an op with one result, which is `meaning` of the data of `operands`."""
        results = [self.declare(shape, element)]
        return self.append(text, results, lambda *data: [meaning(*data)], *operands)[0]

    def block(self, arguments, body, terminator):
        """Return the ops that `body` writes. It takes `arguments`, and returns what to yield.

        `terminator` is the name of the last op, or a function that gives its text.
        """
        outer, self.ops = self.ops, []
        try:
            results = body(*arguments)
            text = terminator(*results) if callable(terminator) else f"{terminator} {typed(*results)}"
            return Block(arguments, self.ops, results, text)
        finally:
            self.ops = outer

    def region(self, elements, body, terminator):
        """Likewise, for a `body` that takes scalars."""
        return self.block([self.declare(None, element) for element in elements], body, terminator)

    def scalar(self, number, element):
        data = Data(element, number)
        return self.op(f"arith.constant {literal(data)} : $type", None, element, lambda: data)

    def constant(self, array, element):
        data = Data(element, array)
        text = f"arith.constant dense<{encode(data)}> : $type"
        return self.op(text, data.shape, element, lambda: data)

    def apply(self, name, *operands):
        """Append an op whose operands and result have one type."""
        first, meaning = operands[0], partial(arithmetic.apply, name.partition(".")[2])
        text = f"{name} {join(operands)} : $type"
        return self.op(text, first.shape, first.element, meaning, *operands)

    def convert(self, name, value, element):
        if name == "bitcast":
            meaning = partial(arithmetic.bitcast, element=element)
        else:
            meaning = partial(arithmetic.convert, element=element, unsigned="ui" in name)
        text = f"arith.{name} {value} : {value.type} to $type"
        return self.op(text, value.shape, element, meaning, value)

    def like(self, value, number):
        """Return a constant with the type of `value`, which is a tensor or a scalar."""
        if value.shape is None:
            return self.scalar(number, value.element)
        return self.constant(np.full(value.shape, number), value.element)

    def cast(self, value, element, unsigned=False):
        """Convert a value. A float is rounded and saturates, so the result is always defined."""
        if value.element == element:
            return value
        widens = get_bits(element) > get_bits(value.element)
        if value.is_float and element in FLOATS:
            if get_bits(element) == get_bits(value.element):
                return self.cast(self.cast(value, "f32"), element)
            return self.convert("extf" if widens else "truncf", value, element)
        if value.is_float:
            value = self.apply("math.roundeven", value)
            value = self.apply("arith.minnumf", value, self.like(value, 127))
            value = self.apply("arith.maxnumf", value, self.like(value, -128))
            return self.convert("fptosi", value, element)
        if element in FLOATS:
            return self.convert("uitofp" if unsigned else "sitofp", value, element)
        if "index" in (element, value.element):
            return self.convert("index_castui" if unsigned else "index_cast", value, element)
        extension = "extui" if unsigned else "extsi"
        return self.convert(extension if widens else "trunci", value, element)

    def compare(self, predicate, lhs, rhs):
        text = f"arith.cmp{'f' if lhs.is_float else 'i'} {predicate}, {lhs}, {rhs} : {lhs.type}"
        return self.op(text, lhs.shape, "i1", partial(arithmetic.compare, predicate), lhs, rhs)

    def select(self, holds, if_true, if_false):
        operands = holds, if_true, if_false
        text = f"arith.select {join(operands)} : {holds.type}, $type"
        return self.op(text, if_true.shape, if_true.element, arithmetic.select, *operands)

    def index(self, loop):
        return self.op(f"linalg.index {loop} : $type", None, "index", identity, self._counters[loop])

    def extract(self, value, indices):
        text = f"tensor.extract {value}[{join(indices)}] : {value.type}"
        return self.op(text, None, value.element, Data.look_up, value, *indices)

    def empty(self, shape, element):
        data = Data(element, 0, UNKNOWN)
        return self.op("tensor.empty() : $type", shape, element, partial(data.broadcast, tuple(shape)))

    def named(self, name, inputs, init, meaning, attributes=""):
        """`meaning` takes the data of the inputs and then that of `init`."""
        text = f"linalg.{name} {attributes}ins({typed(*inputs)}) outs({typed(init)}) -> $type"
        return self.op(text, init.shape, init.element, meaning, *inputs, init)

    def fill(self, filler, shape, element):
        """`filler` is a number or a scalar."""
        if not isinstance(filler, Value):
            filler = self.scalar(filler, element)
        init = self.empty(shape, element)
        return self.named("fill", [filler], init, lambda x, _: x.broadcast(init.shape))

    def generic(self, dims, inputs, inits, body, meaning=None):
        """`inputs` and `inits` pair values with their indices. Return a list of results.

        An op that reduces needs a `meaning`, which returns a list. Otherwise `body` gives it.
        """
        operands = inputs + inits
        counters = self._counters = [Value(dim, None, "index") for dim in dims]
        block = self.region([value.element for value, _ in operands], body, "linalg.yield")

        def run_block(*tensors):
            sizes = dict(zip(inits[0][1], tensors[len(inputs)].shape, strict=True))
            nest = Nest({dim: sizes[dim] for dim in dims})
            for counter in counters:
                counter.data = Data("index", nest.counters[counter.name])
            results = block(*map(nest.read, tensors, (indices for _, indices in operands)))
            return list(map(nest.write, results, (indices for _, indices in inits)))

        maps = join(f"affine_map<({join(dims)}) -> ({join(indices)})>" for _, indices in operands)
        kinds = join('"parallel"' if dim in inits[0][1] else '"reduction"' for dim in dims)
        ins = f"ins({typed(*(value for value, _ in inputs))}) " if inputs else ""
        text = (
            f"linalg.generic {{indexing_maps = [{maps}],\n"
            f"    iterator_types = [{kinds}]}}\n"
            f"    {ins}outs({typed(*(value for value, _ in inits))}) {block.format()} -> ($type)"
        )
        results = self.declare_like(value for value, _ in inits)
        return self.append(text, results, meaning or run_block, *(value for value, _ in operands))

    def map(self, shape, element, inputs, body):
        """Compute each element from `inputs`, which pair values with the loops that index them."""
        dims = loops(range(len(shape)))
        inputs = [(value, loops(indices)) for value, indices in inputs]
        inits = [(self.empty(shape, element), dims)]
        return self.generic(dims, inputs, inits, lambda *scalars: [body(*scalars[:-1])])[0]

    def pointwise(self, value, element, body):
        return self.map(value.shape, element, [(value, range(value.rank))], body)

    def broadcast(self, value, shape, dims):
        """`dims` are the dimensions of the result that `value` has, in order."""
        added = [dim for dim in range(len(shape)) if dim not in dims]
        init = self.empty(shape, value.element)
        text = f"linalg.broadcast ins({typed(value)}) outs({typed(init)}) dimensions = {added}"

        def meaning(data):
            return data.move(partial(np.expand_dims, axis=added)).broadcast(init.shape)

        return self.op(text, shape, value.element, meaning, value)

    def transpose(self, value, order):
        if order == sorted(order):
            return value
        init = self.empty([value.shape[dim] for dim in order], value.element)
        text = f"linalg.transpose ins({typed(value)}) outs({typed(init)}) permutation = {order}"
        return self.op(text, init.shape, value.element, partial(Data.transpose, order=order), value)

    def reshape(self, value, shape):
        if value.shape == tuple(shape):
            return value
        if not value.rank or not shape:
            return self.regroup(value, shape, [])
        if value.rank > 1:
            value = self.regroup(value, [prod(shape)], [list(range(value.rank))])
        return self.regroup(value, shape, [list(range(len(shape)))]) if len(shape) > 1 else value

    def regroup(self, value, shape, groups):
        if len(shape) < value.rank:
            text = f"tensor.collapse_shape {value} {groups}"
        else:
            text = f"tensor.expand_shape {value} {groups} output_shape {list(shape)}"
        meaning = partial(Data.reshape, shape=tuple(shape))
        return self.op(f"{text} : {value.type} into $type", shape, value.element, meaning, value)

    def cast_shape(self, value, shape):
        """Hide sizes from the type of `value`, or reveal them."""
        text = f"tensor.cast {value} : {value.type} to $type"
        return self.op(text, shape, value.element, identity, value)

    def pad(self, value, low, high, filler):
        """`filler` is a number or a scalar."""
        if not any(low + high):
            return value
        if not isinstance(filler, Value):
            filler = self.scalar(filler, value.element)
        block = self.region(["index"] * value.rank, lambda *_: [filler], "tensor.yield")
        shape = list(map(sum, zip(low, value.shape, high, strict=True)))
        text = f"tensor.pad {value} low{low} high{high} {block.format()} : {value.type} to $type"
        return self.op(text, shape, value.element, lambda x, y: x.pad(low, high, y), value, filler)

    def concat(self, parts, dim):
        shape = list(parts[0].shape)
        shape[dim] = sum(part.shape[dim] for part in parts)
        text = f"tensor.concat dim({dim}) {join(parts)} : ({types(parts)}) -> $type"
        return self.op(text, shape, parts[0].element, partial(concatenate, dim), *parts)

    def extract_slice(self, value, offsets, sizes, steps, shape=None):
        """The box has numbers or scalars. `shape` may leave out sizes of 1."""
        box, shape = Box(offsets, sizes, steps), tuple(sizes if shape is None else shape)
        text = f"tensor.extract_slice {value}{box} : {value.type} to $type"
        return self.op(text, shape, value.element, lambda x: box.extract(x, shape), value)

    def insert_slice(self, piece, whole, offsets, steps, sizes=None):
        box = Box(offsets, piece.shape if sizes is None else sizes, steps)
        text = f"tensor.insert_slice {piece} into {whole}{box} : {piece.type} into $type"
        return self.op(text, whole.shape, whole.element, box.insert, piece, whole)

    def tosa(self, name, operands, shape, element, meaning, attributes=""):
        """A list among `operands` is a `!tosa.shape`, which `meaning` does not get."""
        tensors = [item for item in operands if not isinstance(item, list)]
        operands = [self._shape(item) if isinstance(item, list) else item for item in operands]
        text = f"tosa.{name} {join(operands)} {{{attributes}}} : ({types(operands)}) -> $type"
        return self.op(text, shape, element, meaning, *tensors)

    def tosa_constant(self, array, element):
        data = Data(element, array)
        text = f'"tosa.const"() <{{values = dense<{encode(data)}> : $type}}> : () -> $type'
        return self.op(text, data.shape, element, lambda: data)

    def _shape(self, sizes):
        values = f"dense<{sizes}> : tensor<{len(sizes)}xindex>"
        text = f"tosa.const_shape {{values = {values}}} : () -> $type"
        return self.op(text, None, f"!tosa.shape<{len(sizes)}>", lambda: None)

    def finish(self, results):
        """Return the text of the program, and the body of its function."""
        body = Block(self.arguments, self.ops, results, f"return {typed(*results)}")
        return join([format_function("@main", body), *self.callees], "\n"), body

"""Writes the text of a function on tensors, one op at a time."""

from dataclasses import dataclass
from math import prod

import numpy as np

FLOATS = ("f32", "f16", "bf16", "f64")
INTEGERS = ("i8", "i32", "i16", "i64")
MOST_ELEMENTS = 40_000
MOST_PRODUCTS = 1_500_000


class Unfit(Exception):
    """The op that is being written cannot be valid, or would take too long to run."""


def join(items, separator=", "):
    return separator.join(map(str, items))


def get_bits(element):
    return int(element.lstrip("bfi"))


def tensor_type(shape, element):
    return f"tensor<{join([*shape, element], 'x')}>"


def loops(indices):
    return [f"d{index}" for index in indices]


@dataclass(frozen=True)
class Value:
    """A tensor, or without a shape, a scalar."""

    name: str
    shape: tuple | None
    element: str

    def __str__(self):
        return self.name

    @property
    def type(self):
        return self.element if self.shape is None else tensor_type(self.shape, self.element)

    @property
    def rank(self):
        return len(self.shape)

    @property
    def is_float(self):
        return self.element in FLOATS


def typed(*values):
    return f"{join(values)} : {join(value.type for value in values)}"


def literal(number, element):
    return f"{number:.8e}" if element in FLOATS else str(int(number))


def encode(array, element):
    """Return the elements of a dense attribute."""
    if array.size <= 1:
        return literal(array.item(), element)
    if element == "bf16":
        array = (array.astype("<f4").view("<u4") >> 16).astype("<u2")
    else:
        array = array.astype(f"<{element[0]}{get_bits(element) // 8}")
    return f'"0x{array.tobytes().hex()}"'


class Builder:
    """A function that is being written. Ops go to the innermost open region."""

    def __init__(self, scale=1):
        """Its tensors and its ops may be `scale` times as large as the usual limits."""
        self.scale = scale
        self.arguments = []
        self.lines = []
        self._count = 0

    def declare(self, shape, element):
        if not 0 < prod(max(size, 0) for size in shape or ()) <= MOST_ELEMENTS * self.scale:
            raise Unfit
        self._count += 1
        return Value(f"%v{self._count}", None if shape is None else tuple(shape), element)

    def limit_products(self, count):
        if count > MOST_PRODUCTS * self.scale:
            raise Unfit

    def argument(self, shape, element):
        self.arguments.append(self.declare(shape, element))
        return self.arguments[-1]

    def op(self, text, shape, element):
        """Append an op with one result, whose type `text` may refer to as `$type`."""
        result = self.declare(shape, element)
        self.lines.append(f"{result} = {text.replace('$type', result.type)}")
        return result

    def block(self, body, terminator):
        """Return the text of the ops that `body` writes. It returns the values to yield."""
        outer, self.lines = self.lines, []
        try:
            results = body()
            return "".join(f"    {line}\n" for line in [*self.lines, f"{terminator} {typed(*results)}"])
        finally:
            self.lines = outer

    def region(self, elements, body, terminator):
        """Likewise, for a `body` that takes scalars."""
        arguments = [self.declare(None, element) for element in elements]
        head = join(f"{argument}: {argument.type}" for argument in arguments)
        return f"{{\n  ^bb0({head}):\n{self.block(lambda: body(*arguments), terminator)}  }}"

    def scalar(self, number, element):
        return self.op(f"arith.constant {literal(number, element)} : $type", None, element)

    def constant(self, array, element):
        array = np.asarray(array)
        return self.op(
            f"arith.constant dense<{encode(array, element)}> : $type", array.shape, element
        )

    def apply(self, name, *operands):
        """Append an op whose operands and result have one type."""
        first = operands[0]
        return self.op(f"{name} {join(operands)} : $type", first.shape, first.element)

    def convert(self, name, value, element):
        return self.op(f"arith.{name} {value} : {value.type} to $type", value.shape, element)

    def cast(self, value, element, unsigned=False):
        """Convert a scalar. A float is rounded and saturates, so the result is always defined."""
        if value.element == element:
            return value
        widens = get_bits(element) > get_bits(value.element)
        if value.is_float and element in FLOATS:
            if get_bits(element) == get_bits(value.element):
                return self.cast(self.cast(value, "f32"), element)
            return self.convert("extf" if widens else "truncf", value, element)
        if value.is_float:
            value = self.apply("math.roundeven", value)
            value = self.apply("arith.minnumf", value, self.scalar(127, value.element))
            value = self.apply("arith.maxnumf", value, self.scalar(-128, value.element))
            return self.convert("fptosi", value, element)
        if element in FLOATS:
            return self.convert("uitofp" if unsigned else "sitofp", value, element)
        extension = "extui" if unsigned else "extsi"
        return self.convert(extension if widens else "trunci", value, element)

    def select(self, predicate, lhs, rhs, if_true, if_false):
        kind = "cmpf" if lhs.is_float else "cmpi"
        holds = self.op(f"arith.{kind} {predicate}, {lhs}, {rhs} : {lhs.type}", None, "i1")
        return self.op(f"arith.select {holds}, {if_true}, {if_false} : $type", None, if_true.element)

    def index(self, loop):
        return self.op(f"linalg.index {loop} : $type", None, "index")

    def empty(self, shape, element):
        return self.op("tensor.empty() : $type", shape, element)

    def named(self, name, inputs, init, attributes=""):
        text = f"linalg.{name} {attributes}ins({typed(*inputs)}) outs({typed(init)}) -> $type"
        return self.op(text, init.shape, init.element)

    def fill(self, number, shape, element):
        return self.named("fill", [self.scalar(number, element)], self.empty(shape, element))

    def generic(self, dims, inputs, inits, body):
        """`inputs` and `inits` pair values with their indices. Return a list of results."""
        operands = inputs + inits
        maps = join(f"affine_map<({join(dims)}) -> ({join(indices)})>" for _, indices in operands)
        kinds = join('"parallel"' if dim in inits[0][1] else '"reduction"' for dim in dims)
        ins = f"ins({typed(*(value for value, _ in inputs))}) " if inputs else ""
        block = self.region([value.element for value, _ in operands], body, "linalg.yield")
        results = [self.declare(value.shape, value.element) for value, _ in inits]
        self.lines.append(
            f"{join(results)} = linalg.generic {{indexing_maps = [{maps}],\n"
            f"      iterator_types = [{kinds}]}}\n"
            f"      {ins}outs({typed(*(value for value, _ in inits))}) {block}"
            f" -> ({join(result.type for result in results)})"
        )
        return results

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
        return self.op(text, shape, value.element)

    def transpose(self, value, order):
        if order == sorted(order):
            return value
        init = self.empty([value.shape[dim] for dim in order], value.element)
        text = f"linalg.transpose ins({typed(value)}) outs({typed(init)}) permutation = {order}"
        return self.op(text, init.shape, value.element)

    def reshape(self, value, shape):
        if value.shape == tuple(shape):
            return value
        if not value.rank or not shape:
            return self._regroup(value, shape, [])
        if value.rank > 1:
            value = self._regroup(value, [prod(shape)], [list(range(value.rank))])
        return self._regroup(value, shape, [list(range(len(shape)))]) if len(shape) > 1 else value

    def _regroup(self, value, shape, groups):
        if len(shape) < value.rank:
            text = f"tensor.collapse_shape {value} {groups}"
        else:
            text = f"tensor.expand_shape {value} {groups} output_shape {list(shape)}"
        return self.op(f"{text} : {value.type} into $type", shape, value.element)

    def pad(self, value, low, high, filler):
        """`filler` is a number or a scalar."""
        if not any(low + high):
            return value
        if not isinstance(filler, Value):
            filler = self.scalar(filler, value.element)
        block = self.region(["index"] * value.rank, lambda *_: [filler], "tensor.yield")
        shape = list(map(sum, zip(low, value.shape, high, strict=True)))
        text = f"tensor.pad {value} low{low} high{high} {block} : {value.type} to $type"
        return self.op(text, shape, value.element)

    def extract_slice(self, value, offsets, sizes, steps, shape=None):
        text = f"tensor.extract_slice {value}{offsets} {sizes} {steps} : {value.type} to $type"
        return self.op(text, sizes if shape is None else shape, value.element)

    def insert_slice(self, piece, whole, offsets, steps):
        box = f"{offsets} {list(piece.shape)} {steps}"
        text = f"tensor.insert_slice {piece} into {whole}{box} : {piece.type} into $type"
        return self.op(text, whole.shape, whole.element)

    def tosa(self, name, operands, shape, element, attributes=""):
        """A list among `operands` is a `!tosa.shape`."""
        operands = [self._shape(item) if isinstance(item, list) else item for item in operands]
        types = join(operand.type for operand in operands)
        text = f"tosa.{name} {join(operands)} {{{attributes}}} : ({types}) -> $type"
        return self.op(text, shape, element)

    def tosa_constant(self, array, element):
        array = np.asarray(array)
        text = f'"tosa.const"() <{{values = dense<{encode(array, element)}> : $type}}> : () -> $type'
        return self.op(text, array.shape, element)

    def _shape(self, sizes):
        values = f"dense<{sizes}> : tensor<{len(sizes)}xindex>"
        text = f"tosa.const_shape {{values = {values}}} : () -> $type"
        return self.op(text, None, f"!tosa.shape<{len(sizes)}>")

    def finish(self, results):
        arguments = join(f"{argument}: {argument.type}" for argument in self.arguments)
        head = f"func.func @main({arguments}) -> ({join(result.type for result in results)}) {{"
        return join([head, *self.lines, f"return {typed(*results)}"], "\n  ") + "\n}\n"

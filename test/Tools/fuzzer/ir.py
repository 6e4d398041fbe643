"""Values, ops and blocks, which can be both printed as MLIR and run in NumPy."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .data import FLOATS, Data, get_box, to_stored


def join(items, separator=", "):
    return separator.join(map(str, items))


def tensor_type(shape, element):
    return f"tensor<{join([*shape, element], 'x')}>"


def loops(indices):
    return [f"d{index}" for index in indices]


@dataclass(eq=False)
class Value:
    """A tensor, or without a shape, a scalar. A size of "?" is hidden from its type."""

    name: str
    shape: tuple | None
    element: str
    # Set as the function runs. A scalar in a loop nest has its values at all points at once.
    data: Data | None = None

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


@dataclass
class Op:
    text: str
    results: list
    # Takes the data of the operands, and returns a list with that of the results.
    meaning: Callable
    operands: tuple


@dataclass
class Block:
    arguments: list
    ops: list
    results: list
    terminator: str

    def __call__(self, *arguments):
        """Run the ops on the data of the arguments, and return that of the results."""
        for argument, data in zip(self.arguments, arguments, strict=True):
            argument.data = data
        for op in self.ops:
            results = op.meaning(*(operand.data for operand in op.operands))
            for result, data in zip(op.results, results, strict=True):
                result.data = data
        return [result.data for result in self.results]

    @property
    def signature(self):
        return join(f"{argument}: {argument.type}" for argument in self.arguments)

    def format(self, label=True):
        """Return it as a region. Without a `label`, its op must name the arguments."""
        head = f"^bb0({self.signature}):\n" if label and self.arguments else ""
        lines = join([*(op.text for op in self.ops), self.terminator], "\n")
        return f"{{\n{head}  " + lines.replace("\n", "\n  ") + "\n}"


def types(values):
    return join(value.type for value in values)


def typed(*values):
    return f"{join(values)} : {types(values)}"


def literal(data):
    stored = to_stored(data)
    if not data.is_float:
        return str(int(stored))
    if np.isfinite(data.value):
        return np.format_float_scientific(data.value[()], trim="0")
    return f"0x{stored.tobytes()[::-1].hex().upper()}"


def encode(data):
    """Return the elements of a dense attribute."""
    stored = to_stored(data).tobytes()
    first = data[(0,) * len(data.shape)]
    if stored == to_stored(first).tobytes() * data.value.size:
        return literal(first)
    if data.element == "i1":
        return str((-data.value).tolist())
    if data.value.size <= 16:
        return spell_out(data)
    return f'"0x{stored.hex()}"'


def spell_out(data):
    if not data.shape:
        return literal(data)
    return f"[{join(spell_out(data[index]) for index in range(data.shape[0]))}]"


def format_function(name, body):
    head = f"func.func {name}({body.signature}) -> ({types(body.results)})"
    return f"{head} {body.format(label=False)}\n"


class Box:
    """The offsets, sizes and steps of a slice, each of which is a number or a scalar."""

    def __init__(self, *lists):
        self._lists = [list(items) for items in lists]

    def __str__(self):
        return join((f"[{join(items)}]" for items in self._lists), " ")

    def _get_numbers(self):
        return [
            [int(item.data.value) if isinstance(item, Value) else item for item in items]
            for items in self._lists
        ]

    def extract(self, whole, shape):
        """The sizes that `shape` hides are those that are scalars, in order."""
        offsets, sizes, steps = self._get_numbers()
        hidden = (int(size.data.value) for size in self._lists[1] if isinstance(size, Value))
        shape = [next(hidden) if size == "?" else size for size in shape]
        return whole[get_box(offsets, sizes, steps)].reshape(shape)

    def insert(self, piece, whole):
        offsets, sizes, steps = self._get_numbers()
        return whole.insert(piece.reshape(sizes), get_box(offsets, sizes, steps))

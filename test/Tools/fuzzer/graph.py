"""A function that grows by random steps, each of which finds its operands here."""

from contextlib import suppress
from math import prod

import numpy as np

from .builder import Builder, Unfit
from .choices import Choices
from .data import FLOATS, FORMATS, INTEGERS, Data, get_bits, get_range

# The engines' favourite types are listed more than once.
ELEMENTS = ("f32", "i8", "f32", "i8", "f16", *INTEGERS, *FLOATS)


def get_extremes(element):
    """Return the numbers of a type at which ops most often go wrong."""
    if element not in FLOATS:
        low, high = get_range(element)
        return [0, 1, -1, low, high, low + 1]
    form = FORMATS[element]
    return [0, np.nan, np.inf, -np.inf, -0.0, form.smallest, -5 * form.smallest, 0.5, 2.5, -90]


class Graph(Builder):
    def __init__(self, layout=None, scale=1):
        """With a `layout`, it is more like a network: a chain of layers that keep to that."""
        super().__init__(scale)
        self.layout = layout
        self.choose = None
        # The data of the arguments.
        self.inputs = []
        # The arguments and results that later steps may use, and those that none has.
        self._values = []
        self._results = []

    def add(self, step, choices):
        """Append `step(self)`, which returns a list of values, or nothing if it is unfit."""
        self.choose = choices
        lists = (self.arguments, self.inputs, self.ops, self.callees, self._values, self._results)
        before = [list(items) for items in lists]
        with suppress(Unfit):
            values = step(self)
            self._values += values
            self._results += values
            return
        for items, old in zip(lists, before, strict=True):
            items[:] = old

    def export(self, value):
        """Return `value` from the function, without offering it to later steps."""
        self._results.append(value)

    def get_results(self):
        """Return what nothing uses, and what is returned although something does."""
        if not self._results:
            self.add(lambda graph: [graph.argument([1], "i8")], Choices())
        return self._results

    def argument(self, shape, element, scale=1.0, rare=0.1):
        """Add an argument and choose its data. `rare` is the chance that it has extremes."""
        self.arguments.append(self.declare(shape, element))
        data = self._draw_random(shape, element, scale, self.choose.between(1, 15))
        if self.choose.chance(rare):
            data = self._add_extremes(data, element)
        self.inputs.append(Data(element, data))
        return self.arguments[-1]

    def take(self, rank=None, elements=ELEMENTS):
        """Return a value to go on from, mostly a recent one, converted if need be."""
        choose = self.choose
        # Choices come first, so that a step reads the same ones when those before it are dropped.
        if choose.chance(0.05) or not self._values:
            if rank is None:
                rank = 4 if self.layout else choose.between(1, 4)
            shape, element = self.draw_shape(rank), choose.one_of(elements)
            if choose.chance(0.4) and self._values:
                self._values.append(self.constant(self.draw_data(shape, element), element))
            else:
                self._values.append(self.argument(shape, element))
            return self._values[-1]
        branches = choose.chance(0.1 if self.layout else 0.6)
        value = self._values[-choose.small(1, len(self._values)) if branches else -1]
        self._use(value)
        if value.element not in elements:
            value = self.recast(value, choose.one_of(elements))
        return value if rank is None else self.reshape(value, self.refactor(value.shape, rank))

    def operand(self, shape, element, scale=1.0):
        """Return a constant, an argument, or an earlier value that is cut or padded to fit."""
        source = self.choose.one_of(["constant", "constant", "argument", "earlier", "earlier"])
        earlier = [value for value in reversed(self._values) if value.element == element]
        alike = [value for value in earlier if value.shape == tuple(shape)]
        if source == "earlier" and (alike if self.layout else earlier):
            value = self.choose.one_of(alike or earlier)
            self._use(value)
            return self._fit(value, shape)
        if source == "argument":
            value = self.argument(shape, element, scale)
        else:
            value = self.constant(self.draw_data(shape, element, scale), element)
        # Being the oldest, it may be shared, but is seldom gone on from.
        self._values.insert(0, value)
        return value

    def take_edgy(self, elements=ELEMENTS, rank=None):
        """Like `take`, but often return a new and small tensor from `draw_edgy`."""
        choose = self.choose
        if choose.chance(0.5) and self._values:
            value = self.take(rank, elements)
            return value if value.rank else self.reshape(value, [1])
        sizes = [1, 2, 3, 4, 1, 5, 8]
        shape = [choose.one_of(sizes) for _ in range(rank or choose.between(1, 4))]
        return self.draw_edgy(shape, choose.one_of(elements))

    def draw_edgy(self, shape, element, constant=0.3):
        """Return an argument or, with the chance `constant`, a constant that invites a fold."""
        choose = self.choose
        if not choose.chance(constant):
            return self.argument(shape, element, rare=0.7)
        if choose.chance(0.6):
            data = np.full(shape, self.draw_edgy_number(element))
        else:
            data = self._add_extremes(self.draw_data(shape, element), element)
        return (self.tosa_constant if choose.chance(0.5) else self.constant)(data, element)

    def draw_edgy_number(self, element):
        others = [0.25, -2.5] if element in FLOATS else [100, -3]
        return self.choose.one_of([0, 1, -1] * 3 + [2, *others, *get_extremes(element)])

    def recast(self, value, element):
        """Convert a tensor, so that its values stay varied and in range."""

        def body(x):
            if x.is_float and element in INTEGERS:
                x = self.apply("arith.mulf", x, self.scalar(16, x.element))
            if x.is_float or element in INTEGERS:
                return self.cast(x, element)
            x = self.cast(self.cast(x, "i8"), element)
            return self.apply("arith.mulf", x, self.scalar(1 / 64, element))

        return self.pointwise(value, element, body)

    def refactor(self, shape, rank):
        """Merge and split dimensions until there are `rank`."""
        shape = list(shape) or [1]
        while len(shape) > rank:
            dim = self.choose.between(0, len(shape) - 2)
            shape[dim : dim + 2] = [shape[dim] * shape[dim + 1]]
        while len(shape) < rank:
            dim = self.choose.between(0, len(shape) - 1)
            size = shape[dim]
            outer = self.choose.one_of([n for n in range(1, size + 1) if size % n == 0])
            shape[dim : dim + 1] = [outer, size // outer]
        return shape

    def draw_shape(self, rank):
        if self.layout and rank == 4:
            growth = self.scale ** (1 / 3)
            sizes = {"n": self.choose.small(1, 2), "c": self.choose.between(1, int(12 * growth))}
            sizes |= {axis: self.choose.between(1, int(48 * growth)) for axis in "hw"}
            return [sizes[loop] for loop in self.layout]
        budget = self.choose.one_of([60, 600, 2000, 2000, 6000])
        shape = [1] * rank
        for left, dim in zip(range(rank, 0, -1), reversed(range(rank)), strict=True):
            # A leading dimension is often a batch, and so small.
            most = min(budget, round(2.5 * budget ** (1 / left)), 3 if dim == 0 < rank - 2 else 300)
            shape[dim] = self.choose.between(1, max(most, 1))
            if self.choose.chance(0.25):
                shape[dim] = 1 << shape[dim].bit_length() - 1
            budget //= shape[dim]
        return shape

    def draw_data(self, shape, element, scale=1.0):
        if prod(shape) > 20_000 * self.scale:
            raise Unfit
        if self.choose.chance(0.02 if self.layout else 0.1):
            return np.full(shape, self.choose.one_of([0, 1, -1]))
        seed = self.choose.between(0, 15)
        return np.broadcast_to(
            self._draw_random(shape if seed else (), element, scale, seed), shape
        )

    def draw_number(self, element):
        if element in FLOATS:
            return self.choose.one_of([0, 0, 1, -0.5, 2.25])
        return self.choose.one_of([0, 0, 1, -128, 127, -3, 77])

    def _draw_random(self, shape, element, scale, seed):
        """Floats are about 1, but all except a share `scale` of them are multiplied by it.

        As weights of sums of `1 / scale` terms, they keep values near 1. Weights of one size would
        too, but would multiply the bounds on errors many times in each layer.
        """
        # Unlike `Generator`, this class gives the same numbers in every version of NumPy.
        random = np.random.RandomState(seed)
        if element in FLOATS:
            return random.uniform(-1.7, 1.7, shape) * np.where(
                random.rand(*shape) < scale, 1, scale
            )
        bits = get_bits(element)
        if bits > 16 and seed % 4:
            bits = 16
        return random.randint(-(1 << bits - 1), (1 << bits - 1), shape, np.int64)

    def _add_extremes(self, data, element):
        numbers = get_extremes(element)
        # The tolerance follows the largest element, so with these it would hide the others.
        if element in FLOATS and self.choose.chance(0.2):
            largest = FORMATS[element].largest
            numbers += [largest, -largest, largest**0.5, largest / 3]
        # With few kinds, a whole row or window may be NaN or infinite.
        if self.choose.chance(0.4):
            numbers = [self.choose.one_of(numbers) for _ in range(2)]
        share = self.choose.one_of([2 / (np.size(data) + 2), 0.3, 0.9][: 1 if self.layout else 3])
        random, shape = np.random.RandomState(self.choose.between(0, 15)), np.shape(data)
        return np.where(random.random_sample(shape) < share, random.choice(numbers, shape), data)

    def _use(self, value):
        if value in self._results and not self.choose.chance(0.1):
            self._results.remove(value)

    def _fit(self, value, shape):
        if prod(value.shape) == prod(shape):
            return self.reshape(value, shape)
        if value.rank != len(shape) or not shape:
            flat = self._fit(self.reshape(value, [prod(value.shape)]), [prod(shape)])
            return self.reshape(flat, shape)
        sizes = list(map(min, value.shape, shape))
        spare = [have - size for have, size in zip(value.shape, sizes, strict=True)]
        offsets = [self.choose.between(0, most) for most in spare]
        value = self.extract_slice(value, offsets, sizes, [1] * len(shape))
        missing = [want - size for want, size in zip(shape, sizes, strict=True)]
        return self.pad(value, [0] * len(shape), missing, 1)

"""The rows of a sweep: which of them are worth having, and how they are saved."""

import csv
import io
import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from npu._core import Error
from npu._files import save
from npu._frontends import needs_extra

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Point = dict[str, int]
Row = dict[str, Any]

# Overheads and restrictions. Like the keys that end in `_cycles`, more of them is cheaper to build.
_HANDICAPS = {
    "descriptor_bytes",
    "dma_align_bytes",
    "dma_even_strides",
    "dma_pow2_extents",
    "dram_burst_bytes",
    "gather_factor",
}


def _as_text(value: object) -> object:
    """Keeps a spreadsheet from taking a name for a formula."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value


def check_any_ran(rows: Sequence[Row], axes: Sequence[str]) -> None:
    """Fails, with the reason of the last point, if every point has failed."""
    if all(row["error"] is not None for row in rows):
        point = " ".join(f"{key}={str(rows[-1][key]).lower()}" for key in axes)
        place = f"; at {point}" if point else ""
        raise Error(f"every point of the sweep failed{place}: {rows[-1]['error']}")


class Sweep(list[Row]):
    """A list with a dict for each point. `npu.sweep` makes one."""

    def __init__(
        self, rows: Iterable[Row] = (), axes: Sequence[str] = (), inputs: Sequence[bytes] = ()
    ) -> None:
        super().__init__(rows)
        self.axes = list(axes)
        self._inputs = inputs

    def pareto(self, total: str = "cycles") -> list[Row]:
        """Returns the Pareto front, in order.

        A point is on it unless another has no more of `total`, costs no more on any axis, and is
        better in one of these.
        """
        rows = [row for row in self if row["error"] is None]
        if rows and not isinstance(rows[0].get(total), int | float):
            raise Error(f"the rows have no number named {total!r}")
        signs = [-1 if key in _HANDICAPS or key.endswith("_cycles") else 1 for key in self.axes]
        costs = np.array([[row[key] for key in (total, *self.axes)] for row in rows], float)
        costs = costs.reshape(len(rows), 1 + len(signs)) * [1, *signs]
        # What beats a point comes before it in this order, so only the front need be compared.
        front: list[int] = []
        for index in np.lexsort(costs.T):
            rivals, own = costs[front], costs[index]
            if not ((rivals <= own).all(axis=1) & (rivals < own).any(axis=1)).any():
                front.append(int(index))
        return [rows[index] for index in sorted(front)]

    def to_csv(self) -> str:
        """Returns a header and a line for each point."""
        text = io.StringIO()
        writer = csv.writer(text)
        writer.writerows(row.keys() for row in self[:1])
        writer.writerows(map(_as_text, row.values()) for row in self)
        return text.getvalue()

    def save_csv(self, path: str | os.PathLike[str]) -> None:
        save(path, self.to_csv().encode(), self._inputs)

    def plot(self, total: str = "cycles") -> "Figure":
        """Draws `total` against the first axis, with the Pareto front. Needs the `plot` extra."""
        with needs_extra("plot", "a plot"):
            from npu._plot import draw
        return draw(self, self.axes, total, self.pareto(total))

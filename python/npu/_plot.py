"""The picture of a sweep."""

import io
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, LogLocator, NullFormatter

from npu._core import Error

Rows = Sequence[Mapping[str, Any]]

_MAX_LEGEND_LINES = 12
_MAX_TICKS = 9


class _Figure(Figure):
    """Shows itself in a notebook without pyplot, which would keep it alive."""

    def _repr_png_(self) -> bytes:
        return render(self, "png")


def _format(key: str, value: int) -> str:
    if key.endswith("_bytes"):
        for unit, name in ((2**20, "MiB"), (2**10, "KiB")):
            if value >= unit:
                return f"{value / unit:.4g} {name}"
    return str(value)


def _spans_much(values: Sequence[float]) -> bool:
    return bool(values) and 0 < 8 * min(values) <= max(values)


def _draw_lines(plot: Axes, rows: Rows, axes: Sequence[str], total: str) -> None:
    """Draws a line for each combination of the axes after the first."""
    x, *others = axes
    lines = defaultdict(list)
    for row in rows:
        lines[tuple(row[key] for key in others)].append((row[x], row[total]))
    colors = colormaps["viridis"](np.linspace(0, 0.9, len(lines)))
    step = -(-len(lines) // _MAX_LEGEND_LINES)
    for index, values in enumerate(sorted(lines)):
        label = ", ".join(map(_format, others, values)) if index % step == 0 else ""
        xs, ys = zip(*sorted(lines[values]), strict=True)
        plot.plot(xs, ys, marker=".", linewidth=1, color=colors[index], label=label)


def draw(rows: Rows, axes: Sequence[str], total: str, front: Rows) -> Figure:
    if not axes:
        raise Error("a sweep with no axis has nothing to plot")
    x = axes[0]
    fitting = [row for row in rows if row["error"] is None]
    figure = _Figure(figsize=(9, 5), layout="constrained")
    plot = figure.add_subplot(xlabel=x, ylabel=total)
    _draw_lines(plot, fitting, axes, total)
    xs, ys = [row[x] for row in front], [row[total] for row in front]
    plot.plot(xs, ys, "o", fillstyle="none", color="crimson", label="Pareto front")
    if misfits := [row[x] for row in rows if row["error"] is not None]:
        top, edge = [1] * len(misfits), plot.get_xaxis_transform()
        plot.plot(misfits, top, "kx", label="does not fit", transform=edge, clip_on=False)

    values = sorted({row[x] for row in rows})
    if _spans_much(values):
        plot.set_xscale("log", base=2)
    else:
        plot.set_xticks(values[:: -(-len(values) // _MAX_TICKS)])
    plot.xaxis.set_major_formatter(lambda value, _: _format(x, round(value)))
    if _spans_much([row[total] for row in fitting]):
        plot.set_yscale("log")
        plot.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        plot.yaxis.set_minor_formatter(NullFormatter())
    else:
        plot.set_ylim(bottom=0)
    plot.yaxis.set_major_formatter(EngFormatter())
    plot.grid(alpha=0.3, which="both")
    figure.legend(title="\n".join(axes[1:]), loc="outside right upper", frameon=False)
    return figure


def check_format(path: str) -> str:
    """Returns the format that the suffix of `path` names."""
    suffix = path.rpartition(".")[2].lower()
    if suffix not in FigureCanvasAgg.get_supported_filetypes():
        raise Error(f"cannot tell the format of '{path}'; end it in .png, .svg or .pdf")
    return suffix


def render(figure: Figure, suffix: str) -> bytes:
    contents = io.BytesIO()
    figure.savefig(contents, format=suffix)
    return contents.getvalue()

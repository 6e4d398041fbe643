"""Formats Markdown tables, and replaces them in a page."""

import re
from collections.abc import Iterable, Sequence

Cell = str | int


def percent(fraction: float) -> str:
    return f"{fraction:.1%}"


def times(ratio: float) -> str:
    return f"{ratio:.2f}\N{MULTIPLICATION SIGN}"


def seconds(duration: float) -> str:
    return f"{duration:.3f} s"


def milliseconds(duration: float) -> str:
    return f"{duration * 1e3:.2f} ms"


def table(header: Sequence[str], rows: Iterable[Sequence[Cell]], labels: int = 1) -> str:
    """Aligns the first `labels` columns to the left, and the others to the right."""
    lines = [header, *([f"{c:,}" if isinstance(c, int) else c for c in row] for row in rows)]
    columns = []
    for index, cells in enumerate(zip(*lines, strict=True)):
        width = max(3, *map(len, cells))
        align, rule = (str.ljust, "-") if index < labels else (str.rjust, ":")
        head, *body = (align(cell, width) for cell in cells)
        columns.append([head, rule.rjust(width, "-"), *body])
    return "\n".join(f"| {' | '.join(line)} |" for line in zip(*columns, strict=True))


def replace_section(page: str, name: str, text: str) -> str:
    """Returns `page` with `text` between the markers of the experiment `name`."""
    begin, end = f"<!-- begin {name} -->", f"<!-- end {name} -->"
    section = re.search(f"{re.escape(begin)}.*?{re.escape(end)}", page, re.DOTALL)
    if not section:
        raise LookupError(f"the page lacks the markers {begin} and {end}")
    return page.replace(section[0], f"{begin}\n\n{text}\n\n{end}")

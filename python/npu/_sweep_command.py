"""`npu sweep`."""

import argparse
import itertools
import os
import re
from collections.abc import Iterable
from fractions import Fraction

from npu._core import Error, write_files
from npu._files import check_outputs, find_inputs
from npu._frontends import needs_extra
from npu._rows import Sweep
from npu._sweep import sweep

_COLUMNS = ["cycles", "dram_read_bytes", "dram_write_bytes", "mac_utilization", "bound"]
_FLAGS = {"true": True, "false": False}
_NUMBER = re.compile(r"(\d{1,18}(?:\.\d{1,18})?) ?(?:([KMG])(?:i?B)?|B)?", re.IGNORECASE | re.ASCII)
_UNITS = {"": 1, "K": 2**10, "M": 2**20, "G": 2**30}


def _add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = "Plans and times a model for each combination of the axes' values."
    parser.add_argument("model", help="a .tflite, .onnx or MLIR file")
    parser.add_argument(
        "axes",
        nargs="+",
        metavar="KEY=VALUES",
        help="a key of the target, and a list of values or of ranges FIRST:LAST:STEP; "
        "K or KB is 1024, and M or MB its square, as in sram_bytes=48KB,64K:1.5M:64K",
    )
    parser.add_argument("--csv", metavar="FILE", help="save every total; - is standard output")
    parser.add_argument("--plot", metavar="FILE.png|svg|pdf", help="draw the cycles")
    shared = parser.add_argument_group("as for npu run")
    shared.add_argument("--target", metavar="NAME|FILE.json")
    shared.add_argument("--entry", metavar="NAME")
    shared.add_argument("--input-shape", action="append", dest="input_shapes", metavar="SHAPE")
    shared.add_argument("--tile", metavar="SIZES")
    shared.add_argument("--layout", default="auto", metavar="auto|nhwc|nchw")
    shared.add_argument("--buffers", type=int, metavar="N")
    shared.add_argument("--max-chain", type=int, metavar="N")
    for flag in ("--fuse", "--host-fallback"):
        shared.add_argument(flag, choices=_FLAGS, default="true")


def _parse_number(text: str) -> int:
    match = _NUMBER.fullmatch(text)
    if not match:
        raise ValueError(f"'{text}' is no value; write one as 16, 64KB, 1.5M, true or false")
    if re.match(r"0\d", text):
        raise ValueError(
            f"'{text}' starts with a zero; a comma separates values, so write 1000, not 1,000"
        )
    value = Fraction(match[1]) * _UNITS[(match[2] or "").upper()]
    if value.denominator != 1:
        raise ValueError(f"'{text}' is no whole number; the nearest is {round(value)}")
    return int(value)


def _parse_values(text: str) -> Iterable[int]:
    if (flag := _FLAGS.get(text.strip().lower())) is not None:
        return [flag]
    match [_parse_number(part.strip()) for part in text.split(":")]:
        case [value]:
            return [value]
        case [first, last, step] if first <= last and step:
            return range(first, last + 1, step)
    raise ValueError(f"'{text}' is no range; write a rising one as FIRST:LAST:STEP")


def _parse_axes(texts: Iterable[str]) -> dict[str, Iterable[int]]:
    axes: dict[str, Iterable[int]] = {}
    for text in texts:
        key, _, values = text.partition("=")
        if key in axes:
            raise Error(f"the axis '{key}' is given twice")
        try:
            axes[key] = itertools.chain(*map(_parse_values, values.split(",")))
        except ValueError as error:
            raise Error(f"in the axis '{text}': {error}") from None
    return axes


def _format_cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.1%}"
    return f"{value:,}" if type(value) is int else str(value).lower()


def _print_table(rows: Sweep) -> None:
    front = set(map(id, rows.pareto()))
    columns = [*rows.axes, *_COLUMNS]
    lines = [(columns, "")]
    for row in rows:
        cells = [_format_cell(row[key]) for key in (rows.axes if row["error"] else columns)]
        lines.append((cells, row["error"] or "Pareto front" * (id(row) in front)))
    widths = [
        max(map(len, column))
        for column in itertools.zip_longest(*(cells for cells, _ in lines), fillvalue="")
    ]
    for cells, remark in lines:
        print("  ".join([*map(str.rjust, cells, widths), remark]).rstrip())


def run(parser: argparse.ArgumentParser, flags: list[str]) -> None:
    _add_arguments(parser)
    options = vars(parser.parse_intermixed_args(flags))
    axes, csv, plot = _parse_axes(options.pop("axes")), options.pop("csv"), options.pop("plot")
    if taken := axes.keys() & {*options, "executor", "example_inputs"}:
        raise Error(f"'{taken.pop()}' is no key of the target, and so cannot be an axis")
    for flag in ("fuse", "host_fallback"):
        options[flag] = _FLAGS[options[flag]]
    if plot:
        with needs_extra("plot", "a plot"):
            from npu._plot import check_format, render
        suffix = check_format(plot)
    outputs = [os.fsencode(path) for path in (csv, plot) if path]
    check_outputs(outputs, find_inputs(options["model"], options["target"]))

    options.update(axes)
    rows = sweep(**options)
    # The table comes first, so that a file that cannot be written does not lose the work.
    if csv != "-":
        _print_table(rows)
    files = [(os.fsencode(csv), rows.to_csv().encode())] if csv else []
    if plot:
        files.append((os.fsencode(plot), render(rows.plot(), suffix)))
    write_files(files)

"""Compares a trained int8 network's DRAM traffic with that of Arm's Vela."""

import csv
import json
import re
import sys
import time
from collections.abc import Callable
from functools import partial
from math import prod
from pathlib import Path

from .bench import REPEATS, Bench, ToolError, dram_bytes, execute
from .host import describe_host
from .tables import Cell, seconds, table

VELA = (sys.executable, "-m", "ethosu.vela")
VELA_FLAGS = (
    "--accelerator-config=ethos-u65-512",
    "--config=Arm/vela.ini",
    "--system-config=Ethos_U65_High_End",
    "--memory-mode=Dedicated_Sram_256KB",
    "--optimise=Performance",
)


def _wall_seconds(action: Callable[[], object]) -> float:
    durations = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        action()
        durations.append(time.perf_counter() - start)
    return min(durations)


def _input_bytes(model: Path) -> int:
    pattern = r"func\.func @\w+\(%\w+: tensor<([\dx]+)xu?i8>[^%)]*\)"
    signature = re.search(pattern, model.read_text(errors="replace"))
    if not signature:
        raise ToolError(f"{model} must be MLIR text with one 8-bit input of a static shape")
    return prod(map(int, signature[1].split("x")))


def _feature_map_bytes(trace: Path, input_bytes: int) -> tuple[int, int]:
    """Returns the bytes of DRAM read and written, less the reads of constants.

    DRAM holds the constants, the spilled tensors, the input and the results, in that order. So the
    constants end before the lowest store, and before the input, which is the highest data loaded.
    """
    events = json.loads(trace.read_text())["traceEvents"]
    if any(event.get("cat") == "host" for event in events):
        raise ToolError("a layer ran on the host, where the trace does not tell constants apart")

    def spans(category: str) -> list[tuple[int, int, int]]:
        """The start, end and bytes moved of each transfer."""
        result = []
        for event in events:
            if event.get("cat") == category:
                start, width, *levels = event["args"]["dram"]
                end = start + width + sum((extent - 1) * stride for extent, stride in levels)
                result.append((start, end, width * prod(extent for extent, _ in levels)))
        return result

    loads, stores = spans("load"), spans("store")
    input_start = max(end for _, end, _ in loads) - input_bytes
    constants_end = min(input_start, *(start for start, _, _ in stores))
    read = sum(size for _, end, size in loads if end > constants_end)
    return read, sum(size for _, _, size in stores)


def compare(bench: Bench, model: Path, tflite: Path) -> str:
    input_bytes, trace = _input_bytes(model), bench.folder / "trace.json"
    totals: list[list[Cell]] = []
    rows: list[list[Cell]] = []
    for label, flags in (("npu", []), ("npu, `--fuse=false`", ["--fuse=false"])):
        run = partial(bench.run_afresh, model, *flags)
        report = run(f"--trace={trace}")
        read, written = _feature_map_bytes(trace, input_bytes)
        totals.append([label, report["cycles"], report["predicted_cycles"], dram_bytes(report)])
        rows.append([label, read, written, read + written, seconds(_wall_seconds(run))])

    output = bench.folder / "vela"
    duration = _wall_seconds(partial(execute, *VELA, *VELA_FLAGS, f"--output-dir={output}", tflite))
    (path,) = output.glob("*_summary_*.csv")
    (summary,) = csv.DictReader(path.read_text().splitlines())
    read, written = (
        round(float(summary[f"dram_feature_map_{way}_bytes"])) for way in ("read", "write")
    )
    label = f"Vela {execute(*VELA, '--version').stdout.strip()}"
    rows.append([label, read, written, read + written, seconds(duration)])

    return "\n\n".join(
        [
            table(["Compiler", "Cycles", "Predicted", "DRAM bytes"], totals),
            table(
                ["Compiler", "Feature-map bytes read", "Written", "Total", "Time to compile"], rows
            ),
            describe_host(),
        ]
    )

"""Writes the experiments' inputs, and runs the tools on them."""

import json
import re
import shlex
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from string import Template
from typing import Any

from .networks import NETWORKS, Bounds, Network, Shape, Value

ROOT = Path(__file__).resolve().parents[1]
INPUTS = ROOT / "benchmarks/inputs"
REFERENCE_LAYER = ROOT / "examples/reference_layer.mlir"
BALANCED_POINTWISE = INPUTS / "balanced_pointwise.mlir"
NARROW_DEPTHWISE = INPUTS / "narrow_depthwise.mlir"
IMAGE = (1, 224, 224, 3)
REPEATS = 3  # Times on the host are the best of this many.

Report = dict[str, Any]


class ToolError(Exception):
    """A tool failed, or printed something unexpected."""


def execute(*command: str | Path) -> subprocess.CompletedProcess[str]:
    process = subprocess.run(command, capture_output=True, text=True)
    if process.returncode:
        output = process.stderr or process.stdout
        raise ToolError(f"{shlex.join(map(str, command))} failed:\n{output[:2000]}")
    return process


def dram_bytes(report: Report) -> int:
    return int(report["dram_read_bytes"] + report["dram_write_bytes"])


def compute_cycles(report: Report) -> int:
    """The cycles of the busier of the two engines."""
    return int(max(report["matrix_cycles"], report["vector_cycles"]))


def bandwidth_use(report: Report, cycles: int) -> float:
    """The run's DRAM bytes, as a share of what DRAM can move in `cycles`."""
    return dram_bytes(report) / float(cycles * report["target"]["dram_bytes_per_cycle"])


@dataclass(frozen=True)
class Generated:
    path: Path
    network: Network
    result: Value

    def bounds(self, report: Report) -> Bounds:
        """The network's bounds on the target of `report`."""
        return self.network.bounds(self.result, report["target"])


class Bench:
    """Keeps files in `folder`, and remembers what several experiments share."""

    def __init__(self, tools: Path, folder: Path) -> None:
        self.folder = folder
        self.tools = tools
        self._networks: dict[Path, Generated] = {}
        self._reports: dict[tuple[Path, tuple[str, ...]], Report] = {}

    def network(
        self,
        name: str,
        element: str,
        build: Callable[[Network], Value] | None = None,
        shape: Shape = IMAGE,
    ) -> Generated:
        """Writes the network of `build`, or else one of `NETWORKS`, for an input of `shape`."""
        path = self.folder / f"{name}-{element}-{'x'.join(map(str, shape))}.mlir"
        if path not in self._networks:
            network = Network(element, shape)
            result = (build or NETWORKS[name])(network)
            path.write_text(network.take_text(result))
            self._networks[path] = Generated(path, network, result)
        return self._networks[path]

    def instantiate(self, name: str, **values: str | int) -> Path:
        """Fills in the template inputs/`name`.mlir.in."""
        path = self.folder / f"{name}-{'-'.join(map(str, values.values()))}.mlir"
        path.write_text(Template((INPUTS / f"{name}.mlir.in").read_text()).substitute(values))
        return path

    def target(self, **keys: int) -> str:
        """Returns the flag for a target that differs from `edge` in these keys."""
        path = self.folder / f"{'-'.join(f'{key}{value}' for key, value in keys.items())}.json"
        path.write_text(json.dumps(keys))
        return f"--target={path}"

    def run(self, model: Path, *flags: str) -> Report:
        """Counts cycles and bytes, without computing values."""
        if (model, flags) not in self._reports:
            self._reports[model, flags] = self.run_afresh(model, "--timing-only", *flags)
        return self._reports[model, flags]

    def run_afresh(self, model: Path, *flags: str, launcher: Sequence[str] = ()) -> Report:
        """Runs npu-run, as the arguments of `launcher` if there is one."""
        path = self.folder / "report.json"
        execute(*launcher, self.tools / "npu-run", model, f"--report={path}", *flags)
        report: Report = json.loads(path.read_text())
        return report

    def planning_seconds(self, model: Path) -> float:
        """The wall time of the passes that choose layouts, groups and tiles."""
        flags = ["--mlir-timing", "--mlir-timing-display=list", "--emit-bytecode", "-o=/dev/null"]
        timing = execute(self.tools / "npu-opt", model, "--npu-pipeline", *flags).stderr
        passes = re.findall(r"([\d.]+) \([ \d.]+%\) +(?:SelectLayout|Plan)Pass$", timing, re.M)
        if len(passes) != 2:
            raise ToolError(f"npu-opt did not time both planning passes:\n{timing}")
        return sum(map(float, passes))

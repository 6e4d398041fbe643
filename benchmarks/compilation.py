"""How long compiling takes, and how it and a run grow with the model."""

from dataclasses import astuple, dataclass
from functools import partial
from pathlib import Path

from .bench import REPEATS, Bench, Generated, execute
from .host import describe_host
from .networks import NETWORKS, deep_mobilenet_v2
from .tables import Cell, milliseconds, seconds, table, times


@dataclass(frozen=True)
class Cost:
    compile_seconds: float
    run_seconds: float
    peak_bytes: int


def _measure_once(bench: Bench, model: Path, *flags: str) -> tuple[float, float, int]:
    peak = bench.folder / "peak.txt"
    # A child's peak starts at its parent's size, so a small process has to be in between.
    launcher = ["/usr/bin/time", "--format=%M", f"--output={peak}"]
    report = bench.run_afresh(model, *flags, launcher=launcher)
    return report["compile_seconds"], report["run_seconds"], 1024 * int(peak.read_text())


def _measure(bench: Bench, model: Path, *flags: str) -> Cost:
    tries = [_measure_once(bench, model, *flags) for _ in range(REPEATS)]
    return Cost(*map(min, zip(*tries, strict=True)))


def _save_bytecode(bench: Bench, generated: Generated) -> Path:
    path = generated.path.with_suffix(".mlirbc")
    execute(bench.tools / "npu-opt", generated.path, "--emit-bytecode", f"-o={path}")
    return path


def compiling(bench: Bench) -> str:
    rows: list[list[Cell]] = []
    for name, element in [*((name, "i8") for name in NETWORKS), ("ResNet-50", "f32")]:
        path = _save_bytecode(bench, bench.network(name, element))
        full, dry = _measure(bench, path), _measure(bench, path, "--timing-only")
        planning = min(bench.planning_seconds(path) for _ in range(REPEATS))
        sizes = [f"{size / 1e6:.0f} MB" for size in (path.stat().st_size, full.peak_bytes)]
        durations = [seconds(planning), seconds(full.compile_seconds)]
        rows.append([name, element, *sizes, *durations, milliseconds(dry.run_seconds)])
    header = ["Network", "Type", "File", "Peak memory", "Planning", "Compiling"]
    return f"{table([*header, '`--timing-only` run'], rows, labels=2)}\n\n{describe_host()}"


def scaling(bench: Bench) -> str:
    rows: list[list[Cell]] = []
    costs = []
    for depth, side in ((1, 224), (1, 709), (11, 224)):
        build = partial(deep_mobilenet_v2, factor=depth)
        generated = bench.network(f"deep{depth}", "i8", build, (1, side, side, 3))
        costs.append(_measure(bench, _save_bytecode(bench, generated)))
        ratios = (
            times(own / base)
            for own, base in zip(astuple(costs[-1]), astuple(costs[0]), strict=True)
        )
        rows.append([len(generated.network.layers), side * side, *ratios])
    header = ["Layers", "Pixels", "Compiling", "First run", "Peak memory"]
    return f"{table(header, rows, labels=0)}\n\n{describe_host()}"

"""Runs the experiments of docs/benchmarks.md, and prints their tables."""

import argparse
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import npu

from . import compilation, dma, schedules, simulation, vela, whole_networks
from .bench import ROOT, Bench, ToolError
from .tables import replace_section

PAGE = ROOT / "docs/benchmarks.md"
EXPERIMENTS: dict[str, Callable[[Bench], str]] = {
    "networks": whole_networks.networks,
    "targets": whole_networks.targets,
    "inference": simulation.inference,
    "halves": simulation.halves,
    "threads": simulation.threads,
    "compiling": compilation.compiling,
    "scaling": compilation.scaling,
    "ranks": dma.ranks,
    "runs": dma.runs,
    "chains": dma.chains,
    "balance": dma.balance,
    "buffers": schedules.buffers,
    "tiles": schedules.tiles,
    "layouts": schedules.layouts,
    "transposes": schedules.transposes,
}


def parse_arguments() -> argparse.Namespace:
    known = [*EXPERIMENTS, "torch", "vela"]
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__, allow_abbrev=False)
    default = "by default, all but torch, and vela only if --model is given"
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(known)}; {default}")
    parser.add_argument("--update", action="store_true", help="also rewrite the page's tables")
    parser.add_argument("--model", type=Path, metavar="FILE.mlir", help="an int8 network, for vela")
    parser.add_argument(
        "--tflite", type=Path, metavar="FILE.tflite", help="the same network, for Vela to read"
    )
    arguments = parser.parse_intermixed_args()

    for name in arguments.names:
        if name not in known:
            parser.error(f"there is no experiment '{name}'; choose from {', '.join(known)}")
    if arguments.model or arguments.tflite or "vela" in arguments.names:
        for path in (arguments.model, arguments.tflite):
            if not path:
                parser.error("the experiment 'vela' needs both --model and --tflite")
            if not path.is_file():
                parser.error(f"there is no file '{path}'")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    experiments = dict(EXPERIMENTS)
    if "torch" in arguments.names:
        experiments["torch"] = simulation.pytorch
    if arguments.model:
        experiments["vela"] = lambda bench: vela.compare(bench, arguments.model, arguments.tflite)

    failed = []
    with tempfile.TemporaryDirectory(prefix="npu-bench-") as folder:
        bench = Bench(ROOT / "build/bin", Path(folder))
        for name in arguments.names or experiments:
            try:
                text = experiments[name](bench)
                print(f"## {name}\n\n{text}\n", flush=True)
                if arguments.update:
                    page = replace_section(PAGE.read_text("utf-8"), name, text)
                    PAGE.write_text(page, "utf-8")
            except (ToolError, npu.Error, LookupError, OSError) as error:
                print(f"error: {name}: {error}", file=sys.stderr)
                failed.append(name)
    if failed:
        sys.exit(f"error: these experiments failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()

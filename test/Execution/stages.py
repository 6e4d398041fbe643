# RUN: rm -rf %t && mkdir %t && cd %t
# RUN: %python %s %S/../Inputs/two-layers.mlir micro
# RUN: %python %s %S/Cases/nonmonotonic-maps.mlir edge

"""After each pass of the pipeline, the IR prints, parses, and runs with the same result."""

import json
import subprocess
import sys
from pathlib import Path

from pipeline import Pipeline, call_npu_opt

model, target = sys.argv[1:]


def run(path, *flags):
    """Return the cycles and the bytes of the results."""
    outputs = [Path(f"{index}.npy") for index in range(num_results)]
    flags += tuple(f"--output={output}" for output in outputs)
    command = ["npu-run", path, "--report=report.json", *flags]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return json.loads(Path("report.json").read_text())["cycles"], *map(Path.read_bytes, outputs)


num_results = Path(model).read_text().rpartition("return")[2].count("%")
expected = run(model, f"--target={target}", "--check")
stages = Pipeline(f"target={target}").get_stages(model)
assert {"npu-prepare", "npu-tile", "npu-unroll", "convert-npu-to-runtime"} <= stages.keys()

# The pipeline takes any stage too. It ends in the LLVM dialect, as text or as bytecode.
whole = f"--npu-pipeline=target={target}"
call_npu_opt(whole, stages["npu-tile"], "-o=llvm.mlir")
assert "func.func" not in Path("llvm.mlir").read_text()
call_npu_opt(whole, model, "-o=llvm.mlirbc", "--emit-bytecode")

for path in [*stages.values(), "llvm.mlir", "llvm.mlirbc"]:
    assert run(path) == expected, f"the run of {path} differs"

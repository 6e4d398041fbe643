# RUN: rm -rf %t && mkdir %t && cd %t
# RUN: %python %s %S/../Inputs/two-layers.mlir %examples/pingpong.mlir

"""At every stage, an option either has the effect that it has on the source, or is an error."""

import json
import subprocess
import sys
from pathlib import Path

from pipeline import Pipeline, call_npu_opt

model, handwritten = sys.argv[1:]

# Each option, and the pass after which it can no longer be honoured.
OPTIONS = {
    "target=large": "npu-select-layout",
    "tile=h=8,w=8": "npu-plan",
    "layout=nhwc": "npu-plan",
    "buffers=1": "npu-plan",
    "buffers=5": "npu-plan",
    "fuse=false": "npu-plan",
    "max-chain=1": "npu-chain-dma",
}
STAGES = (
    "convert-linalg-to-npu",
    "npu-select-layout",
    "npu-plan",
    "npu-tile",
    "npu-overlap",
    "npu-chain-dma",
    "convert-npu-to-runtime",
)


def run(path, *options):
    command = ["npu-run", path, "--timing-only", "--report=-", *(f"--{o}" for o in options)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def measure(path, *options):
    result = run(path, *options)
    assert result.returncode == 0, result
    report = json.loads(result.stdout)
    return report["cycles"], [layer["buffers"] for layer in report["layers"]]


def expect_refusal(result, option):
    name = "target 'large'" if option == "target=large" else f"option '{option}'"
    assert result.returncode == 1 and f"the {name} comes too late" in result.stderr, result


def get_stages(source, options=""):
    stages = Pipeline(options).get_stages(source)
    call_npu_opt(source, f"--npu-pipeline={options}", "-o=llvm.mlir")
    return {name: stages[name] for name in STAGES if name in stages} | {"llvm": Path("llvm.mlir")}


stages = get_stages(model)
assert [*stages] == [*STAGES, "llvm"]
for option, last in OPTIONS.items():
    for index, (name, path) in enumerate(stages.items()):
        if index >= STAGES.index(last):
            expect_refusal(run(path, option), option)
        elif name == "npu-select-layout":
            # The transposes that it has added stay, so the cycles need not be the source's.
            assert measure(path, option) != measure(path), option
        else:
            assert measure(path, option) == measure(model, option), (name, option)

# What the IR shows to hold needs no record.
for path in stages.values():
    shown = "target=edge", "layout=nchw", "max-chain=32", "host-fallback=false"
    assert measure(path, *shown) == measure(path)

# The passes refuse as the tools do, alone or in the pipeline.
for stage, flag, option in (
    ("npu-plan", "--npu-prepare", "target=large"),
    ("npu-plan", "--npu-select-layout", "layout=nhwc"),
    ("npu-tile", "--npu-plan", "buffers=5"),
    ("npu-chain-dma", "--npu-chain-dma", "max-chain=1"),
    ("llvm", "--npu-pipeline", "target=large"),
    ("llvm", "--npu-pipeline", "fuse=false"),
):
    command = ["npu-opt", stages[stage], f"{flag}={option}"]
    expect_refusal(subprocess.run(command, capture_output=True, text=True, check=False), option)
assert "already compiled for arguments" in run(stages["llvm"], "input-shape=3x3").stderr

# Each stage takes the options that made it, and no other value of them.
made = "target=micro", "tile=w=8,h=4", "layout=nchw", "buffers=1", "max-chain=2", "fuse=false"
expected = measure(model, *made)
for name, path in get_stages(model, " ".join(made)).items():
    assert measure(path, *made) == expected, name
    if name not in STAGES[:2]:
        for option in "tile=h=4", "layout=nhwc", "buffers=2":
            expect_refusal(run(path, option), option)

# Plans for one buffer are not enough once the commands have been overlapped.
path = get_stages(model, "buffers=1")["npu-tile"]
flat = "outline-kernels", "unroll", "legalize-dma", "allocate", "overlap"
passes = (f"--npu-{name}" for name in ("double-buffer", "lower-copies", *flat))
call_npu_opt(path, *passes, "-o=overlapped.mlir")
expect_refusal(run("overlapped.mlir", "buffers=1"), "buffers=1")

# Commands that a user wrote run on any target, and are not planned.
assert measure(handwritten, "target=large") != measure(handwritten)
for option in "tile=h=8", "layout=nchw", "buffers=1", "buffers=3", "fuse=false":
    expect_refusal(run(handwritten, option), option)

# A program with no layer for the NPU has nothing that the planner's options could change.
Path("host.mlir").write_text("""
func.func @main(%x: tensor<64xf32>, %init: tensor<8xf32>) -> tensor<8xf32> {
  %y = linalg.generic {indexing_maps = [affine_map<(i) -> (i * 7 mod 5)>, affine_map<(i) -> (i)>],
                       iterator_types = ["parallel"]}
      ins(%x : tensor<64xf32>) outs(%init : tensor<8xf32>) {
  ^bb0(%element: f32, %out: f32):
    linalg.yield %element : f32
  } -> tensor<8xf32>
  return %y : tensor<8xf32>
}""")
for path in get_stages("host.mlir").values():
    expect_refusal(run(path, "host-fallback=false"), "host-fallback=false")
    assert measure(path, "layout=nchw", "tile=h=8", "buffers=2") == measure("host.mlir")

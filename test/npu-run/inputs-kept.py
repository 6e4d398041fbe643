# RUN: rm -rf %t && mkdir %t && cd %t && %python %s

"""No output of any tool replaces a file that it reads, however the path is spelled."""

import subprocess
from pathlib import Path

import numpy as np

MODEL = """func.func @main(%x: tensor<4xi32>) -> tensor<4xi32> {
  %y = tosa.abs %x : (tensor<4xi32>) -> tensor<4xi32>
  return %y : tensor<4xi32>
}
"""

Path("model.mlir").write_text(MODEL)
Path("my chip.json").write_text('{"lanes": 8}')
Path("chip.json").write_text('{"lanes": 8}')
np.save("x.npy", np.array([-1, 2, -3, 4], np.int32))
Path("outer.rsp").write_text("@inner.rsp")
Path("inner.rsp").write_text("model.mlir")
Path("soft").symlink_to("x.npy")
Path("hard").hardlink_to("x.npy")
Path("here").symlink_to(".")
Path("folder").mkdir()
Path("folder/layers.json").write_text('{"lanes": 8}')
Path("tree/builtin_module_no-symbol-name").mkdir(parents=True)
PRINTED = "tree/builtin_module_no-symbol-name/0_npu-prepare.mlir"
Path(PRINTED).write_text(MODEL)
Path("crash.mlir").write_text(
    MODEL + "{-# external_resources: {mlir_reproducer: "
    '{pipeline: "builtin.module(npu-prepare{target=chip.json})"}} #-}'
)


def read_files():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def expect_refusal(*command, **options):
    before = read_files()
    result = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert result.returncode == 1 and "replace the input" in result.stderr, result
    assert read_files() == before, command


RUN = "npu-run", "model.mlir", "--input=x.npy", "--target=chip.json"
for flag in "--output", "--report", "--trace":
    for path in "model.mlir", "chip.json", "x.npy":
        expect_refusal(*RUN, f"{flag}={path}")
for path in "soft", "hard", "here/x.npy", "folder/../x.npy", Path("x.npy").absolute():
    expect_refusal(*RUN, f"--output={path}")
expect_refusal("npu-run", "model.mlir", "--input=soft", "--output=x.npy")
expect_refusal("npu-run", "model.mlir", "--target=folder/layers.json", "--dump-layers=folder")
# This path leads to the input only once the folder has been made.
expect_refusal(*RUN, "--dump-layers=new", "--output=new/../x.npy")

for flag in "--header", "--weights", "--report":
    expect_refusal("npu-compile", "model.mlir", "--target=chip.json", "-o=a.o", f"{flag}=chip.json")

for tool, flag in ("npu-run", "--report"), ("npu-compile", "-o"), ("npu-opt", "-o"):
    for path in "model.mlir", "outer.rsp", "inner.rsp":
        expect_refusal(tool, "@outer.rsp", flag, path)
    with Path("model.mlir").open() as model:
        expect_refusal(tool, "-", flag, "model.mlir", stdin=model)

for passes in (
    "--npu-prepare=target='my chip.json'",
    '--npu-pipeline=buffers=2 target="my chip.json"',
    "--npu-offload=target={my chip.json}",
    "--pass-pipeline=builtin.module(cse, npu-pipeline {target={my chip.json} buffers=2})",
    "-p=builtin.module(func.func(npu-plan{fuse=false}),npu-prepare{target='my chip.json'})",
):
    expect_refusal("npu-opt", "model.mlir", passes, "-o", "here/my chip.json")
expect_refusal("npu-opt", "crash.mlir", "--run-reproducer", "-o=chip.json")
for flag in "--mlir-generate-reproducer", "--remarks-output-file", "--log-actions-to":
    expect_refusal("npu-opt", "model.mlir", f"{flag}=model.mlir")
expect_refusal("npu-opt", PRINTED, "--mlir-print-ir-after-all", "--mlir-print-ir-tree-dir=tree")

# The name of a built-in target is no file.
Path("micro").write_text("old")
subprocess.run(["npu-run", "model.mlir", "--target=micro", "--report=micro"], check=True)
assert '"cycles"' in Path("micro").read_text()

# A file that the shell has opened for appending keeps what it had.
Path("log").write_text("earlier\n")
with Path("log").open("a") as log:
    subprocess.run([*RUN, "--report=/dev/stdout"], stdout=log, check=True)
assert Path("log").read_text().startswith("earlier\n{")

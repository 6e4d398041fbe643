# RUN: rm -rf %t && mkdir %t && cd %t
# RUN: %python %s %S/../Inputs/two-layers.mlir micro all
# RUN: %python %s %examples/reference_layer.mlir edge 16

"""Each dependency of a compiled program is needed: without it, both checkers find a race."""

import random
import re
import subprocess
import sys
from pathlib import Path

from pipeline import Pipeline

model, target, count = sys.argv[1:]
VERIFY, RUN = ["npu-opt", "--npu-verify"], ["npu-run", "--timing-only"]


def check(tool, program):
    return subprocess.run([*tool, "-"], input=program, capture_output=True, text=True, check=False)


source = Pipeline(f"target={target}").get_stages(model)["npu-chain-dma"]
program = Path(source).read_text()
assert check(VERIFY, program).returncode == check(RUN, program).returncode == 0

dependencies = [
    (clause, token)
    for clause in re.finditer(r" after\((.*?)\)", program)
    for token in clause[1].split(", ")
]
assert len(dependencies) >= 16
if count != "all":
    dependencies = random.Random(0).sample(dependencies, int(count))

for clause, token in dependencies:
    rest = ", ".join(other for other in clause[1].split(", ") if other != token)
    before, after = program[: clause.start()], program[clause.end() :]
    for tool in (VERIFY, RUN):
        result = check(tool, f"{before} after({rest}){after}")
        line = before.count("\n") + 1
        found = re.search(rf":{line}:\d+: error: race: .*:\d+:\d+: note: the ", result.stderr, re.S)
        assert result.returncode == 1 and found, f"{source}:{line} without {token}: {result}"

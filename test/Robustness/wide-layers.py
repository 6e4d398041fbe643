# RUN: rm -rf %t && mkdir %t && cd %t && %python %s

"""A layer may have 64 operands, of which any may stay in SRAM."""

import subprocess
from pathlib import Path

import numpy as np

ONE = "memref<64xi32>"


def add(inputs, output):
    terms = [f"%e{i}" for i in range(len(inputs))]
    sums = "".join(
        f"%s{i + 1} = arith.addi {f'%s{i}' if i else terms[0]}, {term} : i32\n"
        for i, term in enumerate(terms[1:])
    )
    return f"""npu.map <{", ".join("a" * len(inputs))} -> a> {", ".join(inputs)} into {output}
          : {", ".join([ONE] * (len(inputs) + 1))} {{
        ^bb0({", ".join(f"{term}: i32" for term in terms)}):
          {sums} npu.yield %s{len(terms) - 1} : i32
        }}\n"""


def run(num_maps):
    """Each map adds 14 times the argument to the sum so far, and the last its double too."""
    inner = "".join(f"%t{i} = npu.alloc : {ONE}\n" for i in range(num_maps))
    for i in range(num_maps):
        inner += add([f"%t{i - 1}" if i else "%x", *["%x"] * 14], f"%t{i}")
    Path("model.mlir").write_text(f"""func.func @main(%x: {ONE}) -> {ONE} {{
      %double = npu.alloc : {ONE}
      %y = npu.alloc : {ONE}
      npu.layer "first" {{ {add(["%x", "%x"], "%double")} }}
      npu.layer "wide" {{ {inner} {add([f"%t{num_maps - 1}", "%double"], "%y")} }}
      return %y : {ONE}
    }}""")
    command = ["npu-run", "model.mlir", "--input=x.npy", "--output=y.npy"]
    return subprocess.run(command, capture_output=True, text=True)


x = np.arange(64, dtype=np.int32)
np.save("x.npy", x)
assert (result := run(4)).returncode == 0, result
np.testing.assert_array_equal(np.load("y.npy"), (1 + 4 * 14 + 2) * x)
assert "takes its layer past 64 operands" in run(5).stderr

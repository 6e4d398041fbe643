# RUN: rm -rf %t && mkdir %t && cd %t && %python %s

"""The bits of storage above an integer's width reach no result, and must be its extension."""

import subprocess
from pathlib import Path

import numpy as np

PROGRAM = """
func.func @main(%x: tensor<4xTYPE>) -> (tensor<4xi64>, tensor<4xi64>) {
  %on_npu = arith.extui %x : tensor<4xTYPE> to tensor<4xi64>
  %on_host = tensor.generate {
  ^bb0(%i: index):
    %element = tensor.extract %x[%i] : tensor<4xTYPE>
    %wide = arith.extui %element : TYPE to i64
    tensor.yield %wide : i64
  } : tensor<4xi64>
  return %on_npu, %on_host : tensor<4xi64>, tensor<4xi64>
}"""


def run(bits, array):
    Path("model.mlir").write_text(PROGRAM.replace("TYPE", f"i{bits}"))
    np.save("x.npy", array)
    flags = ["--input=x.npy", "--output=npu.npy", "--output=host.npy", "--check"]
    return subprocess.run(["npu-run", "model.mlir", *flags], capture_output=True, text=True)


for bits, dtype in (4, "i1"), (12, "i2"), (20, "i4"), (48, "i8"):
    values = [-(2 ** (bits - 1)), -1, 1, 2**bits - 1]
    assert run(bits, np.array(values, dtype)).returncode == 0
    for path in "npu.npy", "host.npy":
        assert np.load(path).tolist() == [value % 2**bits for value in values], (bits, path)

    for value in 2**bits, values[0] - 1:
        error = run(bits, np.array([0, 0, value, 0], dtype)).stderr
        assert f"element 2 of argument 0 is {value}, which does not fit in 'i{bits}'" in error, (
            error
        )

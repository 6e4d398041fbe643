# RUN: rm -rf %t && mkdir %t && cd %t && %python %s

"""npu-run reads every form of array that NumPy writes, and NumPy reads what npu-run writes."""

import subprocess
from pathlib import Path

import numpy as np


def run_identity(tensor, contents=None):
    """Pass x.npy through a model that returns its argument."""
    if contents is not None:
        Path("x.npy").write_bytes(contents)
    Path("y.npy").unlink(missing_ok=True)
    model = f"func.func @main(%x: {tensor}) -> {tensor} {{ return %x : {tensor} }}"
    command = ["npu-run", "-", "--input=x.npy", "--output=y.npy"]
    return subprocess.run(command, input=model, capture_output=True, text=True, check=False)


def save(array, version=None):
    with Path("x.npy").open("wb") as file:
        np.lib.format.write_array(file, array, version)
    return Path("x.npy").read_bytes()


def expect_same(tensor, array, version=None):
    save(array, version)
    result = run_identity(tensor)
    assert result.returncode == 0, result
    returned = np.load("y.npy")
    assert (returned.dtype, returned.shape) == (array.dtype.newbyteorder("="), array.shape)
    np.testing.assert_array_equal(returned, array)


def expect_error(contents, message):
    result = run_identity("tensor<2x3x4xf32>", contents)
    assert result.returncode == 1 and "error: " in result.stderr, result
    assert message in result.stderr, result
    assert not Path("y.npy").exists()


values = np.arange(-12, 12).reshape(2, 3, 4)
floats = values.astype("f4")
DTYPES = {"i1": "?", "i8": "i1", "ui8": "u1", "i16": "i2", "i32": "i4", "i64": "i8"}
for element, dtype in (DTYPES | {"f16": "f2", "f32": "f4", "f64": "f8"}).items():
    expect_same(f"tensor<2x3x4x{element}>", values.astype(dtype))
expect_same("tensor<2x3x4xbf16>", (floats.view("u4") >> 16).astype("u2").view("V2"))
expect_same("tensor<2x3x4xf32>", np.asfortranarray(floats))
expect_same("tensor<2x3x4xf32>", floats.astype(">f4"))
expect_same("tensor<2x3x4xi16>", np.asfortranarray(values.astype(">i2")))
expect_same("tensor<2x3x4xf32>", floats, (2, 0))
expect_same("tensor<2x3x4xf32>", floats, (3, 0))
expect_same("tensor<?x3x?xf32>", floats)
expect_same("tensor<24xf32>", floats.ravel())
expect_same("tensor<f32>", np.array(1.5, "f4"))
expect_same("tensor<0x3xf32>", np.zeros((0, 3), "f4"))

whole = save(floats)
expect_error(b"", "not a .npy file")
expect_error(b"1, 2, 3\n", "not a .npy file")
expect_error(whole[:6] + b"\x09" + whole[7:], "the .npy format 9 is not one of")
expect_error(whole[:20], "does not describe a plain array")
expect_error(whole[:-1], "takes 96 bytes, but the file has 95")
expect_error(whole + b"\0", "takes 96 bytes, but the file has 97")
expect_error(whole.replace(b"(2, 3, 4)", b"(2000000000,)"), "limit for a tensor is 4294967296")
expect_error(save(values.astype("c8")), "the dtype '<c8' is unsupported")
expect_error(save(np.zeros(2, "f4,i4")), "does not describe a plain array")
expect_error(save(values.astype("f8")), "xf32>', but the input given for it is 'tensor<2x3x4xf64>'")
expect_error(save(floats.reshape(4, 3, 2)), "<2x3x4xf32>', but the shape given for it is 4x3x2")

"""Check that a model, compiled for another processor and run under QEMU, gives npu-run's bits.

Flags that are not listed here go to npu-compile. The model may have no matrix commands.
"""

import argparse
import re
import shlex
import subprocess
from pathlib import Path

import numpy as np
from deploy import ROOT, run

SOURCES = [ROOT / "test/Deployment/Inputs/firmware/main.c", ROOT / "lib/Runtime/Runtime.c"]


def make_input(header, name, rng):
    """Return random bits, so that denormals, infinities and ties all occur.

    Every other float is of ordinary size, and an f16 takes each of its values in turn.
    """
    shape, element = re.search(rf"/\* {name}: tensor<((?:\d+x)*)(\w+)> \*/", header).groups()
    shape = [int(size) for size in shape.split("x")[:-1]]
    dtype, count = np.dtype(f"{element[0]}{int(element[1:]) // 8}"), int(np.prod(shape))
    if element == "f16":
        return np.arange(count, dtype="u2").view(dtype).reshape(shape)
    values = np.frombuffer(rng.bytes(count * dtype.itemsize), dtype).copy()
    if dtype.kind == "f":
        values[::2] = (rng.standard_normal(count) * 2.0 ** rng.integers(-26, 18, count))[::2]
    return values.reshape(shape)


def pad(data):
    return data + bytes(-len(data) % 8)


def main():
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("model")
    parser.add_argument("--cc", required=True, type=shlex.split, help="with its flags")
    parser.add_argument("--emulator", required=True, type=shlex.split, help="with its flags")
    args, flags = parser.parse_known_args()

    run("npu-compile", args.model, *flags, "-o", "model.o", "--header=model.h")
    if any(flag.startswith("--triple=thumb") for flag in flags):
        # Told of a Cortex-M, the linker would not let it call a library in Arm's other encoding.
        run("llvm-objcopy", "--remove-section=.ARM.attributes", "model.o")
    header = Path("model.h").read_text()
    arguments = re.findall(r"\*(arg\d+)[,)]", header)
    results = re.findall(r"\*(result\d+)[,)]", header)
    rng = np.random.default_rng(0)
    for name in arguments:
        np.save(name, make_input(header, name, rng))
    files = [f"--input={name}.npy" for name in arguments]
    run("npu-run", args.model, *files, *(f"--output={name}.npy" for name in results))

    tensors = [np.load(f"{name}.npy") for name in arguments + results]
    offsets = np.cumsum([0, *(len(pad(tensor.tobytes())) for tensor in tensors)])
    first = offsets[len(arguments)]
    macros = [
        f"-DARGUMENT_BYTES={first}",
        f"-DRESULT_BYTES={offsets[-1] - first}",
        "-DTENSORS=" + ",".join(f"AT({offset})" for offset in offsets[:-1]),
    ]
    paths = ["-I.", f"-I{ROOT / 'include'}"]
    run(args.cc[0], "-std=c99", *macros, *paths, *SOURCES, "model.o", *args.cc[1:], "-o", "main")

    Path("input").write_bytes(b"".join(pad(each.tobytes()) for each in tensors[: len(arguments)]))
    with Path("input").open("rb") as source, Path("output").open("wb") as sink:
        subprocess.run([*args.emulator, "./main"], stdin=source, stdout=sink, check=True)
    output = Path("output").read_bytes()
    for index, name in enumerate(results, len(arguments)):
        expected = tensors[index].ravel()
        actual = np.frombuffer(output, expected.dtype, expected.size, offsets[index] - first)
        # The sign and the payload of a NaN are the processor's own.
        bits = f"u{expected.itemsize}"
        is_same = (actual.view(bits) == expected.view(bits)) | np.isnan(actual) & np.isnan(expected)
        assert is_same.all(), (name, actual[~is_same], expected[~is_same])


if __name__ == "__main__":
    main()

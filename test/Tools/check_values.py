"""Run the functions of an MLIR file, and compare their results with those that its comments give.

    // GIVEN f32(1, 2), i8([3], [4])
    // GIVES f32(5, nan)
    func.func @name(...)

Each line is a Python expression with NumPy's names, and may go on in lines that start with `//  `.
A GIVES line may call the inputs `x[0]`, `x[1]` and so on. Arrays are reshaped to the function's
shapes. Integers must be equal, and floats within the tolerance of docs/numerics.md.
Further arguments go to npu-run.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

TYPES = {"i1": "?", "i8": "i1", "i16": "i2", "i32": "i4", "i64": "i8", "u8": "u1"}
TYPES |= {"f16": "f2", "f32": "f4", "f64": "f8"}
NAMES = vars(np) | {name: lambda *v, t=t: np.array(v).astype(t) for name, t in TYPES.items()}
CASE = re.compile(
    r"^// GIVEN(.*)\n// GIVES(.*)\n(?://.*\n)*func\.func @(\w+)\(((?:.|\n)*?)\)", re.MULTILINE
)


def compare(actual, expected):
    expected = np.asarray(expected).reshape(actual.shape)
    if actual.dtype.kind != "f":
        return np.testing.assert_array_equal(actual, expected)
    largest = np.abs(expected[np.isfinite(expected)]).max(initial=0).astype("f8")
    tolerance = 1e-2 if actual.itemsize == 2 else 1e-4
    np.testing.assert_allclose(actual.astype("f8"), expected, rtol=0, atol=tolerance * largest)


def check(command, given, gives, parameters, folder):
    inputs = eval(f"[{given}]", NAMES)
    shapes = re.findall(r"tensor<((?:\d+x)*)", parameters)
    for i, shape in enumerate(shapes):
        inputs[i] = inputs[i].reshape([int(size) for size in shape.split("x")[:-1]])
        np.save(folder / f"in{i}.npy", inputs[i])
        command.append(f"--input={folder}/in{i}.npy")
    expected = eval(f"[{gives}]", NAMES | {"x": inputs})
    outputs = [folder / f"out{i}.npy" for i in range(len(expected))]
    command += [f"--output={path}" for path in outputs]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    for path, array in zip(outputs, expected, strict=True):
        compare(np.load(path), array)


def main():
    path, *flags = sys.argv[1:]
    text = Path(path).read_text().replace("\n//  ", "")
    cases = CASE.findall(text)
    assert 0 < len(cases) == text.count("// GIVES"), "a case is not laid out as it should be"
    failed = []
    for given, gives, name, parameters in cases:
        command = ["npu-run", path, f"--entry={name}", *flags]
        try:
            with tempfile.TemporaryDirectory() as folder, np.errstate(all="ignore"):
                check(command, given, gives, parameters, Path(folder))
        except (AssertionError, subprocess.CalledProcessError) as error:
            print(f"@{name}: {error}")
            failed.append(name)
    sys.exit(f"wrong: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()

"""Write first inputs for each parser's fuzzer, from the tests, into a folder for each."""

import io
import re
import sys
from pathlib import Path

import numpy as np

TESTS = Path(__file__).resolve().parent.parent


def read_tests(*patterns):
    paths = sorted(path for pattern in patterns for path in TESTS.glob(pattern))
    return [path.read_text() for path in paths]


def write_arrays():
    values = np.arange(6).reshape(2, 3)
    arrays = [values.astype(dtype) for dtype in ("?", "i1", ">u2", "f2", "<f4", ">f8")]
    arrays += [values.T, values[:0], np.array(1.5), np.zeros(2, "V2")]
    for array in arrays:
        for version in (1, 2, 3):
            file = io.BytesIO()
            np.lib.format.write_array(file, array, (version, 0))
            yield file.getvalue()


def find_targets():
    for text in read_tests("**/*.test"):
        yield from re.findall(r"^//--- \w+\.json\n(.*?)(?=^//---|\Z)", text, re.M | re.S)


def find_options():
    names = "target|entry|tile|layout|buffers|max-chain|fuse|host-fallback"
    shapes = "input-shapes=1x4x4x2,1x1x2x2,"
    yield shapes + "scalar"
    for text in read_tests("**/*.test", "**/*.mlir"):
        for option in re.findall(rf"\b(?:{names})=[\w=,]+", text):
            yield f"{shapes}2x3 {option}"


def find_programs():
    for text in read_tests("Dialect/*.mlir", "Transforms/verify-*.mlir"):
        for part in text.split("// -----"):
            yield re.sub(r"^ *//.*\n", "", part, flags=re.MULTILINE)


SOURCES = {
    "npy": write_arrays,
    "options": find_options,
    "syntax": find_programs,
    "target": find_targets,
}
for parser, source in SOURCES.items():
    folder = Path(sys.argv[1], parser)
    folder.mkdir(parents=True, exist_ok=True)
    for index, seed in enumerate(sorted(set(source()))):
        (folder / f"seed-{index}").write_bytes(seed.encode() if isinstance(seed, str) else seed)

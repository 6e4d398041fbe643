"""Saves files without replacing those that a model was made from."""

import contextlib
import os
from collections.abc import Sequence
from pathlib import Path

from npu._core import Error, check_paths, write_files
from npu._frontends import needs_extra


def find_inputs(*given: object) -> list[bytes]:
    """Returns those of a model and a target that are files, as absolute paths."""
    return [
        os.fsencode(Path(path).absolute())
        for path in given
        # `Path.is_file` fails on MLIR text that is too long for a name.
        if isinstance(path, str | os.PathLike) and os.path.isfile(path)  # noqa: PTH113
    ]


def list_parts(model: bytes) -> list[bytes]:
    """Returns the other files that a model file keeps its weights in."""
    path = Path(os.fsdecode(model))
    # Whatever keeps the model from being read is reported when it is compiled.
    if path.suffix.lower() == ".onnx" and path.is_file():
        with contextlib.suppress(Error), needs_extra("onnx"):
            from npu._frontends.onnx import list_external_data

            return list(map(os.fsencode, list_external_data(path)))
    return []


def check_outputs(outputs: Sequence[bytes], inputs: Sequence[bytes]) -> None:
    """Fails if an output cannot be written, or would replace an input or another output."""
    check_paths(outputs, [*inputs, *(part for path in inputs for part in list_parts(path))])


def save(path: str | os.PathLike[str], contents: bytes, inputs: Sequence[bytes]) -> None:
    output = os.fsencode(path)
    if not output:
        raise Error("the path to save to is empty; name a file")
    check_outputs([output], inputs)
    write_files([(output, contents)])

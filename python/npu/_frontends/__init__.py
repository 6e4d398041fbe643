"""Front ends, which have other projects' converters turn a model into MLIR.

Each is imported only when it is needed, since it needs an extra.
"""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from npu._arguments import Argument, Shapes
from npu._core import Error

if TYPE_CHECKING:
    import torch


class FrontEnd(Protocol):
    @property
    def arguments(self) -> Sequence[Argument]: ...

    def convert(self, shapes: Shapes) -> bytes:
        """Returns MLIR bytecode, for shapes that fit the arguments."""


@contextlib.contextmanager
def needs_extra(extra: str, user: str = "this model") -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise Error(
            f"{user} needs the '{extra}' extra ({error}); install the package again with "
            f"it, as in: pip install '.[{extra}]'"
        ) from error


def read_file(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise Error(f"cannot read '{path}': {error.strerror}") from None


def open_file(path: Path) -> FrontEnd | None:
    """Returns None for a file that needs no converter."""
    match path.suffix.lower():
        case ".tflite":
            with needs_extra("tflite"):
                from npu._frontends.tflite import TfliteFile
            return TfliteFile(path)
        case ".onnx":
            with needs_extra("onnx"):
                from npu._frontends.onnx import OnnxFile
            return OnnxFile(path)
    return None


def open_module(module: "torch.nn.Module", example_inputs: object) -> FrontEnd:
    with needs_extra("torch"):
        from npu._frontends.torch import TorchModule
    return TorchModule(module, example_inputs)

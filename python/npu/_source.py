"""Turns what `npu.compile` is given into something that can be compiled for any shapes."""

import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from npu import _frontends
from npu._arguments import Argument, Shapes
from npu._core import Error
from npu._process import CompilerProcess, Mlir


class Source(Protocol):
    """Holds all of a model, so that its files may change or go."""

    name: str

    @property
    def arguments(self) -> Sequence[Argument]: ...

    def load(self, shapes: Shapes) -> Mlir: ...


class MlirSource:
    def __init__(self, contents: bytes, name: str, entry: str, process: CompilerProcess) -> None:
        self.name = name
        self._mlir = Mlir(os.fsencode(name), contents)
        arguments, _ = process.request(self._mlir, "arguments", entry=entry)
        self.arguments = [
            Argument(index, name, None if sizes is None else tuple(sizes))
            for index, (name, sizes) in enumerate(arguments)
        ]

    def load(self, shapes: Shapes) -> Mlir:
        return self._mlir


class ConvertedSource:
    def __init__(self, front_end: _frontends.FrontEnd, name: str) -> None:
        self._front_end = front_end
        self.name = name
        self.arguments = front_end.arguments

    def load(self, shapes: Shapes) -> Mlir:
        return Mlir(os.fsencode(self.name), self._front_end.convert(shapes))


def _is_mlir_text(text: str) -> bool:
    """MLIR with a function has a brace, and does not end in a suffix as a path does."""
    return not text or "\n" in text or ("{" in text and not re.search(r"\.\w+$", text))


def open_source(
    model: object, entry: str, example_inputs: object, process: CompilerProcess
) -> Source:
    torch = sys.modules.get("torch")
    if torch and isinstance(model, torch.nn.Module):
        return ConvertedSource(_frontends.open_module(model, example_inputs), type(model).__name__)
    if example_inputs is not None:
        raise Error("example_inputs is for PyTorch modules; give other models input_shapes")
    if isinstance(model, bytes):
        return MlirSource(model, "<bytes>", entry, process)
    if isinstance(model, str) and _is_mlir_text(model):
        return MlirSource(model.encode(), "<text>", entry, process)
    if not isinstance(model, str | os.PathLike):
        raise Error(
            f"cannot compile an object of type {type(model).__name__}; give a path, MLIR as "
            "text or bytes, or a torch.nn.Module"
        )
    path = Path(model)
    if front_end := _frontends.open_file(path):
        return ConvertedSource(front_end, str(path))
    return MlirSource(_frontends.read_file(path), str(path), entry, process)

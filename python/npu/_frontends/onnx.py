"""ONNX, through torch-mlir."""

import functools
from collections.abc import Iterator
from pathlib import Path

import onnx
from google.protobuf.message import DecodeError, Message

from npu._arguments import Argument, Shapes
from npu._core import Error
from npu._frontends import read_file
from npu._frontends.converter import TORCH_MLIR
from npu._frontends.onnx_graph import get_inputs, normalize

TORCH_MLIR.require()


def _describe(index: int, value: onnx.ValueInfoProto) -> Argument:
    if not value.type.HasField("tensor_type"):
        raise Error(f"{Argument(index, value.name, None)} is not a tensor")
    if not value.type.tensor_type.HasField("shape"):
        return Argument(index, value.name, None)
    sizes = tuple(
        dim.dim_value if dim.HasField("dim_value") and dim.dim_value >= 0 else None
        for dim in value.type.tensor_type.shape.dim
    )
    rest = tuple(size for size in sizes[1:] if size is not None)
    is_batched = sizes == (None, *rest)
    return Argument(index, value.name, sizes, (1, *rest) if is_batched else None)


def _convert(model: onnx.ModelProto, shapes: Shapes, output: Path) -> None:
    from torch_mlir.extras import onnx_importer

    from npu._frontends import torch_mlir

    info = onnx_importer.ModelInfo(normalize(model, shapes))
    module = info.create_module(torch_mlir.create_context())
    onnx_importer.NodeImporter.define_function(info.main_graph, module.operation).import_all()
    torch_mlir.lower(module, "torch-onnx-to-torch-backend-pipeline", output)


def _find_locations(message: Message) -> Iterator[str]:
    if isinstance(message, onnx.TensorProto):
        yield from (entry.value for entry in message.external_data if entry.key == "location")
        return
    for field, value in message.ListFields():
        if field.message_type:
            for part in [value] if isinstance(value, Message) else value:
                yield from _find_locations(part)


def list_external_data(path: Path) -> set[Path]:
    try:
        model = onnx.load_model_from_string(read_file(path))
    except DecodeError:
        return set()
    return {path.parent / location for location in _find_locations(model)}


class OnnxFile:
    def __init__(self, path: Path) -> None:
        self._name = str(path)
        try:
            self._model = onnx.load_model_from_string(read_file(path))
        except DecodeError as error:
            raise Error(f"'{path}' is truncated, corrupt or not an ONNX model") from error
        if not self._model.graph.output:
            raise Error(f"'{path}' is not an ONNX model: it has no graph with outputs")
        try:
            onnx.load_external_data_for_model(self._model, str(path.absolute().parent))
        except (OSError, ValueError, onnx.checker.ValidationError) as error:
            raise Error(f"cannot read the external data of '{path}': {error}") from error
        inputs = get_inputs(self._model.graph)
        self.arguments = [_describe(index, value) for index, value in enumerate(inputs)]

    def convert(self, shapes: Shapes) -> bytes:
        return TORCH_MLIR.run(self._name, functools.partial(_convert, self._model, shapes))

"""TFLite, through Arm's TOSA converter."""

import functools
import struct
from pathlib import Path

import tflite

from npu._arguments import Argument, Shapes
from npu._core import Error
from npu._frontends import read_file
from npu._frontends.converter import TOSA_CONVERTER

TOSA_CONVERTER.require()


def _get_inputs(graph: tflite.SubGraph) -> list[tflite.Tensor]:
    return [graph.Tensors(graph.Inputs(i)) for i in range(graph.InputsLength())]


def _describe(index: int, tensor: tflite.Tensor) -> Argument:
    shape = tuple(map(tensor.Shape, range(tensor.ShapeLength())))
    signature = tuple(map(tensor.ShapeSignature, range(tensor.ShapeSignatureLength())))
    sizes = tuple(None if size < 0 else size for size in signature or shape)
    return Argument(index, (tensor.Name() or b"").decode(errors="replace"), sizes, shape)


def _fix_shapes(contents: bytearray, shapes: Shapes) -> None:
    """Makes dynamic sizes static, since the converter takes few ops with dynamic ones."""
    graph = tflite.Model.GetRootAs(contents).Subgraphs(0)
    inputs = _get_inputs(graph)
    if shapes == tuple(_describe(0, tensor).default for tensor in inputs):
        # The file has every tensor's shape for these.
        for tensor in map(graph.Tensors, range(graph.TensorsLength())):
            if tensor.ShapeSignatureLength():
                tensor.ShapeSignatureAsNumpy()[:] = tensor.ShapeAsNumpy()
        return
    for tensor, shape in zip(inputs, shapes, strict=True):
        if tensor.ShapeSignatureLength():
            tensor.ShapeSignatureAsNumpy()[:] = tensor.ShapeAsNumpy()[:] = shape


def _convert(contents: bytearray, shapes: Shapes, output: Path) -> None:
    import tosa_converter_for_tflite as tosa

    _fix_shapes(contents, shapes)
    source = output.with_suffix(".tflite")
    source.write_bytes(contents)
    tosa.tflite_flatbuffer_to_tosa_mlir(
        str(source),
        str(output),
        tosa.TosaConverterOutputFormat.Bytecode,
        tosa.TosaConverterDebugInfo.Enable,
    )


class TfliteFile:
    def __init__(self, path: Path) -> None:
        self._name = str(path)
        self._contents = bytearray(read_file(path))
        if not tflite.Model.ModelBufferHasIdentifier(self._contents, 0):
            raise Error(f"'{path}' is not a TFLite model: it lacks the identifier TFL3")
        try:
            inputs = _get_inputs(tflite.Model.GetRootAs(self._contents).Subgraphs(0))
            self.arguments = [_describe(index, tensor) for index, tensor in enumerate(inputs)]
        except (AttributeError, IndexError, TypeError, ValueError, struct.error) as error:
            raise Error(f"'{path}' is a truncated or corrupt TFLite model") from error

    def convert(self, shapes: Shapes) -> bytes:
        return TOSA_CONVERTER.run(self._name, functools.partial(_convert, self._contents, shapes))

"""TFLite, through Arm's TOSA converter."""

import functools
import struct
from pathlib import Path

from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.tools import flatbuffer_utils

from npu._arguments import Argument, Shapes
from npu._core import Error
from npu._frontends import read_file
from npu._frontends.converter import TOSA_CONVERTER
from npu._frontends.tflite_builder import get_name
from npu._frontends.tflite_rewrites import rewrite

TOSA_CONVERTER.require()


def _describe(index: int, tensor: schema.TensorT) -> Argument:
    shape = tuple(tensor.shape or ())
    sizes = tuple(None if size < 0 else size for size in tensor.shapeSignature or shape)
    return Argument(index, get_name(tensor), sizes, shape)


def _find_shapes(contents: bytes, shapes: Shapes, fill: int) -> dict[int, list[int]]:
    """Returns the shape of each tensor, by its index, after a run on inputs that are all `fill`."""
    from ai_edge_litert.interpreter import Interpreter, OpResolverType

    kernels = OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    interpreter = Interpreter(model_content=contents, experimental_op_resolver_type=kernels)
    inputs = [details["index"] for details in interpreter.get_input_details()]
    for index, shape in zip(inputs, shapes, strict=True):
        interpreter.resize_tensor_input(index, shape)
    interpreter.allocate_tensors()
    for index in inputs:
        interpreter.tensor(index)().fill(fill)
    interpreter.invoke()
    return {each["index"]: each["shape"].tolist() for each in interpreter.get_tensor_details()}


def _fix_shapes(graph: schema.SubGraphT, contents: bytes, shapes: Shapes) -> None:
    """Makes dynamic sizes static, since the converter takes few ops with dynamic ones.

    The file has 1 for each of them, whatever it would be for the shapes of its inputs.
    """
    if not any(-1 in (tensor.shapeSignature or ()) for tensor in graph.tensors):
        return
    found, other = (_find_shapes(contents, shapes, fill) for fill in (1, 2))
    for index, tensor in enumerate(graph.tensors):
        if found.get(index) != other.get(index):
            raise ValueError(f"the shape of '{get_name(tensor)}' depends on the inputs' values")
        tensor.shape, tensor.shapeSignature = found.get(index, tensor.shape), None


def _convert(contents: bytes, shapes: Shapes, output: Path) -> None:
    import tosa_converter_for_tflite as tosa

    model = flatbuffer_utils.read_model_from_bytearray(contents)
    _fix_shapes(model.subgraphs[0], contents, shapes)
    rewrite(model)
    source = output.with_suffix(".tflite")
    source.write_bytes(flatbuffer_utils.convert_object_to_bytearray(model))
    tosa.tflite_flatbuffer_to_tosa_mlir(
        str(source),
        str(output),
        tosa.TosaConverterOutputFormat.Bytecode,
        tosa.TosaConverterDebugInfo.Enable,
    )


class TfliteFile:
    def __init__(self, path: Path) -> None:
        self._name = str(path)
        self._contents = read_file(path)
        if not schema.Model.ModelBufferHasIdentifier(self._contents, 0):
            raise Error(f"'{path}' is not a TFLite model: it lacks the identifier TFL3")
        try:
            graph = flatbuffer_utils.read_model_from_bytearray(self._contents).subgraphs[0]
            inputs = [graph.tensors[index] for index in graph.inputs or ()]
        except (AttributeError, IndexError, TypeError, ValueError, struct.error) as error:
            raise Error(f"'{path}' is a truncated or corrupt TFLite model") from error
        self.arguments = [_describe(index, tensor) for index, tensor in enumerate(inputs)]

    def convert(self, shapes: Shapes) -> bytes:
        return TOSA_CONVERTER.run(self._name, functools.partial(_convert, self._contents, shapes))

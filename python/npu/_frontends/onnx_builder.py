"""Builds an ONNX graph node by node, with every shape known as soon as it can be."""

import math
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike, DTypeLike
from onnx import helper, numpy_helper

from npu._arguments import Shape
from npu._arrays import Array

# Enough for sizes, axes and pads. Weights are the compiler's to fold.
_MAX_FOLDED_ELEMENTS = 64


def get_attributes(node: onnx.NodeProto) -> dict[str, Any]:
    values = {entry.name: helper.get_attribute_value(entry) for entry in node.attribute}
    return {k: v.decode() if isinstance(v, bytes) else v for k, v in values.items()}


class GraphBuilder:
    """Appends to the graph of `model`, whose inputs and initialisers it starts from."""

    def __init__(self, model: onnx.ModelProto) -> None:
        self._model = model
        self._opsets = {entry.domain: entry.version for entry in model.opset_import}
        self._types = {value.name: value.type for value in model.graph.input}
        self._constants: dict[str, onnx.TensorProto] = {}
        self._count = 0
        self.layer = ""
        """The name of the nodes that `emit` makes."""
        for tensor in model.graph.initializer:
            self._note_constant(tensor)

    def find_shape(self, value: str) -> Shape | None:
        tensor = self._types.get(value, onnx.TypeProto()).tensor_type
        if tensor.HasField("shape") and all(dim.HasField("dim_value") for dim in tensor.shape.dim):
            return tuple(dim.dim_value for dim in tensor.shape.dim)
        return None

    def get_shape(self, value: str) -> Shape:
        shape = self.find_shape(value)
        if shape is None:
            raise ValueError(f"the shape of '{value}' is not static")
        return shape

    def get_dtype(self, value: str) -> np.dtype[Any]:
        """Returns `object` for what is not known to be a tensor."""
        element = self._types.get(value, onnx.TypeProto()).tensor_type.elem_type
        return np.dtype(helper.tensor_dtype_to_np_dtype(element) if element else object)

    def find_constant(self, value: str) -> Array | None:
        """Returns the value of a small constant."""
        tensor = self._constants.get(value)
        return None if tensor is None else numpy_helper.to_array(tensor)

    def get_constant(self, value: str) -> Array:
        constant = self.find_constant(value)
        if constant is None:
            raise ValueError(f"'{value}' is not a constant")
        return constant

    def constant(self, values: ArrayLike, dtype: Any = np.int64, name: str = "") -> str:
        tensor = numpy_helper.from_array(np.asarray(values, dtype), name or self.new_name())
        self._model.graph.initializer.append(tensor)
        self._note_constant(tensor)
        return tensor.name

    def new_name(self) -> str:
        self._count += 1
        return f"npu::{self._count}"

    def emit(self, op: str, *inputs: str, output: str = "", **attributes: Any) -> str:
        output = output or self.new_name()
        self.add(helper.make_node(op, inputs, [output], self.layer, **attributes))
        return output

    def cast(self, value: str, dtype: DTypeLike, output: str = "") -> str:
        element = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        return self.emit("Cast", value, output=output, to=element)

    def infer(self, node: onnx.NodeProto) -> dict[str, onnx.TypeProto]:
        """Returns the types of the node's results, or none if they need the whole graph."""
        inputs = list(filter(None, node.input))
        version = self._opsets.get(node.domain, 0)
        if (
            not onnx.defs.has(node.op_type, version, node.domain)
            or any(entry.HasField("g") for entry in node.attribute)
            or any(value not in self._types for value in inputs)
        ):
            return {}
        return onnx.shape_inference.infer_node_outputs(
            onnx.defs.get_schema(node.op_type, version, node.domain),
            node,
            {value: self._types[value] for value in inputs},
            {value: self._constants[value] for value in inputs if value in self._constants},
            opset_imports=list(self._model.opset_import),
        )

    def add(self, node: onnx.NodeProto) -> None:
        self._types |= self.infer(node)
        if not self._fold(node):
            self._model.graph.node.append(node)

    def _note_constant(self, tensor: onnx.TensorProto) -> None:
        self._types[tensor.name] = helper.make_tensor_type_proto(tensor.data_type, tensor.dims)
        if math.prod(tensor.dims) <= _MAX_FOLDED_ELEMENTS:
            self._constants[tensor.name] = tensor

    def _fold(self, node: onnx.NodeProto) -> bool:
        """Computes small constants, on which the shapes of later nodes may depend."""
        shapes = [self.find_shape(value) for value in node.output]
        if any(shape is None or math.prod(shape) > _MAX_FOLDED_ELEMENTS for shape in shapes):
            return False
        feeds: dict[str, Any] = {}
        for value in filter(None, node.input):
            feeds[value] = self.find_constant(value)
            if node.op_type in ("Shape", "Size") and (shape := self.find_shape(value)) is not None:
                feeds[value] = np.broadcast_to(0, shape)
            if feeds[value] is None:
                return False

        # Loading the evaluator takes a moment, and many models never need it.
        from onnx.reference import ReferenceEvaluator

        results = ReferenceEvaluator(node, opsets=self._opsets).run(None, feeds)
        for value, result in zip(node.output, results, strict=True):
            self.constant(result, self.get_dtype(value), value)
        return True

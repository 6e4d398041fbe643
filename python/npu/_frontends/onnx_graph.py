"""Puts an ONNX model in the form that torch-mlir expects: a recent opset, and static shapes."""

import copy

import onnx
import onnx.inliner
import onnx.version_converter

from npu._arguments import Shapes
from npu._frontends.onnx_builder import GraphBuilder
from npu._frontends.onnx_rewrites import KNOWN_OPSET, add_node

_MIN_OPSET = 19
# Before this, shape inference sees no initialiser that is not also an input.
_MIN_IR_VERSION = 4
# Before this, Scan has a batch, which the version converter drops.
_MIN_SCAN_OPSET = 9


def get_inputs(graph: onnx.GraphProto) -> list[onnx.ValueInfoProto]:
    """Leaves out the initialisers, which old models list as inputs too."""
    constants = {tensor.name for tensor in graph.initializer}
    return [value for value in graph.input if value.name not in constants]


def _fix_shapes(graph: onnx.GraphProto, shapes: Shapes) -> None:
    for value, shape in zip(get_inputs(graph), shapes, strict=True):
        element = value.type.tensor_type.elem_type
        value.type.CopyFrom(onnx.helper.make_tensor_type_proto(element, shape))
    # Exporters leave the sizes that they traced with, even where they are dynamic.
    del graph.value_info[:]
    for value in graph.output:
        if value.type.HasField("tensor_type"):
            value.type.tensor_type.ClearField("shape")


def _rebuild(model: onnx.ModelProto) -> None:
    nodes = [copy.copy(node) for node in model.graph.node]
    del model.graph.node[:]
    builder = GraphBuilder(model)
    for node in nodes:
        builder.layer = node.name = node.name or next(iter(node.output), "")
        try:
            add_node(builder, node)
        except Exception as error:
            raise ValueError(f"in layer '{node.name}' ({node.op_type}): {error}") from error
    for value in model.graph.output:
        if (shape := builder.find_shape(value.name)) is not None:
            element = onnx.helper.np_dtype_to_tensor_dtype(builder.get_dtype(value.name))
            value.type.CopyFrom(onnx.helper.make_tensor_type_proto(element, shape))


def normalize(model: onnx.ModelProto, shapes: Shapes) -> onnx.ModelProto:
    _fix_shapes(model.graph, shapes)
    if model.functions:
        model = onnx.inliner.inline_local_functions(model)
    opset = next(entry.version for entry in model.opset_import if entry.domain in ("", "ai.onnx"))
    if opset < _MIN_SCAN_OPSET and any(node.op_type == "Scan" for node in model.graph.node):
        raise ValueError(f"Scan needs opset {_MIN_SCAN_OPSET} or later, but the model has {opset}")
    if opset < _MIN_OPSET:
        model = onnx.version_converter.convert_version(model, _MIN_OPSET)
    new_ops = {
        ("", node.op_type)
        for node in model.graph.node
        if onnx.defs.has(node.op_type) and not onnx.defs.has(node.op_type, KNOWN_OPSET)
    }
    if new_ops:
        # The inliner looks for the types of initialisers only here.
        model.graph.value_info.extend(
            onnx.helper.make_tensor_value_info(tensor.name, tensor.data_type, tensor.dims)
            for tensor in model.graph.initializer
        )
        model = onnx.inliner.inline_selected_functions(
            onnx.shape_inference.infer_shapes(model), list(new_ops), inline_schema_functions=True
        )
    model.ir_version = max(model.ir_version, _MIN_IR_VERSION)
    model.graph.name = "main"
    _rebuild(model)
    return onnx.shape_inference.infer_shapes(model, strict_mode=True, data_prop=True)

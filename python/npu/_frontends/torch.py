"""PyTorch, through torch.export and torch-mlir."""

import functools
import io
import re
import warnings
from typing import Any

import numpy as np
import torch
from torch.export.graph_signature import InputKind, OutputKind
from torch_mlir import ir
from torch_mlir.extras import fx_importer

from npu._arguments import Argument, Shapes
from npu._arrays import Array, as_array
from npu._core import Error
from npu._frontends import torch_mlir
from npu._frontends.converter import TORCH_MLIR, summarize
from npu._frontends.torch_rewrites import (
    copy_listed_inputs,
    get_decompositions,
    replace_pool_indices,
    widen_unsigned,
)

_TRAINING_ADVICE = "npu runs inference, so call .eval() on the module first"


def to_tensor(array: Array) -> torch.Tensor:
    if array.dtype.name == "bfloat16":
        return torch.from_numpy(array.view(np.int16)).view(torch.bfloat16)
    return torch.from_numpy(array)


def _get_layer_name(node: torch.fx.Node) -> str:
    """Returns the path of the module that ran `node`, with the op's name unless that is a leaf."""
    path, kind = next(reversed(node.meta.get("nn_module_stack", {}).values()), ("", ""))
    # Dynamo spells a path as the expression that reaches it.
    path = re.sub(r"\['?([^]']*)'?]", r".\1", re.sub(r"^[LG]\['\w+']", "", path))
    path = path.replace("._modules", "").lstrip(".")
    if path and "torch.nn.modules" in str(kind):
        return path
    return f"{path}.{node.name}".lstrip(".")


class _NamedLocations(fx_importer.ContextCache):  # type: ignore[misc]
    def get_node_location(self, node: torch.fx.Node) -> ir.Location:
        place = super().get_node_location(node)
        return ir.Location.name(_get_layer_name(node), place, context=self._c)


class _SharedWeights(fx_importer.FxImporterHooks):  # type: ignore[misc]
    """The importer would take each tensor through a list of Python floats."""

    def resolve_literal(self, gni: Any, literal: object, info: object) -> ir.Value | None:
        if not isinstance(literal, torch.Tensor) or literal.numel() <= 1:
            return None
        data = np.ascontiguousarray(as_array(literal, 0)).reshape(-1).view(np.uint8)
        value = ir.DenseResourceElementsAttr.get_from_buffer(
            data, "weights", fx_importer.create_mlir_tensor_type(literal), literal.element_size()
        )
        result = gni._cc.tensor_to_vtensor_type(literal)
        return ir.Operation.create(
            "torch.vtensor.literal", [result], attributes={"value": value}
        ).result


def _check_supported(program: torch.export.ExportedProgram) -> None:
    for output in program.graph_signature.output_specs:
        if output.kind == OutputKind.USER_INPUT_MUTATION:
            raise Error(f"the module changes its argument '{output.target}' in place; clone it")
        if output.kind == OutputKind.TOKEN:
            raise Error("the module has an op with a side effect, such as a check of its data")
        if output.kind != OutputKind.USER_OUTPUT:
            raise Error(f"the module updates '{output.target}' as it runs; {_TRAINING_ADVICE}")
    for node in program.graph.nodes:
        if torch.Tag.nondeterministic_seeded in getattr(node.target, "tags", ()):
            raise Error(f"layer '{_get_layer_name(node)}' is random; {_TRAINING_ADVICE}")
        if node.target in (torch.ops.aten.linalg_det.default, torch.ops.aten._linalg_det.default):
            raise Error(
                f"torch-mlir lowers layer '{_get_layer_name(node)}' wrongly for some inputs"
            )


def _is_strided(node: torch.fx.Node) -> bool:
    """Whether `node` is an `as_strided`, or has one in a body such as that of `torch.autocast`."""
    owner = node.graph.owning_module
    held = [getattr(owner, n.target, None) for n in node.all_input_nodes if n.op == "get_attr"]
    bodies = [each.graph for each in held if isinstance(each, torch.fx.GraphModule)]
    is_inside = any(_is_strided(inner) for body in bodies for inner in body.nodes)
    return is_inside or str(node.target).startswith("aten.as_strided")


def _find_strided_layers(program: torch.export.ExportedProgram) -> dict[str, str]:
    """Returns, by an argument's name, an `as_strided` that may see how it lies in memory."""
    layers: dict[torch.fx.Node, str] = {}
    for node in reversed(program.graph.nodes):
        if _is_strided(node):
            layers |= dict.fromkeys(node.all_input_nodes, _get_layer_name(node))
        # Most ops hand the order of their operands' strides on to their result.
        if node in layers and node.kwargs.get("memory_format") != torch.contiguous_format:
            layers |= dict.fromkeys(node.all_input_nodes, layers[node])
    return {node.name: layer for node, layer in layers.items()}


def _export(
    module: torch.nn.Module, inputs: tuple[torch.Tensor, ...]
) -> tuple[torch.export.ExportedProgram, dict[str, str]]:
    # Warnings from here are about PyTorch's own internals.
    with torch.no_grad(), warnings.catch_warnings(action="ignore", category=FutureWarning):
        program = torch.export.export(module, inputs, strict=False)
        # Decompositions use `as_strided` too, but rightly for any strides.
        strided_layers = _find_strided_layers(program)
        program = program.run_decompositions(get_decompositions())
    _check_supported(program)
    replace_pool_indices(program.graph)
    copy_listed_inputs(program.graph)
    widen_unsigned(program.graph)
    # The importer looks only there for a buffer, even for one that is not persistent.
    for spec in program.graph_signature.input_specs:
        if spec.kind == InputKind.BUFFER and not spec.persistent and spec.target:
            program.state_dict[spec.target] = program.constants[spec.target]
    return program, strided_layers


def _import(program: torch.export.ExportedProgram) -> bytes:
    context = torch_mlir.create_context()
    importer = fx_importer.FxImporter(context=context, hooks=_SharedWeights())
    importer._cc = _NamedLocations(context, py_attr_tracker=importer._py_attr_tracker)
    importer.import_frozen_program(program)
    bytecode = io.BytesIO()
    importer.module.operation.write_bytecode(bytecode)
    return bytecode.getvalue()


def _as_tensors(example_inputs: object) -> tuple[torch.Tensor, ...]:
    if example_inputs is None:
        raise Error("a PyTorch module needs example_inputs, a tensor for each argument")
    values: Any = example_inputs if isinstance(example_inputs, tuple | list) else [example_inputs]
    arrays = [as_array(value, index) for index, value in enumerate(values)]
    # Copies, since export takes a tensor that is given twice for one argument.
    return tuple(to_tensor(a.astype(a.dtype.newbyteorder("="), order="C")) for a in arrays)


class TorchModule:
    def __init__(self, module: torch.nn.Module, example_inputs: object) -> None:
        self._name = type(module).__name__
        try:
            inputs = _as_tensors(example_inputs)
            program, strided_layers = _export(module, inputs)
            names = program.graph_signature.user_inputs
            self._bytecode = _import(program)
        except (Error, MemoryError):
            raise
        except Exception as error:
            raise Error(f"cannot export '{self._name}': {summarize(str(error))}") from error
        self.arguments = [
            Argument(index, str(name), tuple(tensor.shape), strided_layer=strided_layers.get(name))
            for index, (name, tensor) in enumerate(zip(names, inputs, strict=True))
        ]

    def convert(self, shapes: Shapes) -> bytes:
        job = functools.partial(torch_mlir.lower_exported, self._bytecode)
        return TORCH_MLIR.run(self._name, job)

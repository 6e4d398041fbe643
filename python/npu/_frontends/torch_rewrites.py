"""Keeps from torch-mlir the PyTorch ops that it would lower wrongly, or not at all."""

import operator
from collections.abc import Callable
from typing import Any

import torch
from torch.utils._pytree import tree_map_only
from torch_mlir.extras.fx_decomp_util import get_decomposition_table

aten = torch.ops.aten
_CONVERT = torch.ops.prims.convert_element_type.default


def _convolve(x: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None, *rest: Any) -> Any:
    """A transposed convolution fails on groups of one channel, so each gets a second to drop."""
    *_, is_transposed, _, groups = rest
    if not is_transposed or groups == 1 or weight.shape[:2] != (groups, 1):
        return NotImplemented
    if bias is not None:
        bias = torch.stack([bias, bias], 1).flatten()
    return aten.convolution(x, torch.cat([weight, weight], 1), bias, *rest)[:, ::2]


def get_decompositions() -> dict[Any, Callable[..., Any]]:
    return {**get_decomposition_table(), aten.convolution.default: _convolve}


def _describe(node: torch.fx.Node, example: object, origin: torch.fx.Node) -> None:
    """Gives `node` the type of `example`, and the location of `origin`."""
    node.meta = origin.meta | {"val": example}
    node.meta.pop("tensor_meta", None)


def copy_listed_inputs(graph: torch.fx.Graph) -> None:
    """The importer takes no weight as an element of a list, as in `torch.cat`."""
    for node in list(graph.nodes):
        listed = {item for value in node.args if isinstance(value, list) for item in value}
        for operand in node.all_input_nodes:
            if operand in listed and operand.op == "placeholder":
                with graph.inserting_before(node):
                    copy = graph.call_function(aten.clone.default, (operand,))
                _describe(copy, operand.meta["val"], node)
                node.replace_input_with(operand, copy)


def _is_unsigned(node: torch.fx.Node) -> bool:
    return getattr(node.meta.get("val"), "dtype", None) is torch.uint8


def _cast(value: torch.fx.Node, dtype: torch.dtype, origin: torch.fx.Node) -> torch.fx.Node:
    cast = value.graph.call_function(_CONVERT, (value, dtype))
    _describe(cast, value.meta["val"].to(dtype), origin)
    return cast


def widen_unsigned(graph: torch.fx.Graph) -> None:
    """Computes on uint8 in int32, since many lowerings would take it as int8."""
    for node in list(graph.nodes):
        is_aten = getattr(node.target, "namespace", None) == "aten"
        if not is_aten or node.target is aten.view.dtype or node.meta.get("val") is None:
            continue
        operands = list(filter(_is_unsigned, node.all_input_nodes))
        if not operands:
            continue
        with graph.inserting_before(node):
            for operand in operands:
                node.replace_input_with(operand, _cast(operand, torch.int32, node))
        if node.kwargs.get("dtype") == torch.uint8:
            node.update_kwarg("dtype", torch.int32)
        parts = [user for user in node.users if user.target is operator.getitem]
        results = list(filter(_is_unsigned, [node, *parts]))
        for result in (node, *parts):
            wide = tree_map_only(
                torch.Tensor, lambda t: t.int() if t.dtype == torch.uint8 else t, result.meta["val"]
            )
            _describe(result, wide, result)
        for result in results:
            users = list(result.users)
            with graph.inserting_after(result):
                narrow = _cast(result, torch.uint8, node)
            for user in users:
                user.replace_input_with(result, narrow)

"""Keeps from torch-mlir the PyTorch ops that it would lower wrongly, or not at all."""

import operator
from collections.abc import Callable
from typing import Any

import torch
from torch.fx.experimental.proxy_tensor import make_fx
from torch.utils._pytree import tree_map_only
from torch_mlir.extras.fx_decomp_util import get_decomposition_table

from npu._frontends.torch_pools import LOCATORS, locate_adaptively

aten = torch.ops.aten
_CONVERT = torch.ops.prims.convert_element_type.default


def _convolve_transposed(
    x: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None, *rest: Any
) -> Any:
    """This spreads the input out with zeros, which the compiler skips again.

    The op itself fails on groups of one channel, and is wrong after a padding.
    """
    strides, pads, dilations, _, extras, groups = rest
    axes = range(2, x.ndim)
    halos = [(size - 1) * step for size, step in zip(weight.shape[2:], dilations, strict=True)]
    # An output padding may exceed the zeros after the last element.
    margins = [
        max(halo - pad, 0) + max(extra + 1 - stride, 0)
        for halo, pad, extra, stride in zip(halos, pads, extras, strides, strict=True)
    ]
    crop = [slice(None)] * 2
    for axis, stride, pad, halo, extra in zip(axes, strides, pads, halos, extras, strict=True):
        start = margins[axis - 2] + pad - halo
        crop.append(slice(start, start + (x.shape[axis] - 1) * stride + halo + 1 - 2 * pad + extra))
        gaps = [0, 0] * (x.ndim - 1 - axis) + [0, stride - 1]
        x = aten.constant_pad_nd(x.unsqueeze(axis + 1), gaps).flatten(axis, axis + 1)
    weight = weight.unflatten(0, (groups, -1)).transpose(1, 2).flatten(0, 1).flip(list(axes))
    ones, zeros = [1] * len(axes), [0] * len(axes)
    return aten.convolution(x, weight, bias, ones, margins, dilations, False, zeros, groups)[*crop]


def _convolve_by_planes(
    x: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None, *rest: Any
) -> Any:
    """A depthwise convolution in three dimensions fails, so this sums some in two."""
    strides, pads, dilations, _, _, groups = rest
    x = aten.constant_pad_nd(x, [0, 0, 0, 0, pads[0], pads[0]]).transpose(1, 2)
    length = x.shape[1] - (weight.shape[2] - 1) * dilations[0]
    terms = [
        aten.convolution(
            x[:, tap * dilations[0] :][:, : length : strides[0]].flatten(0, 1),
            weight[:, :, tap],
            None if tap else bias,
            *(strides[1:], pads[1:], dilations[1:], False, [0, 0], groups),
        )
        for tap in range(weight.shape[2])
    ]
    return sum(terms[1:], terms[0]).unflatten(0, (x.shape[0], -1)).transpose(1, 2)


def _convolve(x: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None, *rest: Any) -> Any:
    *amounts, is_transposed, extras, groups = rest
    # One amount may stand for all dimensions.
    *amounts, extras = ((values * 3)[: x.ndim - 2] for values in (*amounts, extras))
    if is_transposed:
        return _convolve_transposed(x, weight, bias, *amounts, True, extras, groups)
    if x.ndim == 5 and groups > 1 and weight.shape[:2] == (groups, 1):
        return _convolve_by_planes(x, weight, bias, *amounts, False, extras, groups)
    return NotImplemented


def _pad(x: torch.Tensor, amounts: list[int], value: float = 0) -> Any:
    """A negative amount crops."""
    if min(amounts, default=0) >= 0:
        return NotImplemented
    x = aten.constant_pad_nd(x, [max(amount, 0) for amount in amounts], value)
    for axis, (low, high) in enumerate(zip(amounts[::2], amounts[1::2], strict=True), 1):
        x = x.narrow(-axis, max(-low, 0), x.shape[-axis] + min(low, 0) + min(high, 0))
    return x


def _pool_adaptively(x: torch.Tensor, sizes: list[int]) -> Any:
    """Windows of unequal sizes are refused, so each row and column of them is a reduction.

    In three dimensions, some conversions would also make the least finite number of -inf.
    """
    if len(sizes) == 2 and all(x.shape[axis] % size == 0 for axis, size in enumerate(sizes, -2)):
        return NotImplemented
    maxima = x
    for axis, size in reversed(list(enumerate(sizes, -len(sizes)))):
        count = x.shape[axis]
        bounds = [(i * count // size, -(-(i + 1) * count // size)) for i in range(size)]
        parts = [maxima.narrow(axis, begin, end - begin).amax(axis, True) for begin, end in bounds]
        maxima = torch.cat(parts, axis)
    return maxima, locate_adaptively(x, maxima, sizes)


def _equal(left: torch.Tensor, right: torch.Tensor) -> Any:
    """A tensor would be equal to itself even where it is NaN."""
    return ~(left != right) if left.is_floating_point() else NotImplemented


def _roll(x: torch.Tensor, shifts: list[int], axes: list[int] | None = None) -> Any:
    """A shift by more than the size is lowered wrongly, and one without an axis not at all."""
    if not axes:
        return _roll(x.flatten(), shifts, [0]).view(x.shape)
    for shift, axis in zip(shifts, axes, strict=True):
        if cut := -shift % max(x.shape[axis], 1):
            x = torch.cat(x.tensor_split([cut], axis)[::-1], axis)
    return x.clone()


def get_decompositions() -> dict[Any, Callable[..., Any]]:
    return {
        **get_decomposition_table(),
        aten.adaptive_max_pool2d.default: _pool_adaptively,
        aten.adaptive_max_pool3d.default: _pool_adaptively,
        aten.constant_pad_nd.default: _pad,
        aten.convolution.default: _convolve,
        aten.eq.Tensor: _equal,
        aten.roll.default: _roll,
    }


def _describe(node: torch.fx.Node, example: object, origin: torch.fx.Node) -> None:
    """Gives `node` the type of `example`, and the location of `origin`."""
    node.meta = origin.meta | {"val": example}
    node.meta.pop("tensor_meta", None)


def _inline(origin: torch.fx.Node, function: Callable[..., Any], *arguments: Any) -> Any:
    """Adds to the graph what `function` does with the arguments, of which some are nodes."""
    examples = torch.fx.node.map_arg(arguments, lambda node: node.meta["val"])
    sources = [each for each in arguments if isinstance(each, torch.fx.Node)]
    count = len(sources)
    trace = make_fx(lambda *tensors: function(*tensors, *examples[count:]), get_decompositions())
    with examples[0].fake_mode:
        graph = trace(*examples[:count]).graph
    copies = dict(zip(graph.find_nodes(op="placeholder"), sources, strict=True))
    result = origin.graph.graph_copy(graph, copies)
    for copy in list(copies.values())[count:]:
        _describe(copy, copy.meta["val"], origin)
    return result


def replace_pool_indices(graph: torch.fx.Graph) -> None:
    """A pool whose indices are unused stays as it is."""
    for pool in [node for node in graph.nodes if node.target in LOCATORS]:
        for indices in [user for user in pool.users if user.args[1] == 1 and user.users]:
            with graph.inserting_before(indices):
                maxima = graph.call_function(operator.getitem, (pool, 0))
                _describe(maxima, pool.meta["val"][0], pool)
                x, *rest = pool.args
                found = _inline(pool, LOCATORS[pool.target], x, maxima, *rest)
            indices.replace_all_uses_with(found)
            graph.erase_node(indices)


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

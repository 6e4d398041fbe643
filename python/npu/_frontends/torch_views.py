"""Gives the tensors of a graph the strides and the shared memory that they have in eager mode."""

from collections.abc import Sequence
from typing import Any

import torch
from torch._subclasses import FakeTensorMode
from torch.fx.experimental.symbolic_shapes import ShapeEnv
from torch.multiprocessing.reductions import StorageWeakRef


def _identify(tensor: torch.Tensor) -> object:
    return StorageWeakRef(tensor.untyped_storage())


def _count_offset_bytes(tensor: torch.Tensor) -> int:
    return int(tensor.storage_offset() * tensor.element_size())


def _view(storage: torch.UntypedStorage, like: torch.Tensor, shift: int = 0) -> torch.Tensor:
    offset = (_count_offset_bytes(like) + shift) // like.element_size()
    return torch.empty(0, dtype=like.dtype).set_(storage, offset, like.shape, like.stride())


def order_strides(node: torch.fx.Node, value: torch.Tensor) -> None:
    """Gives an argument, which is exported as contiguous, the order of strides that `value` has.

    That decides whether a `reshape` is a view, and so who sees a write to it. No data moves.
    """
    order = list(value.dim_order())
    if value.is_contiguous() or order == sorted(order):
        return
    graph, users = node.graph, list(node.users)
    with graph.inserting_after(graph.find_nodes(op="placeholder")[-1]):
        permuted = graph.call_method("permute", (node, order))
    with graph.inserting_before(permuted.next):
        dense = graph.call_method("contiguous", (permuted,))
        restored = graph.call_method("permute", (dense, list(map(order.index, sorted(order)))))
    for user in users:
        user.replace_input_with(node, restored)


class Views:
    """Where a graph's results lie, as a run on tensors without data shows."""

    def __init__(self, graph: torch.fx.GraphModule, values: Sequence[Any]) -> None:
        # Dynamo does not guard an argument's offset, so each starts at 0 here.
        with FakeTensorMode(allow_non_fake_inputs=True, shape_env=ShapeEnv()), torch.no_grad():
            fakes = {
                index: torch.empty_strided(value.shape, value.stride(), dtype=value.dtype)
                for index, value in enumerate(values)
                if isinstance(value, torch.Tensor)
            }
            self._results = graph(*(fakes.get(index, value) for index, value in enumerate(values)))
        self._arguments = {_identify(fake): index for index, fake in fakes.items()}

    def place(self, results: Sequence[torch.Tensor], values: Sequence[Any]) -> tuple[Any, ...]:
        """Returns `results`, which are dense and apart, as the graph gives them for `values`."""
        storages: dict[object, torch.UntypedStorage] = {}
        views = []
        for result, like in zip(results, self._results, strict=True):
            if not isinstance(like, torch.Tensor):
                views.append(result.item())
                continue
            key = _identify(like)
            if key in self._arguments:
                base = values[self._arguments[key]]
                views.append(_view(base.untyped_storage(), like, _count_offset_bytes(base)))
                continue
            if key not in storages:
                size = like.untyped_storage().nbytes()
                storages[key] = torch.zeros(size, dtype=torch.uint8).untyped_storage()
            views.append(_view(storages[key], like))
            # A copy may not write to the repeats of a broadcast.
            once = tuple(slice(None if stride else 1) for stride in like.stride())
            views[-1][once].copy_(result[once])
        return tuple(views)

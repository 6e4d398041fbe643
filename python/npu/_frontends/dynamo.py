"""The backend of `torch.compile(model, backend="npu")`."""

import copy
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import torch

import npu
from npu._arrays import as_array
from npu._frontends import needs_extra
from npu._frontends.torch_views import Views, order_strides

with needs_extra("torch"):
    from npu._frontends.torch import to_tensor

_MAX_VARIANTS = 8
_MODES = ("default", "lite", "reduce-overhead", "max-autotune", "max-autotune-no-cudagraphs")


def _is_weight(node: torch.fx.Node, value: object) -> bool:
    """Dynamo passes parameters and buffers as arguments, and marks them as static."""
    is_static = node.meta.get("tensor_dict", {}).get("_dynamo_static_input_type")
    return isinstance(value, torch.nn.Parameter) or bool(is_static)


def _view_bytes(tensor: torch.Tensor) -> memoryview:
    return np.ascontiguousarray(as_array(tensor, 0)).reshape(-1).view(np.uint8).data


def _find_differentiable(graph: torch.fx.GraphModule) -> list[bool]:
    """Returns for each result whether it needs a gradient in eager mode, as Dynamo traced it."""
    (results,) = graph.graph.output_node().args
    examples = (getattr(node, "meta", {}).get("example_value") for node in results)
    return [getattr(example, "requires_grad", False) for example in examples]


def _freeze(
    graph: torch.fx.GraphModule, values: Sequence[Any], inputs: Sequence[int]
) -> torch.fx.GraphModule:
    """Returns a copy of `graph` in which all arguments but those at `inputs` are constants."""
    frozen = torch.fx.GraphModule(graph, copy.deepcopy(graph.graph))
    for index, node in enumerate(frozen.graph.find_nodes(op="placeholder")):
        value = values[index]
        if index in inputs:
            order_strides(node, value)
            continue
        if isinstance(value, torch.Tensor):
            frozen.register_buffer(node.name, value.detach())
            with frozen.graph.inserting_after(node):
                value = frozen.graph.get_attr(node.name)
        node.replace_all_uses_with(value)
        frozen.graph.erase_node(node)
    frozen.recompile()
    return frozen


class _Variant:
    """A graph compiled for one set of shapes and weights."""

    def __init__(self, model: npu.Model, views: Views, weights: Sequence[torch.Tensor]) -> None:
        self.model = model
        self.views = views
        self._contents = [bytearray(_view_bytes(tensor)) for tensor in weights]

    def has_weights(self, weights: Sequence[torch.Tensor]) -> bool:
        # A tensor's version would miss a change made through `.data` or NumPy.
        return self._contents == [_view_bytes(tensor) for tensor in weights]


class _Inference(torch.autograd.Function):  # type: ignore[misc]
    """Makes a backward pass an error, where it would otherwise leave the model out."""

    @staticmethod
    def forward(
        ctx: Any, run: Callable[[], tuple[Any, ...]], differentiable: list[bool], *sources: object
    ) -> tuple[Any, ...]:
        results = run()
        others = (each for each, needs in zip(results, differentiable, strict=True) if not needs)
        ctx.mark_non_differentiable(*filter(torch.is_tensor, others))
        return results

    @staticmethod
    def backward(ctx: Any, *gradients: torch.Tensor) -> None:
        raise npu.Error("the npu backend runs inference, and computes no gradients")


class _CompiledGraph:
    def __init__(
        self, graph: torch.fx.GraphModule, examples: Sequence[object], options: Mapping[str, Any]
    ) -> None:
        self._graph = graph
        self._differentiable = _find_differentiable(graph)
        self._grad_switches = graph.graph.find_nodes(
            op="call_function", target=torch._C._set_grad_enabled
        )
        self._options = dict(options)
        self._on_compile = self._options.pop("on_compile", None)
        self._variants: dict[object, _Variant] = {}
        self._lock = threading.Lock()
        self._weights: list[int] = []
        self._inputs: list[int] = []
        self._numbers: list[int] = []
        nodes = graph.graph.find_nodes(op="placeholder")
        for index, (node, value) in enumerate(zip(nodes, examples, strict=True)):
            if not isinstance(value, torch.Tensor):
                self._numbers.append(index)
            else:
                (self._weights if _is_weight(node, value) else self._inputs).append(index)

    def __call__(self, *values: Any) -> Any:
        variant = self._select(values)
        inputs = [values[index] for index in self._inputs]
        results = list(map(to_tensor, variant.model(*inputs)))
        # The graph may turn gradients on or off, both for its results and for its caller.
        with torch.set_grad_enabled(any(self._differentiable)):
            placed = _Inference.apply(
                lambda: variant.views.place(results, values), self._differentiable, *values
            )
        for switch in self._grad_switches:
            torch.set_grad_enabled(*switch.args)
        return placed

    def _select(self, values: Sequence[Any]) -> _Variant:
        weights = [values[index] for index in self._weights]
        # Modules of one class share a graph, and differ in where their weights are.
        key = (
            tuple(values[index] for index in self._numbers),
            tuple(values[index].shape for index in self._inputs),
            tuple(tensor.data_ptr() for tensor in weights),
        )
        with self._lock:
            # The dictionary is in the order of use.
            variant = self._variants.pop(key, None)
            if variant is None or not variant.has_weights(weights):
                variant = _Variant(self._compile(values), Views(self._graph, values), weights)
            self._variants[key] = variant
            if len(self._variants) > _MAX_VARIANTS:
                del self._variants[next(iter(self._variants))]
        return variant

    def _compile(self, values: Sequence[Any]) -> npu.Model:
        model = npu.compile(
            _freeze(self._graph, values, self._inputs),
            example_inputs=[values[index] for index in self._inputs],
            **self._options,
        )
        if self._on_compile:
            self._on_compile(model)
        return model


def backend(
    graph: torch.fx.GraphModule,
    example_inputs: Sequence[object],
    options: Mapping[str, Any] | None = None,
    mode: str = "default",
) -> Callable[..., Any]:
    """`options` are those of `npu.compile`, and `on_compile`, which is given each `npu.Model`.

    The modes tune PyTorch's own compiler, so all have the same effect here.
    """
    if mode not in _MODES:
        raise npu.Error(
            f"the mode {mode!r} is none of {', '.join(_MODES)}; give npu's settings in options="
        )
    return _CompiledGraph(graph, example_inputs, options or {})

"""The f32 networks as PyTorch modules."""

import torch
from torch.nn import functional

from ..networks import Network, Step
from . import get_padding, make_filters


class Module(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, network: Network) -> None:
        super().__init__()
        self._input, self._steps = network.input.name, network.steps
        self._paddings = [get_padding(step) for step in network.steps]
        self._filters = torch.nn.ParameterList(
            torch.from_numpy(make_filters(step)) for step in network.steps
        )

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        values = {self._input: image}
        for index, step in enumerate(self._steps):
            y = self._apply_step(index, step, [values[value.name] for value in step.inputs])
            values[step.result.name] = functional.relu6(y) if step.relu else y
        return values[self._steps[-1].result.name]

    def _apply_step(self, index: int, step: Step, inputs: list[torch.Tensor]) -> torch.Tensor:
        if step.kind == "add":
            return inputs[0] + inputs[1]
        if step.kind == "mean":
            return functional.adaptive_avg_pool2d(inputs[0], 1)
        rows, columns = self._paddings[index]
        x = functional.pad(inputs[0], columns + rows)
        if step.kind == "max_pool":
            return functional.max_pool2d(x, step.size, step.stride)
        filters = self._filters[index]
        groups = 1 if step.kind == "conv2d" else len(filters)
        return functional.conv2d(x, filters, filters[:, 0, 0, 0], step.stride, groups=groups)

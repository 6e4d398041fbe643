"""Finds the indices of PyTorch's max pools, which torch-mlir gets wrong for NaN and -inf."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import torch

aten = torch.ops.aten


def _locate(x: torch.Tensor, maxima: torch.Tensor, taps: Sequence[torch.Tensor]) -> torch.Tensor:
    """Returns the index of the last NaN of each window, or else that of its first maximum.

    `taps` has a matrix for each pooled axis, with the coordinates of a window in each row.
    """
    count = math.prod(x.shape[-len(taps) :])
    places = taps[0]
    for size, coordinates in zip(x.shape[x.ndim - len(taps) + 1 :], taps[1:], strict=True):
        places = places[..., None, :, None] * size + coordinates[:, None, :]
        places = places.flatten(-2)
    windows = x.flatten(-len(taps)).index_select(-1, places.flatten()).unflatten(-1, places.shape)
    ranks = torch.where(windows >= maxima[..., None], places, count)
    best = torch.where(windows != windows, -1 - places, ranks).amin(-1)
    return torch.where(best < 0, -1 - best, best)


def _locate_in_windows(
    rank: int,
    x: torch.Tensor,
    maxima: torch.Tensor,
    kernel: Sequence[int],
    strides: Sequence[int] = (),
    pads: Sequence[int] = (0,),
    dilations: Sequence[int] = (1,),
    ceil_mode: bool = False,
) -> torch.Tensor:
    taps = []
    # One amount may stand for all dimensions.
    amounts = ((list(each) * rank)[:rank] for each in (kernel, strides or kernel, pads, dilations))
    for axis, (width, stride, pad, step) in enumerate(zip(*amounts, strict=True), -rank):
        starts = torch.arange(maxima.shape[axis])[:, None] * stride - pad
        # A tap in the padding repeats the nearest one that is not.
        first = starts % step
        last = first + (x.shape[axis] - 1 - first) // step * step
        taps.append((starts + torch.arange(width) * step).maximum(first).minimum(last))
    return _locate(x, maxima, taps)


def locate_adaptively(x: torch.Tensor, maxima: torch.Tensor, sizes: Sequence[int]) -> torch.Tensor:
    taps = []
    for axis, size in enumerate(sizes, -len(sizes)):
        count, windows = x.shape[axis], torch.arange(size)[:, None]
        width = max(((i + 1) * count - 1) // size - i * count // size + 1 for i in range(size))
        last = ((windows + 1) * count - 1) // size
        taps.append((windows * count // size + torch.arange(width)).minimum(last))
    return _locate(x, maxima, taps)


# Each takes the pool's input, its maxima, and the rest of its arguments.
LOCATORS: dict[Any, Any] = {
    aten.adaptive_max_pool2d.default: locate_adaptively,
    aten.max_pool2d_with_indices.default: functools.partial(_locate_in_windows, 2),
    aten.max_pool3d_with_indices.default: functools.partial(_locate_in_windows, 3),
}

"""The generated networks in other projects' formats, with the same layers and other weights."""

from math import prod, sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..networks import Step

ACTIVATION_SCALE = 0.05


def make_filters(step: Step) -> NDArray[np.float32]:
    """Returns them by output channel, input channel, row and column."""
    inputs = step.inputs[0].shape[3] if step.kind == "conv2d" else 1
    shape = (step.result.shape[3], inputs, step.size, step.size)
    values = np.random.default_rng(0).standard_normal(shape, np.float32)
    return values / np.float32(sqrt(prod(shape[1:])))


def quantize(filters: NDArray[np.float32]) -> tuple[NDArray[np.int8], NDArray[Any]]:
    """Returns the integers, and a scale for each output channel."""
    scales = np.abs(filters).max(axis=(1, 2, 3)) / 127
    return np.round(filters / scales[:, None, None, None]).astype(np.int8), scales


def get_padding(step: Step) -> list[tuple[int, int]]:
    """Returns what comes before and after the rows, and likewise the columns."""
    totals = [
        max((outputs - 1) * step.stride + step.size - inputs, 0)
        for inputs, outputs in zip(step.inputs[0].shape[1:3], step.result.shape[1:3], strict=True)
    ]
    return [(total // 2, total - total // 2) for total in totals]

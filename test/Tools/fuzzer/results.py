"""Compares what a run gives with the expected data, as docs/numerics.md says."""

import numpy as np

from .data import UNKNOWN, from_stored, get_bits, get_distance, to_stored


def get_tolerance(expected):
    """Return how far any element may be off."""
    if not expected.is_float:
        return 0
    counts = np.isfinite(expected.value) & (expected.error != UNKNOWN)
    largest = np.abs(expected.value).max(where=counts, initial=0)
    return largest * (1e-2 if get_bits(expected.element) == 16 else 1e-4)


def get_uncertain(expected):
    """Return the mask of the elements at which right results may differ by more than that."""
    return expected.error > get_tolerance(expected)


def find_mismatch(stored, expected):
    """Say how the array of a .npy file differs from `expected`, if it does.

    An uncertain element must still be within its own bound.
    """
    wanted = to_stored(expected)
    if (stored.dtype, stored.shape) != (wanted.dtype, wanted.shape):
        return f"it is {stored.dtype}{stored.shape}, but should be {wanted.dtype}{wanted.shape}"
    actual = from_stored(stored, expected.element)
    if expected.is_float:
        distance = get_distance(actual.value, expected.value)
        stored, wanted = actual.value, expected.value
    else:
        # An f64 cannot tell all integers apart.
        distance = np.maximum(get_distance(stored * 1.0, wanted * 1.0), stored != wanted)
    differs = distance > np.maximum(expected.error, get_tolerance(expected))
    if not differs.any():
        return None
    first = tuple(np.argwhere(differs)[0].tolist())
    return (
        f"{differs.sum()} of {differs.size} elements differ; "
        f"the first, at {list(first)}, is {stored[first]} but should be {wanted[first]}"
    )

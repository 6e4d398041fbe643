"""Checks the options of a compilation, and puts them as the extension module takes them."""

import json
import operator
import os
from collections.abc import Mapping
from typing import Any, TypedDict

from npu._core import Error, Target

TargetLike = str | os.PathLike[str] | Mapping[str, Any]


class Schedule(TypedDict):
    tile: str
    layout: str
    buffers: int
    max_chain: int
    fuse: bool
    host_fallback: bool
    remarks: bool


def load_target(target: TargetLike | None) -> Target | None:
    if target is None:
        return None
    if not isinstance(target, Mapping):
        return Target.load(os.fsencode(target))
    try:
        # A sweep's values are often NumPy's integers.
        return Target.parse(json.dumps(dict(target), default=operator.index))
    except (Error, TypeError) as error:
        raise Error(f"in the target: {error}") from None


def _format_tile(tile: str | Mapping[str, int] | None) -> str:
    if isinstance(tile, Mapping):
        return ",".join(f"{loop}={size}" for loop, size in tile.items())
    return tile or ""


def _check_count(name: str, count: int | None) -> int:
    """Returns 0 for the planner's choice."""
    if count is not None and not 1 <= operator.index(count) < 2**32:
        raise Error(f"{name} must be from 1 to {2**32 - 1}, but is {count}")
    return count or 0


def check_schedule(
    tile: str | Mapping[str, int] | None,
    layout: str,
    buffers: int | None,
    max_chain: int | None,
    fuse: bool,
    host_fallback: bool,
    remarks: bool,
) -> Schedule:
    return Schedule(
        tile=_format_tile(tile),
        layout=layout,
        buffers=_check_count("buffers", buffers),
        max_chain=_check_count("max_chain", max_chain),
        fuse=bool(fuse),
        host_fallback=bool(host_fallback),
        remarks=bool(remarks),
    )

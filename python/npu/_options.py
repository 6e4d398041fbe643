"""Checks the options of a compilation, and puts them as the extension module takes them."""

import json
import os
from collections.abc import Mapping
from typing import Any, TypedDict

import numpy as np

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


def _as_builtin(value: object) -> object:
    """A sweep's values are often NumPy's."""
    if not isinstance(value, np.generic):
        raise TypeError(f"{value!r} is neither a number nor a flag")
    return value.item()


def load_target(target: TargetLike | None) -> Target | None:
    if target is None:
        return None
    if not isinstance(target, Mapping):
        return Target.load(os.fsencode(target))
    try:
        return Target.parse(json.dumps(dict(target), default=_as_builtin))
    except (Error, TypeError) as error:
        raise Error(f"in the target: {error}") from None


def _format_tile(tile: str | Mapping[str, int] | None) -> str:
    if tile is None:
        return ""
    if isinstance(tile, Mapping):
        tile = ",".join(f"{loop}={size}" for loop, size in tile.items())
    if tile == "":
        raise Error("tile is empty; give sizes as in 'h=28,w=28,ci=16,co=32', or None")
    return str(tile)


def _check_count(name: str, count: object) -> int:
    """Returns 0 for the planner's choice."""
    if count is None:
        return 0
    if not isinstance(count, int | np.integer) or not 1 <= int(count) < 2**32:
        raise Error(f"{name} must be from 1 to {2**32 - 1}, but is {count!r}")
    return int(count)


def check_flag(name: str, flag: object) -> bool:
    """Refuses text, since "false" would count as true."""
    if flag not in (False, True):
        raise Error(f"{name} must be True or False, but is {flag!r}")
    return bool(flag)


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
        layout=str(layout),
        buffers=_check_count("buffers", buffers),
        max_chain=_check_count("max_chain", max_chain),
        fuse=check_flag("fuse", fuse),
        host_fallback=check_flag("host_fallback", host_fallback),
        remarks=check_flag("remarks", remarks),
    )

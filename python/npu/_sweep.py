"""`npu.sweep`, which times one model on a grid of targets."""

import contextlib
import itertools
import json
import math
import os
from collections.abc import Generator, Iterable, Mapping, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from npu._arguments import choose_shapes, is_static
from npu._arrays import Array
from npu._core import Error, Progress
from npu._files import find_inputs
from npu._interrupts import reports_lack_of_memory
from npu._options import Schedule, TargetLike, check_schedule, load_target
from npu._process import CompilerProcess, Mlir, ProcessPool
from npu._rows import Point, Row, Sweep, check_any_ran
from npu._source import open_source

if TYPE_CHECKING:
    import torch

MAX_POINTS = 100_000

# An executor that is not in this process gets a copy of the model with each task.
_MAX_BYTES_SENT = 2**30


@dataclass(frozen=True)
class _Job:
    """All that a worker needs."""

    mlir: Mlir
    target: dict[str, Any]
    entry: str
    schedule: Schedule

    def measure(self, point: Point, process: CompilerProcess) -> Row:
        target = load_target(self.target | point)
        report, _ = process.request(
            self.mlir,
            "time",
            target=target and target.to_json(),
            entry=self.entry,
            **self.schedule,
        )
        return {
            key: value
            for key, value in json.loads(report).items()
            if not isinstance(value, dict | list) and not key.endswith("_seconds")
        }

    def run(self, points: Sequence[Point], pool: ProcessPool | None) -> list[Row]:
        rows = []
        with pool.borrow() if pool else CompilerProcess() as process:
            for point in points:
                try:
                    rows.append(self.measure(point, process))
                except Error as error:
                    rows.append({"error": str(error).partition("\n")[0]})
        return rows


def _check_axis(key: str, given: Any, target: Mapping[str, Any]) -> list[int]:
    if not isinstance(target.get(key), int):
        # This says why, and names the nearest key.
        load_target({key: 0})
    # Cutting it short keeps a huge range from being listed only to be refused.
    is_many = isinstance(given, Iterable) and not isinstance(given, str)
    values = list(itertools.islice(given, MAX_POINTS + 1)) if is_many else [given]
    if not values:
        raise Error(f"the axis '{key}' has no values")
    is_flag = isinstance(target[key], bool)
    for index, value in enumerate(values):
        value = value.item() if isinstance(value, np.generic) else value
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        if type(value) is not type(target[key]):
            kind = "true or false" if is_flag else "an integer"
            raise Error(f"the axis '{key}' has the value {value!r}, which must be {kind}")
        values[index] = value
    return values


def _list_points(axes: Mapping[str, object], target: Mapping[str, Any]) -> list[Point]:
    columns = [_check_axis(key, values, target) for key, values in axes.items()]
    if math.prod(map(len, columns)) > MAX_POINTS:
        raise Error(f"the axes make more than {MAX_POINTS} points; give them fewer values")
    return [dict(zip(axes, values, strict=True)) for values in itertools.product(*columns)]


def _run(
    job: _Job, points: Sequence[Point], executor: Executor, pool: ProcessPool
) -> Generator[tuple[int, Row], None, None]:
    """Yields the index and the outcome of each point, as they come."""
    is_local = isinstance(executor, ThreadPoolExecutor)
    batch = 1 if is_local else math.ceil(len(points) * len(job.mlir.contents) / _MAX_BYTES_SENT)
    starts = {}
    try:
        for start in range(0, len(points), batch):
            task = points[start : start + batch]
            starts[executor.submit(job.run, task, pool if is_local else None)] = start
        for future in as_completed(starts):
            yield from enumerate(future.result(), starts[future])
    except RuntimeError as error:
        # Python says no more than this if there is no room for a thread's stack.
        if "can't start new thread" in str(error):
            raise MemoryError from error
        raise
    finally:
        for future in starts:
            future.cancel()


@reports_lack_of_memory
def sweep(
    model: "str | bytes | os.PathLike[str] | torch.nn.Module",
    target: TargetLike | None = None,
    *,
    executor: Executor | None = None,
    example_inputs: "Sequence[ArrayLike] | torch.Tensor | Array | None" = None,
    input_shapes: Iterable[Iterable[int]] | Mapping[str, Iterable[int]] | None = None,
    entry: str | None = None,
    tile: str | Mapping[str, int] | None = None,
    layout: Literal["auto", "nhwc", "nchw"] = "auto",
    buffers: int | None = None,
    max_chain: int | None = None,
    fuse: bool = True,
    host_fallback: bool = True,
    **axes: Iterable[int] | int,
) -> Sweep:
    """Plans and times a model for each combination of the values of some keys of the target.

    Args:
        model, example_inputs, input_shapes, entry: As for `npu.compile`.
        target: Gives the keys that are no axes.
        executor: Runs the points. By default, a process for each core does.
        tile, layout, buffers, max_chain, fuse, host_fallback: The schedule options of all points.
        axes: The values of each key, as in `sram_bytes=[65536, 131072]`.

    Returns:
        A dict for each point, with the last axis changing fastest. It has the axes, the totals of
        the report, and `error`, which is None unless the point has no totals.

    Raises:
        Error: If the model cannot be read or converted, an option or an axis is invalid, or
            every point fails.
    """
    from tqdm.auto import tqdm

    schedule = check_schedule(tile, layout, buffers, max_chain, fuse, host_fallback, remarks=False)
    with Progress(0), CompilerProcess() as process:
        source = open_source(model, entry or "", example_inputs, process)
        shapes = choose_shapes(source.arguments, input_shapes, "give input_shapes")
        loaded = load_target(target)
        keys, (bytecode,) = process.request(
            source.load(shapes),
            "prepare",
            shapes=() if is_static(source.arguments) else shapes,
            target=loaded and loaded.to_json(),
            entry=entry or "",
        )
        job = _Job(
            Mlir(os.fsencode(source.name), bytecode), json.loads(keys), entry or "", schedule
        )
        points = _list_points(axes, job.target)
        # An empty function shows which totals there are, and whether the options are valid.
        empty = _Job(Mlir(b"npu.sweep", b"func.func @empty() { return }"), {}, "", schedule)
        blank = dict.fromkeys([*empty.measure({}, process), "error"])

    rows = [point | blank for point in points]
    with contextlib.ExitStack() as stack:
        if executor is None:
            executor = stack.enter_context(ThreadPoolExecutor(os.cpu_count()))
        # The pool closes first, so that the executor has no work to wait for.
        pool = stack.enter_context(contextlib.closing(ProcessPool()))
        outcomes = stack.enter_context(contextlib.closing(_run(job, points, executor, pool)))
        for index, outcome in tqdm(
            outcomes, total=len(points), unit="point", delay=2, leave=False, disable=None
        ):
            rows[index] |= outcome
    check_any_ran(rows, list(axes))
    return Sweep(rows, list(axes), find_inputs(model, target))

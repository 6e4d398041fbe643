"""One inference of a generated network, through each interface that users call."""

import ctypes
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

import npu

from .bench import ROOT, Bench, Generated, execute
from .networks import DTYPES, Network

Run = Callable[[], object]

_ROUNDS = 5
_SECONDS_A_TURN = 0.04
_LIBRARIES = ("-lNpuSimulator", "-lNpuMachine", "-lNpuRuntime", "-lhwy", "-lstdc++", "-lm")
_CALLER = """
#include "model.h"
#include <npu/Simulator/CAPI.h>

int run(void *image, void *result) {
  static int64_t scratch[NPU_MODEL_MAIN_SCRATCH_BYTES / 8 + 1];
  static npu_simulator *npu;
  if (!npu)
    npu = npu_simulator_create(&npu_model_main_table.target);
  return npu_model_main(npu_simulator_get_driver(npu), scratch, image, result);
}
"""


def race(runs: Mapping[str, Run]) -> dict[str, float]:
    """Returns the least seconds of a call of each. They take turns, so that all meet any noise."""
    best = dict.fromkeys(runs, float("inf"))
    for _ in range(_ROUNDS):
        for name, run in runs.items():
            # This brings its weights back into the caches.
            run()
            end = time.perf_counter() + _SECONDS_A_TURN
            while (start := time.perf_counter()) < end:
                run()
                best[name] = min(best[name], time.perf_counter() - start)
    return best


def _make_image(network: Network) -> NDArray[Any]:
    values = np.random.default_rng(0).standard_normal(network.input.shape)
    dtype = ml_dtypes.bfloat16 if network.element == "bf16" else DTYPES[network.element]
    return (values * 30 if network.quantized else values).astype(dtype)


def from_python(generated: Generated) -> Run:
    model, image = npu.compile(generated.path), _make_image(generated.network)
    return lambda: model(image)


def from_onnx(generated: Generated, path: Path) -> Run:
    model, image = npu.compile(path), _make_image(generated.network).transpose(0, 3, 1, 2).copy()
    image = image.view(np.uint8) if generated.network.quantized else image
    return lambda: model(image)


def from_torch(generated: Generated) -> Run:
    import torch

    from npu._frontends.dynamo import backend

    from .peers.pytorch import Module

    torch.compiler.reset()
    torch.set_grad_enabled(False)
    module = torch.compile(Module(generated.network), backend=backend, fullgraph=True)
    image = torch.from_numpy(_make_image(generated.network).transpose(0, 3, 1, 2).copy())
    return lambda: module(image)


def ahead_of_time(bench: Bench, generated: Generated) -> Run:
    folder = generated.path.with_suffix("")
    folder.mkdir()
    model, caller, library = folder / "model.o", folder / "caller.c", folder / "model.so"
    flags = ["--cpu=native", f"-o={model}", f"--header={folder / 'model.h'}"]
    execute(bench.tools / "npu-compile", generated.path, *flags)
    caller.write_text(_CALLER)
    flags = ["-shared", "-fPIC", f"-I{ROOT / 'include'}", f"-L{bench.tools.parent / 'lib'}"]
    execute("cc", *flags, "-o", library, caller, model, *_LIBRARIES)

    run = ctypes.CDLL(str(library)).run
    image = _make_image(generated.network)
    result = np.empty(generated.result.shape, image.dtype)
    if status := run(image.ctypes, result.ctypes):
        raise OSError(f"{library} failed with status {status}")
    return lambda: run(image.ctypes, result.ctypes)

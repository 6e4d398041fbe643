"""What the tests share: the command, the references, and the numerics contract."""

import re
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import onnxruntime
from ai_edge_litert.interpreter import Interpreter, OpResolverType

ROOT = Path(__file__).resolve().parents[2]


def npu_command(*arguments, **options):
    command = [sys.executable, "-P", "-m", "npu", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def run_script(*parts, **options):
    """Runs Python code in a new interpreter, which must succeed, and returns what it printed."""
    script = "".join(map(textwrap.dedent, parts))
    command = [sys.executable, "-P", "-"]
    result = subprocess.run(
        command, input=script, capture_output=True, text=True, check=False, **options
    )
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def random_array(shape, dtype=np.float32, seed=0):
    generator = np.random.default_rng(seed)
    if np.issubdtype(dtype, np.integer):
        limits = np.iinfo(dtype)
        return generator.integers(limits.min, limits.max, shape, dtype, endpoint=True)
    return generator.standard_normal(shape).astype(dtype)


def assert_matches(actual, expected, tolerance=1e-4):
    """Integers are equal, and floats within `tolerance` of the largest expected magnitude."""
    assert len(actual) == len(expected)
    for result, reference in zip(actual, expected, strict=True):
        result, reference = np.asarray(result), np.asarray(reference)
        assert (result.dtype, result.shape) == (reference.dtype, reference.shape)
        if reference.dtype.kind in "biu":
            np.testing.assert_array_equal(result, reference)
        else:
            result, reference = result.astype(np.float64), reference.astype(np.float64)
            largest = np.abs(reference[np.isfinite(reference)]).max(initial=0)
            np.testing.assert_allclose(result, reference, rtol=0, atol=tolerance * largest)


def host_share(report):
    return report["host_cycles"] / report["cycles"]


def load_litert(path):
    return Interpreter(str(path), experimental_op_resolver_type=OpResolverType.BUILTIN_REF)


def run_litert(path, *inputs):
    interpreter = load_litert(path)
    indices = [details["index"] for details in interpreter.get_input_details()]
    for index, array in zip(indices, inputs, strict=True):
        interpreter.resize_tensor_input(index, array.shape)
    interpreter.allocate_tensors()
    for index, array in zip(indices, inputs, strict=True):
        interpreter.set_tensor(index, array)
    interpreter.invoke()
    return [interpreter.get_tensor(output["index"]) for output in interpreter.get_output_details()]


def load_onnx_runtime(path):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(path, options)


def run_onnx_runtime(path, *inputs):
    session = load_onnx_runtime(path)
    names = [value.name for value in session.get_inputs()]
    return session.run(None, dict(zip(names, inputs, strict=True)))


def run_examples(page, uses_torch):
    """Runs the Python blocks of a page of the manual in one namespace, and counts them."""
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    blocks = [block for block in blocks if ("torch" in block) == uses_torch]
    namespace = {}
    for block in blocks:
        exec(block, namespace)
    return len(blocks)

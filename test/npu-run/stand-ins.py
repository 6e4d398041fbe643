# UNSUPPORTED: sanitizer
# RUN: %python %s %t.json

"""Elided weights cost the cycles of real ones, and neither time nor memory for their size."""

import json
import resource
import subprocess
import sys
from pathlib import Path

import numpy as np

REPORT = Path(sys.argv[1])


def cap_memory():
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


def time(model, *flags):
    command = ["npu-run", "-", f"--report={REPORT}", *flags]
    subprocess.run(command, input=model, text=True, preexec_fn=cap_memory, check=True)
    report = json.loads(REPORT.read_text())
    return report["cycles"], report["dram_read_bytes"], len(report["layers"])


def network(width, layers, constant):
    """Each layer's weights are widened and transposed, and a batch norm follows it."""
    x, vector = f"tensor<8x{width}xf32>", f"tensor<{width}xf32>"
    stored, weights = (f"tensor<{width}x{width}x{type_}>" for type_ in ("f16", "f32"))
    text = f"""func.func @main(%x0: {x}) -> {x} {{
      %zeros = arith.constant dense<0.0> : {x}
      %empty = tensor.empty() : {weights}"""
    for i in range(layers):
        # Only small tensors are widened at compile time.
        widen = f"""%h{i} = arith.constant {constant((width, width), "f2")} : {stored}
          %w{i} = arith.extf %h{i} : {stored} to {weights}"""
        load = f"%w{i} = arith.constant {constant((width, width), 'f4')} : {weights}"
        text += f"""
      {widen if i % 2 and width < 256 else load}
      %t{i} = linalg.transpose ins(%w{i} : {weights}) outs(%empty : {weights}) permutation = [1, 0]
      %y{i} = linalg.matmul ins(%x{i}, %t{i} : {x}, {weights}) outs(%zeros : {x}) -> {x}
      %v{i} = arith.constant {constant((width,), "f4")} : {vector}
      %x{i + 1} = linalg.generic {{
          indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>,
                           affine_map<(i, j) -> (i, j)>],
          iterator_types = ["parallel", "parallel"]}}
          ins(%y{i}, %v{i} : {x}, {vector}) outs(%zeros : {x}) {{
      ^bb0(%sum: f32, %variance: f32, %out: f32):
        %scale = math.rsqrt %variance : f32
        %scaled = arith.mulf %sum, %scale : f32
        linalg.yield %scaled : f32
      }} -> {x}"""
    return text + f"return %x{layers} : {x} }}"


generator = np.random.default_rng(0)


def real(shape, dtype):
    return f'dense<"0x{generator.uniform(0.1, 2, shape).astype(dtype).tobytes().hex()}">'


def inline(shape, dtype):
    return "dense_resource<__elided__>"


def named(shape, dtype):
    return f"dense_resource<weights{generator.integers(1 << 60)}>"


expected = time(network(200, 4, real), "--target=micro")
for constant in (real, inline, named):
    actual = time(network(200, 4, constant), "--target=micro", "--timing-only")
    assert actual == expected, (constant, actual, expected)

for constant in (inline, named):
    _, read_bytes, _ = time(network(4096, 16, constant), "--target=large", "--timing-only")
    assert read_bytes >= 1 << 30

"""Memory does not grow without end, and a lack of it is an `npu.Error`."""

import os
import resource
import sys

import pytest
from support import npu_command, run_script

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")

PREAMBLE = """
import re, resource, warnings
import numpy as np
import npu

warnings.simplefilter("ignore", npu.CompileWarning)

def get_mib(key):
    return int(re.search(key + r":\\s*(\\d+)", open("/proc/self/status").read())[1]) >> 10

def allow_mib(more):
    resource.setrlimit(resource.RLIMIT_AS, ((get_mib("VmSize") + more) << 20, -1))
"""

COPY = "func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> { return %x : tensor<4xf32> }"


@pytest.mark.parametrize("is_resource", [False, True])
def test_compiling_for_new_shapes_takes_no_more_memory(is_resource):
    script = f"""
        weights = np.random.default_rng(0).standard_normal((1024, 1024), np.float32)
        digits = weights.tobytes().hex()
        value, data = f'dense<"0x{{digits}}">', ""
        if {is_resource}:
            value = "dense_resource<w>"
            data = '{{-# dialect_resources: {{builtin: {{w: "0x04000000' + digits + '"}}}} #-}}'
        model = npu.compile('''
        func.func @main(%x: tensor<?x1024xf32>) -> tensor<?x1024xf32> {{
          %w = arith.constant ''' + value + ''' : tensor<1024x1024xf32>
          %y = linalg.matmul ins(%x, %w : tensor<?x1024xf32>, tensor<1024x1024xf32>)
              outs(%x : tensor<?x1024xf32>) -> tensor<?x1024xf32>
          return %y : tensor<?x1024xf32>
        }}''' + data)
        npu._model._MAX_VARIANTS = 2
        for batch in range(1, 17):
            x = np.eye(batch, 1024, dtype=np.float32)
            np.testing.assert_allclose(model(x)[0], x + weights[:batch], atol=1e-5)
            if batch == 6:
                start = get_mib("VmRSS")
        print(get_mib("VmRSS") - start)
    """
    # Ten more copies of the weights would be 40 MiB.
    assert int(run_script(PREAMBLE, script)) < 12


LARGE = "tensor<16384x16384xf32>"
MEDIUM = "tensor<7168x7168xf32>"
BROADCAST = f"""
  %e = tensor.empty() : {LARGE}
  %v = tensor.extract %x[%c0] : tensor<4xf32>
  %large = linalg.fill ins(%v : f32) outs(%e : {LARGE}) -> {LARGE}
"""
# Each needs 1 GiB in a call, but for the host op, which needs two blocks of 196 MiB.
CALLS = {
    "result": (
        f"""func.func @main(%x: tensor<4xf32>) -> {LARGE} {{
          %c0 = arith.constant 0 : index
          {BROADCAST}
          return %large : {LARGE}
        }}""",
        "large",
    ),
    "scratch": (
        f"""func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {{
          %c0 = arith.constant 0 : index
          {BROADCAST}
          %n = arith.fptosi %v : f32 to i32
          %i = arith.index_cast %n : i32 to index
          %row = arith.addf %large, %large : {LARGE}
          %y = tensor.extract_slice %row[%i, 0] [1, 4] [1, 1] : {LARGE} to tensor<4xf32>
          return %y : tensor<4xf32>
        }}""",
        "large",
    ),
    "sram": (COPY, {"sram_bytes": 1 << 30}),
    "host": (
        f"""func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {{
          %c0 = arith.constant 0 : index
          %first = tensor.extract %x[%c0] : tensor<4xf32>
          %n = arith.fptosi %first : f32 to i32
          %i = arith.index_cast %n : i32 to index
          %always = arith.cmpf oeq, %first, %first : f32
          %y = scf.if %always -> tensor<4xf32> {{
            %e = tensor.empty() : {MEDIUM}
            %a = linalg.fill ins(%first : f32) outs(%e : {MEDIUM}) -> {MEDIUM}
            %two = arith.addf %first, %first : f32
            %d = tensor.insert %two into %a[%c0, %i] : {MEDIUM}
            %b = linalg.transpose ins(%d : {MEDIUM}) outs(%e : {MEDIUM}) permutation = [1, 0]
            %c = tensor.insert %first into %b[%i, %i] : {MEDIUM}
            %z = tensor.extract_slice %c[%i, 0] [1, 4] [1, 1] : {MEDIUM} to tensor<4xf32>
            scf.yield %z : tensor<4xf32>
          }} else {{
            scf.yield %x : tensor<4xf32>
          }}
          return %y : tensor<4xf32>
        }}""",
        "large",
    ),
}


@pytest.mark.parametrize("place", CALLS)
def test_a_call_without_memory_is_an_error(place):
    script = f"""
        model, other = npu.compile(*{CALLS[place]!r}), npu.compile({COPY!r})
        x = np.ones(4, np.float32)
        allow_mib(300)
        for _ in range(3):
            try:
                model(x)
            except npu.Error as error:
                print("out of memory" in str(error))
        # The failed calls have given their memory back.
        np.empty(150 << 20, np.uint8)
        print(other(x)[0].sum(), model.report["cycles"] > 0)
    """
    assert run_script(PREAMBLE, script) == 3 * "True\n" + "4.0 True\n"


def test_an_input_without_memory_is_an_error():
    script = f"""
        model = npu.compile(
            "func.func @main(%x: {LARGE}) -> {LARGE} {{ return %x : {LARGE} }}", "large"
        )
        allow_mib(300)
        try:
            model(np.broadcast_to(np.float32(1), (16384, 16384)))
        except npu.Error as error:
            print(error)
    """
    assert run_script(PREAMBLE, script).startswith("out of memory")


@pytest.mark.parametrize("headroom_mib", [0, 4, 20, 200])
def test_a_compilation_without_memory_is_an_error(headroom_mib):
    # Folding the concatenation takes 2 GiB.
    source = """
    func.func @main() -> tensor<65536x4096xf64> {
      %0 = arith.constant dense<[[%s]]> : tensor<1x4096xf64>
    """.replace("%s", ", ".join(f"{i}.0" for i in range(4096)))
    for step in range(16):
        half, whole = (f"tensor<{rows}x4096xf64>" for rows in (1 << step, 2 << step))
        source += f"%{step + 1} = tensor.concat dim(0) %{step}, %{step}"
        source += f" : ({half}, {half}) -> {whole}\n"
    source += "return %16 : tensor<65536x4096xf64> }"
    script = f"""
        source = {source!r}
        allow_mib({headroom_mib})
        try:
            npu.compile(source)
        except npu.Error as error:
            print(error)
        allow_mib(300)
        print(npu.compile({COPY!r})(np.ones(4, np.float32))[0].sum())
    """
    error, total = run_script(PREAMBLE, script).splitlines()
    assert error.startswith("out of memory")
    assert total == "4.0"


def test_the_command_without_memory_gives_an_error(tmp_path):
    (tmp_path / "model.mlir").write_text(CALLS["result"][0])

    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))

    # NumPy would reserve memory for a thread on each core.
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    result = npu_command(
        "run", "model.mlir", "--target=large", cwd=tmp_path, env=environment, preexec_fn=limit
    )
    assert result.returncode == 1
    assert result.stderr.startswith("error: out of memory")


def test_timing_takes_no_memory_for_elided_weights():
    weights, row = "tensor<4096x4096xf32>", "tensor<1x4096xf32>"
    layers = "".join(
        f"""%w{i} = arith.constant dense_resource<__elided__> : {weights}
        %t{i} = linalg.transpose ins(%w{i} : {weights}) outs(%w{i} : {weights}) permutation = [1, 0]
        %{i + 1} = linalg.matmul ins(%{i}, %t{i} : {row}, {weights}) outs(%0 : {row}) -> {row}
        """
        for i in range(16)
    )
    source = f"func.func @main(%0: {row}) -> {row} {{ {layers} return %16 : {row} }}"
    script = f"""
        allow_mib(300)
        (row,) = npu.sweep({source!r}, "large", lanes=[32])
        report = npu.compile({source!r}, "large", timing_only=True).report
        print(row["dram_read_bytes"] >> 30, report["dram_read_bytes"] >> 30)
    """
    assert run_script(PREAMBLE, script) == "1 1\n"

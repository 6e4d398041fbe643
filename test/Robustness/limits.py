# UNSUPPORTED: sanitizer
# RUN: %python %s

"""A program past a limit is refused before it is built, and so within a cap on memory."""

import resource
import subprocess

HUGE = "tensor<1000000000xf32>"


def cap_memory():
    resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))


def expect_error(message, model, *flags):
    result = subprocess.run(
        ["npu-run", "-", *flags],
        input=model,
        capture_output=True,
        text=True,
        preexec_fn=cap_memory,
        check=False,
    )
    assert result.returncode == 1 and "error: " in result.stderr, result
    assert message in result.stderr, result


def identity(tensor, count=1):
    arguments = ", ".join(f"%x{i}: {tensor}" for i in range(count))
    return f"func.func @main({arguments}) -> {tensor} {{ return %x0 : {tensor} }}"


expect_error("limit for a tensor is 4294967296", identity("tensor<1073741825xf32>"))
expect_error("needs 20000000000 bytes of DRAM, but the limit", identity(HUGE, 4))

weights = "".join(f"%{i} = arith.constant dense_resource<__elided__> : {HUGE}\n" for i in range(5))
expect_error(
    "needs 20000000000 bytes of DRAM, but the limit",
    f"func.func @main() {{ {weights} return }}",
    "--timing-only",
)

# Each of these tensors lives until the end.
steps = "".join(
    f"%x{i + 1} = linalg.softmax dimension({i % 2}) ins(%x{i} : !t) outs(%x0 : !t) -> !t\n"
    for i in range(5)
) + "".join(f"%x{i + 1} = arith.subf %x{i}, %x{i - 4} : !t\n" for i in range(5, 9))
expect_error(
    "bytes of DRAM, but the limit",
    "!t = tensor<30000x30000xf32>"
    + f"func.func @main(%x0: !t) -> !t {{ {steps} return %x9 : !t }}",
    "--target=large",
    "--timing-only",
)

expect_error("17 dimensions, but the limit is 16", identity(f"tensor<{'1x' * 17}i8>"))

# Each function calls the next twice.
calls = "".join(
    f"func.func private @f{i}() {{" + 2 * f" call @f{i + 1}() : () -> ()" + " return }"
    for i in range(30)
)
expect_error(
    "ops, with those that it calls, but the limit is 524288",
    calls
    + "func.func private @f30() { return } func.func @main() { call @f0() : () -> () return }",
)

expect_error(
    "more than the limit of 4194304 commands",
    """func.func @main(%x: memref<64xi8>) {
      %tile = npu.alloc : memref<64xi8, #npu.sram>
      npu.tile %m = [%i][%rows] in [3000] by [1] {
        npu.tile %n = [%j][%columns] in [3000] by [1] {
          npu.dma_1d %x[0] to %tile[0] size [%columns] : memref<64xi8>, memref<64xi8, #npu.sram>
        }
      }
      return
    }""",
)

# A lookup that no slices can serve is refused without a look at each of its steps.
expect_error(
    "it indexes 100000 bytes of tables",
    """func.func @main(%at: tensor<400000000xi8>, %table: tensor<100000xi8>)
        -> tensor<400000000xi8> {
      %y = linalg.map ins(%at : tensor<400000000xi8>) outs(%at : tensor<400000000xi8>)
          (%e: i8, %o: i8) {
        %i = arith.index_cast %e : i8 to index
        %element = tensor.extract %table[%i] : tensor<100000xi8>
        linalg.yield %element : i8
      }
      return %y : tensor<400000000xi8>
    }""",
    "--host-fallback=false",
    "--timing-only",
)

# These are within the limits, but not within the cap.
expect_error("error: out of memory", identity(HUGE), "--target=large")
expect_error(
    "error: out of memory",
    """func.func @main(%x: memref<index>) -> memref<index> {
      %y = npu.alloc : memref<index>
      npu.host "temporary" %x into %y : memref<index> -> memref<index> points 1 ops 1 because "" {
      ^bb0(%at: index):
        %all = tensor.splat %at : tensor<500000000xindex>
        %zero = arith.constant 0 : index
        %one = tensor.insert %zero into %all[%at] : tensor<500000000xindex>
        %element = tensor.extract %one[%zero] : tensor<500000000xindex>
        npu.yield %element : index
      }
      return %y : memref<index>
    }""",
)

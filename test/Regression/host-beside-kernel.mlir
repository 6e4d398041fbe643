// RUN: npu-run %s --check

// One program may hold both a host op, which is bufferized, and a kernel, which
// must not be.

func.func @main(%a: f32, %b: f32, %x: tensor<2xf32>) -> tensor<2xf32> {
  %pair = tensor.from_elements %a, %b : tensor<2xf32>
  %sum = arith.addf %pair, %x : tensor<2xf32>
  return %sum : tensor<2xf32>
}

// RUN: npu-run %s --check --host-fallback=false

// A pad from TOSA has its amounts as operands, and its value need not be a
// constant.

func.func @main(%x: tensor<4x3xf32>, %value: tensor<1xf32>) -> tensor<7x8xf32> {
  %amounts = tosa.const_shape {values = dense<[1, 2, 0, 5]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %y = tosa.pad %x, %amounts, %value : (tensor<4x3xf32>, !tosa.shape<4>, tensor<1xf32>) -> tensor<7x8xf32>
  return %y : tensor<7x8xf32>
}

// RUN: npu-run %s --check --host-fallback=false
// RUN: npu-opt %s --npu-prepare --npu-fuse-elementwise --convert-linalg-to-npu | FileCheck %s

// Weights that are reversed, cast, scaled and padded are made at compile time.

// CHECK: npu.layer "matmul
// CHECK-NOT: npu.layer
func.func @main(%x: tensor<5x3xf32>, %init: tensor<5x3xf32>) -> tensor<5x3xf32> {
  %stored = arith.constant dense<[[1, -2, 3], [4, 5, -6]]> : tensor<2x3xi8>
  %scale = arith.constant dense<0.25> : tensor<2x3xf32>
  %zero = arith.constant 0.0 : f32
  %reversed = tosa.reverse %stored {axis = 1 : i32} : (tensor<2x3xi8>) -> tensor<2x3xi8>
  %real = arith.sitofp %reversed : tensor<2x3xi8> to tensor<2x3xf32>
  %scaled = arith.mulf %real, %scale : tensor<2x3xf32>
  %w = tensor.pad %scaled low[1, 0] high[0, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %zero : f32
  } : tensor<2x3xf32> to tensor<3x3xf32>
  %y = linalg.matmul ins(%x, %w : tensor<5x3xf32>, tensor<3x3xf32>) outs(%init : tensor<5x3xf32>) -> tensor<5x3xf32>
  return %y : tensor<5x3xf32>
}

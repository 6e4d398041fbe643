// RUN: npu-opt %s --npu-fold-batch-norm | FileCheck %s --implicit-check-not=math.

// A fold leaves no dead op behind, however long the chain that leads to it.
// CHECK: linalg.matmul
#all = affine_map<(i, j) -> (i, j)>
#column = affine_map<(i, j) -> (j)>
func.func @main(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %a = math.exp %x : tensor<2x2xf32>
  %b = math.sin %a : tensor<2x2xf32>
  %c = math.cos %b : tensor<2x2xf32>
  %w = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %s = arith.constant dense<[5.0, 6.0]> : tensor<2xf32>
  %zero = arith.constant dense<0.0> : tensor<2x2xf32>
  %empty = tensor.empty() : tensor<2x2xf32>
  %p = linalg.matmul ins(%x, %w : tensor<2x2xf32>, tensor<2x2xf32>) outs(%zero : tensor<2x2xf32>) -> tensor<2x2xf32>
  %y = linalg.generic {indexing_maps = [#all, #column, #all], iterator_types = ["parallel", "parallel"]}
      ins(%p, %s : tensor<2x2xf32>, tensor<2xf32>) outs(%empty : tensor<2x2xf32>) {
  ^bb0(%value: f32, %scale: f32, %old: f32):
    %scaled = arith.mulf %value, %scale : f32
    linalg.yield %scaled : f32
  } -> tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

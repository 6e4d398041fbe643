// RUN: npu-run %s --check --entry=part_of_weights
// RUN: npu-run %s --check --entry=rounding

// Each weight gets the scale of its own channel, also where the op reads only a
// part of them.
func.func @part_of_weights(%x: tensor<4x2xf32>) -> tensor<4x2xf32> {
  %w = arith.constant dense<[[[1.0, 2.0], [3.0, 4.0]], [[5.0, 6.0], [7.0, 8.0]]]> : tensor<2x2x2xf32>
  %zeros = arith.constant dense<0.0> : tensor<4x2xf32>
  %sums = linalg.generic {
      indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, 0, n)>, affine_map<(m, n, k) -> (m, n)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%x, %w : tensor<4x2xf32>, tensor<2x2x2xf32>) outs(%zeros : tensor<4x2xf32>) {
  ^bb0(%a: f32, %b: f32, %sum: f32):
    %product = arith.mulf %a, %b : f32
    %next = arith.addf %sum, %product : f32
    linalg.yield %next : f32
  } -> tensor<4x2xf32>
  %three = arith.constant dense<3.0> : tensor<4x2xf32>
  %y = arith.mulf %sums, %three : tensor<4x2xf32>
  return %y : tensor<4x2xf32>
}

// To add 1.5 * 2^23 and take it off again is to round, and no shift by 0.
func.func @rounding(%x: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %w = arith.constant dense<0.7> : tensor<4x4xf32>
  %zeros = arith.constant dense<0.0> : tensor<4x4xf32>
  %sums = linalg.matmul ins(%x, %w : tensor<4x4xf32>, tensor<4x4xf32>) outs(%zeros : tensor<4x4xf32>) -> tensor<4x4xf32>
  %large = arith.constant dense<12582912.0> : tensor<4x4xf32>
  %raised = arith.addf %sums, %large : tensor<4x4xf32>
  %y = arith.subf %raised, %large : tensor<4x4xf32>
  return %y : tensor<4x4xf32>
}

// RUN: npu-opt %s --npu-fold-batch-norm | FileCheck %s
// RUN: npu-run %s --check --entry=batch_norm
// RUN: npu-run %s --check --entry=grouped
// RUN: npu-run %s --check --entry=zero_variance

#all = affine_map<(n, c, h, w) -> (n, c, h, w)>
#channel = affine_map<(n, c, h, w) -> (c)>
#row = affine_map<(n, c, h, w) -> (h)>
#by_channel = {indexing_maps = [#all, #channel, #all], iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
#by_row = {indexing_maps = [#all, #row, #all], iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
!image = tensor<1x2x2x5xf32>

// (sum + 1 - mean) / sqrt(variance) is folded over two ops, and the ReLU stays.

// CHECK-LABEL: @batch_norm
// CHECK-DAG:   %[[WEIGHTS:.+]] = arith.constant dense_resource<batch_norm_scaled0>
// CHECK-DAG:   arith.constant dense<[-1.000000e+00, -1.250000e+00]>
// CHECK:       linalg.conv_2d_nchw_fchw ins(%arg0, %[[WEIGHTS]]
// CHECK-NOT:   {{subf|divf|sqrt}}
// CHECK:       arith.maximumf
func.func @batch_norm(%x: !image) -> !image {
  %w = arith.constant dense<[[[[2.0]], [[4.0]]], [[[4.0]], [[8.0]]]]> : tensor<2x2x1x1xf32>
  %bias = arith.constant dense<1.0> : !image
  %mean = arith.constant dense<[3.0, 6.0]> : tensor<2xf32>
  %variance = arith.constant dense<[4.0, 16.0]> : tensor<2xf32>
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : !image
  %sums = linalg.conv_2d_nchw_fchw ins(%x, %w : !image, tensor<2x2x1x1xf32>) outs(%bias : !image) -> !image
  %centred = linalg.generic #by_channel ins(%sums, %mean : !image, tensor<2xf32>) outs(%empty : !image) {
  ^bb0(%sum: f32, %m: f32, %out: f32):
    %0 = arith.subf %sum, %m : f32
    linalg.yield %0 : f32
  } -> !image
  %y = linalg.generic #by_channel ins(%centred, %variance : !image, tensor<2xf32>) outs(%empty : !image) {
  ^bb0(%value: f32, %v: f32, %out: f32):
    %0 = math.sqrt %v : f32
    %1 = arith.divf %value, %0 : f32
    %2 = arith.maximumf %1, %zero : f32
    linalg.yield %2 : f32
  } -> !image
  return %y : !image
}

// The channels of a grouped convolution are two of its loops.

// CHECK-LABEL: @grouped
// CHECK-NOT:   arith.mulf
func.func @grouped(%x: tensor<1x2x1x2x5xf32>) -> tensor<1x4x2x5xf32> {
  %w = arith.constant dense<[[[[[1.0]]], [[[2.0]]]], [[[[3.0]]], [[[4.0]]]]]> : tensor<2x2x1x1x1xf32>
  %bias = arith.constant dense<0.5> : tensor<1x2x2x2x5xf32>
  %scale = arith.constant dense<[2.0, -3.0, 5.0, 7.0]> : tensor<4xf32>
  %sums = linalg.conv_2d_ngchw_gfchw ins(%x, %w : tensor<1x2x1x2x5xf32>, tensor<2x2x1x1x1xf32>)
      outs(%bias : tensor<1x2x2x2x5xf32>) -> tensor<1x2x2x2x5xf32>
  %joined = tensor.collapse_shape %sums [[0], [1, 2], [3], [4]] : tensor<1x2x2x2x5xf32> into tensor<1x4x2x5xf32>
  %empty = tensor.empty() : tensor<1x4x2x5xf32>
  %y = linalg.generic #by_channel ins(%joined, %scale : tensor<1x4x2x5xf32>, tensor<4xf32>) outs(%empty : tensor<1x4x2x5xf32>) {
  ^bb0(%sum: f32, %s: f32, %out: f32):
    %0 = arith.mulf %s, %sum : f32
    linalg.yield %0 : f32
  } -> tensor<1x4x2x5xf32>
  return %y : tensor<1x4x2x5xf32>
}

// Infinite weights would give NaN where the source gives infinity.

// CHECK-LABEL: @zero_variance
// CHECK:       math.rsqrt
// CHECK:       arith.mulf
func.func @zero_variance(%x: !image) -> !image {
  %w = arith.constant dense<[[[[2.0]], [[-4.0]]], [[[4.0]], [[8.0]]]]> : tensor<2x2x1x1xf32>
  %bias = arith.constant dense<0.0> : !image
  %variance = arith.constant dense<[0.0, 16.0]> : tensor<2xf32>
  %sums = linalg.conv_2d_nchw_fchw ins(%x, %w : !image, tensor<2x2x1x1xf32>) outs(%bias : !image) -> !image
  %y = linalg.generic #by_channel ins(%sums, %variance : !image, tensor<2xf32>) outs(%bias : !image) {
  ^bb0(%sum: f32, %v: f32, %out: f32):
    %0 = math.rsqrt %v : f32
    %1 = arith.mulf %sum, %0 : f32
    linalg.yield %1 : f32
  } -> !image
  return %y : !image
}

// CHECK-LABEL: @scale_of_rows
// CHECK:       arith.mulf
func.func @scale_of_rows(%x: !image) -> !image {
  %w = arith.constant dense<2.0> : tensor<2x2x1x1xf32>
  %bias = arith.constant dense<0.0> : !image
  %scale = arith.constant dense<[3.0, 5.0]> : tensor<2xf32>
  %sums = linalg.conv_2d_nchw_fchw ins(%x, %w : !image, tensor<2x2x1x1xf32>) outs(%bias : !image) -> !image
  %y = linalg.generic #by_row ins(%sums, %scale : !image, tensor<2xf32>) outs(%bias : !image) {
  ^bb0(%sum: f32, %s: f32, %out: f32):
    %0 = arith.mulf %sum, %s : f32
    linalg.yield %0 : f32
  } -> !image
  return %y : !image
}

// CHECK-LABEL: @sums_used_twice
// CHECK:       arith.mulf
func.func @sums_used_twice(%x: !image) -> (!image, !image) {
  %w = arith.constant dense<2.0> : tensor<2x2x1x1xf32>
  %bias = arith.constant dense<0.0> : !image
  %scale = arith.constant dense<[3.0, 5.0]> : tensor<2xf32>
  %sums = linalg.conv_2d_nchw_fchw ins(%x, %w : !image, tensor<2x2x1x1xf32>) outs(%bias : !image) -> !image
  %y = linalg.generic #by_channel ins(%sums, %scale : !image, tensor<2xf32>) outs(%bias : !image) {
  ^bb0(%sum: f32, %s: f32, %out: f32):
    %0 = arith.mulf %sum, %s : f32
    linalg.yield %0 : f32
  } -> !image
  return %sums, %y : !image, !image
}

// The weights are 1, 2, 1 and 2.
// CHECK: batch_norm_scaled0: "0x040000000000803F000000400000803F00000040"

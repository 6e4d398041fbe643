// RUN: npu-opt %s --npu-sink-dequantize | FileCheck %s
// RUN: %run_audited %s --check --entry=convolution --expect 'len(layers) <= 2'
// RUN: npu-run %s --check --entry=wide_sums

#all = affine_map<(a, b, c, d) -> (a, b, c, d)>
#first = affine_map<(a, b, c, d) -> (a)>
#plain = {indexing_maps = [#all, #all], iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
#scaled = {indexing_maps = [#all, #first, #all], iterator_types = ["parallel", "parallel", "parallel", "parallel"]}

// The padding becomes the zero point, and the scales multiply.

// CHECK-LABEL: @convolution
// CHECK:       %[[PADDED:.+]] = tensor.pad %arg0
// CHECK-NEXT:  ^bb0
// CHECK-NEXT:    tensor.yield %c-56_i8
// CHECK:       linalg.generic {{.*}} ins(%[[PADDED]], %arg1 : tensor<1x8x11x11xi8>, tensor<2x8x3x3xi8>)
// CHECK:         arith.extui {{.*}} : i8 to i32
// CHECK:         arith.muli
// CHECK:       arith.constant dense<[1.250000e-01, 6.250000e-02]>
// CHECK:         arith.sitofp
// CHECK-NOT:   linalg.conv
func.func @convolution(%x: tensor<1x8x9x9xi8>, %w: tensor<2x8x3x3xi8>) -> tensor<1x2x9x9xf32> {
  %zero = arith.constant 0.0 : f32
  %zero_point = arith.constant 200 : i64
  %scale = arith.constant 0.25 : f32
  %scales = arith.constant dense<[0.5, 0.25]> : tensor<2xf32>
  %bias = arith.constant dense<3.0> : tensor<1x2x9x9xf32>
  %x_empty = tensor.empty() : tensor<1x8x9x9xf32>
  %x_real = linalg.generic #plain ins(%x : tensor<1x8x9x9xi8>) outs(%x_empty : tensor<1x8x9x9xf32>) {
  ^bb0(%q: i8, %out: f32):
    %0 = arith.extui %q : i8 to i64
    %1 = arith.subi %0, %zero_point : i64
    %2 = arith.sitofp %1 : i64 to f32
    %3 = arith.mulf %2, %scale : f32
    linalg.yield %3 : f32
  } -> tensor<1x8x9x9xf32>
  %w_empty = tensor.empty() : tensor<2x8x3x3xf32>
  %w_real = linalg.generic #scaled ins(%w, %scales : tensor<2x8x3x3xi8>, tensor<2xf32>) outs(%w_empty : tensor<2x8x3x3xf32>) {
  ^bb0(%q: i8, %s: f32, %out: f32):
    %0 = arith.sitofp %q : i8 to f32
    %1 = arith.mulf %s, %0 : f32
    linalg.yield %1 : f32
  } -> tensor<2x8x3x3xf32>
  %padded = tensor.pad %x_real low[0, 0, 1, 1] high[0, 0, 1, 1] {
  ^bb0(%a: index, %b: index, %c: index, %d: index):
    tensor.yield %zero : f32
  } : tensor<1x8x9x9xf32> to tensor<1x8x11x11xf32>
  %y = linalg.conv_2d_nchw_fchw ins(%padded, %w_real : tensor<1x8x11x11xf32>, tensor<2x8x3x3xf32>)
      outs(%bias : tensor<1x2x9x9xf32>) -> tensor<1x2x9x9xf32>
  return %y : tensor<1x2x9x9xf32>
}

// 600 products of 16-bit integers need more than 32 bits.

// CHECK-LABEL: @wide_sums
// CHECK:       linalg.generic {{.*}} outs({{.*}} : tensor<600x4xi16>)
// CHECK:       arith.muli {{.*}} : i64
func.func @wide_sums(%x: tensor<4x600xi16>) -> tensor<4x4xf32> {
  %large = arith.constant dense<31> : tensor<4x600xi16>
  %wide = arith.muli %x, %large : tensor<4x600xi16>
  %scale = arith.constant 0.001 : f32
  %reals = tensor.empty() : tensor<4x600xf32>
  %real = linalg.map ins(%wide : tensor<4x600xi16>) outs(%reals : tensor<4x600xf32>) (%q: i16, %out: f32) {
    %0 = arith.sitofp %q : i16 to f32
    %1 = arith.mulf %0, %scale : f32
    linalg.yield %1 : f32
  }
  %empty = tensor.empty() : tensor<600x4xf32>
  %transposed = linalg.transpose ins(%real : tensor<4x600xf32>) outs(%empty : tensor<600x4xf32>) permutation = [1, 0]
  %zeros = arith.constant dense<0.0> : tensor<4x4xf32>
  %y = linalg.matmul ins(%real, %transposed : tensor<4x600xf32>, tensor<600x4xf32>) outs(%zeros : tensor<4x4xf32>) -> tensor<4x4xf32>
  return %y : tensor<4x4xf32>
}

// CHECK-LABEL: @scale_varies_within_a_sum
// CHECK:       linalg.matmul
func.func @scale_varies_within_a_sum(%x: tensor<2x2xi8>) -> tensor<2x2xf32> {
  %scales = arith.constant dense<[0.5, 0.25]> : tensor<2xf32>
  %zeros = arith.constant dense<0.0> : tensor<2x2xf32>
  %real = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%x, %scales : tensor<2x2xi8>, tensor<2xf32>) outs(%zeros : tensor<2x2xf32>) {
  ^bb0(%q: i8, %s: f32, %out: f32):
    %0 = arith.sitofp %q : i8 to f32
    %1 = arith.mulf %0, %s : f32
    linalg.yield %1 : f32
  } -> tensor<2x2xf32>
  %y = linalg.matmul ins(%real, %real : tensor<2x2xf32>, tensor<2x2xf32>) outs(%zeros : tensor<2x2xf32>) -> tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

// CHECK-LABEL: @difference_wraps
// CHECK:       linalg.matmul
func.func @difference_wraps(%x: tensor<2x2xi8>) -> tensor<2x2xf32> {
  %zero_point = arith.constant 100 : i8
  %scale = arith.constant 0.5 : f32
  %zeros = arith.constant dense<0.0> : tensor<2x2xf32>
  %real = linalg.map ins(%x : tensor<2x2xi8>) outs(%zeros : tensor<2x2xf32>) (%q: i8, %out: f32) {
    %0 = arith.subi %q, %zero_point : i8
    %1 = arith.sitofp %0 : i8 to f32
    %2 = arith.mulf %1, %scale : f32
    linalg.yield %2 : f32
  }
  %y = linalg.matmul ins(%real, %real : tensor<2x2xf32>, tensor<2x2xf32>) outs(%zeros : tensor<2x2xf32>) -> tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

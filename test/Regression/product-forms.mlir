// RUN: npu-run %s --check --host-fallback=false --entry=fused
// RUN: npu-run %s --check --host-fallback=false --entry=narrow_product
// RUN: npu-run %s --check --host-fallback=false --entry=integer_weights
// RUN: npu-run %s --check --host-fallback=false --entry=variable_zero_points
// RUN: npu-run %s --check --host-fallback=false --entry=two_batch_loops
// RUN: npu-run %s --check --host-fallback=false --entry=splat_filter

// Sums of products run on the matrix engine however their bodies and loops are
// written.

#matmul = {
  indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>],
  iterator_types = ["parallel", "parallel", "reduction"]
}

func.func @fused(%a: tensor<5x9xf16>, %b: tensor<9x4xf16>, %c: tensor<5x4xf16>) -> tensor<5x4xf16> {
  %y = linalg.generic #matmul ins(%a, %b : tensor<5x9xf16>, tensor<9x4xf16>) outs(%c : tensor<5x4xf16>) {
  ^bb0(%x: f16, %w: f16, %sum: f16):
    %next = math.fma %x, %w, %sum : f16
    linalg.yield %next : f16
  } -> tensor<5x4xf16>
  return %y : tensor<5x4xf16>
}

func.func @narrow_product(%a: tensor<5x9xi8>, %b: tensor<9x4xi8>, %c: tensor<5x4xi32>) -> tensor<5x4xi32> {
  %y = linalg.generic #matmul ins(%a, %b : tensor<5x9xi8>, tensor<9x4xi8>) outs(%c : tensor<5x4xi32>) {
  ^bb0(%x: i8, %w: i8, %sum: i32):
    %0 = arith.extsi %x : i8 to i16
    %1 = arith.extsi %w : i8 to i16
    %2 = arith.muli %0, %1 : i16
    %3 = arith.extsi %2 : i16 to i32
    %next = arith.addi %sum, %3 : i32
    linalg.yield %next : i32
  } -> tensor<5x4xi32>
  return %y : tensor<5x4xi32>
}

func.func @integer_weights(%a: tensor<5x9xf32>, %b: tensor<9x4xi8>, %c: tensor<5x4xf32>) -> tensor<5x4xf32> {
  %y = linalg.generic #matmul ins(%a, %b : tensor<5x9xf32>, tensor<9x4xi8>) outs(%c : tensor<5x4xf32>) {
  ^bb0(%x: f32, %w: i8, %sum: f32):
    %0 = arith.sitofp %w : i8 to f32
    %1 = arith.mulf %x, %0 : f32
    %next = arith.addf %sum, %1 : f32
    linalg.yield %next : f32
  } -> tensor<5x4xf32>
  return %y : tensor<5x4xf32>
}

func.func @variable_zero_points(%a: tensor<5x9xi8>, %b: tensor<9x4xi8>, %zero: i32, %c: tensor<5x4xi32>) -> tensor<5x4xi32> {
  %y = linalg.quantized_matmul ins(%a, %b, %zero, %zero : tensor<5x9xi8>, tensor<9x4xi8>, i32, i32)
      outs(%c : tensor<5x4xi32>) -> tensor<5x4xi32>
  return %y : tensor<5x4xi32>
}

func.func @two_batch_loops(%q: tensor<2x7x3x4xf32>, %k: tensor<2x5x3x4xf32>, %c: tensor<2x3x7x5xf32>) -> tensor<2x3x7x5xf32> {
  %y = linalg.contract indexing_maps = [affine_map<(b, h, m, n, k) -> (b, m, h, k)>,
                                        affine_map<(b, h, m, n, k) -> (b, n, h, k)>,
                                        affine_map<(b, h, m, n, k) -> (b, h, m, n)>]
      ins(%q, %k : tensor<2x7x3x4xf32>, tensor<2x5x3x4xf32>) outs(%c : tensor<2x3x7x5xf32>) -> tensor<2x3x7x5xf32>
  return %y : tensor<2x3x7x5xf32>
}

func.func @splat_filter(%x: tensor<1x9x3xf16>, %c: tensor<1x7x4xf16>) -> tensor<1x7x4xf16> {
  %w = arith.constant dense<0.5> : tensor<3x3x4xf16>
  %y = linalg.conv_1d_nwc_wcf ins(%x, %w : tensor<1x9x3xf16>, tensor<3x3x4xf16>) outs(%c : tensor<1x7x4xf16>) -> tensor<1x7x4xf16>
  return %y : tensor<1x7x4xf16>
}

// A transposed convolution takes no more products than its input has elements
// times its filter has taps for each, but for those at the borders.

// RUN: %run_audited %s --check --entry=spread --expect 'macs <= 1.1 * 20 * 30 * 9 * 8 * 16' --expect 'host_cycles == 0'
// RUN: %run_audited %s --entry=spread --targets=edge --expect 'cycles < 2 * 16 * 41 * 61'
// RUN: %run_audited %s --check --entry=tosa --expect 'macs <= 1.15 * 20 * 30 * 9 * 8 * 16'
// RUN: %run_audited %s --check --entry=sparse_taps --expect 'macs <= 11 * 2 * 4 * 6'
// RUN: %run_audited %s --check --entry=padded_and_merged --expect 'macs <= 11 * 4 * 4 * 6'
// RUN: npu-run %s --check --entry=other_filler

// As torch-mlir writes it, with an activation that goes into each phase. The phases are not
// written to the result, which would take a transfer for each element.
func.func @spread(%x: tensor<1x8x20x30xf32>, %w: tensor<16x8x3x3xf32>) -> tensor<1x16x41x61xf32> {
  %zeros = arith.constant dense<0.0> : tensor<1x8x43x63xf32>
  %bias = arith.constant dense<0.5> : tensor<1x16x41x61xf32>
  %spread = tensor.insert_slice %x into %zeros[0, 0, 2, 2] [1, 8, 20, 30] [1, 1, 2, 2]
      : tensor<1x8x20x30xf32> into tensor<1x8x43x63xf32>
  %sums = linalg.conv_2d_nchw_fchw ins(%spread, %w : tensor<1x8x43x63xf32>, tensor<16x8x3x3xf32>)
      outs(%bias : tensor<1x16x41x61xf32>) -> tensor<1x16x41x61xf32>
  %y = math.absf %sums : tensor<1x16x41x61xf32>
  return %y : tensor<1x16x41x61xf32>
}

func.func @tosa(%x: tensor<1x20x30x8xi8>, %w: tensor<16x3x3x8xi8>, %bias: tensor<16xi32>) -> tensor<1x40x61x16xi32> {
  %input_zero = "tosa.const"() <{values = dense<-7> : tensor<1xi8>}> : () -> tensor<1xi8>
  %weight_zero = "tosa.const"() <{values = dense<3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.transpose_conv2d %x, %w, %bias, %input_zero, %weight_zero
      {acc_type = i32, out_pad = array<i64: -1, 0, 1, -1>, stride = array<i64: 2, 2>}
      : (tensor<1x20x30x8xi8>, tensor<16x3x3x8xi8>, tensor<16xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x40x61x16xi32>
  return %y : tensor<1x40x61x16xi32>
}

// With a stride of 4 and two taps 2 apart, every other phase has only its start.
func.func @sparse_taps(%x: tensor<1x10x4xf32>, %w: tensor<2x4x6xf32>, %start: tensor<1x39x6xf32>) -> tensor<1x39x6xf32> {
  %zeros = arith.constant dense<0.0> : tensor<1x41x4xf32>
  %spread = tensor.insert_slice %x into %zeros[0, 2, 0] [1, 10, 4] [1, 4, 1] : tensor<1x10x4xf32> into tensor<1x41x4xf32>
  %y = linalg.conv_1d_nwc_wcf {dilations = dense<2> : vector<1xi64>}
      ins(%spread, %w : tensor<1x41x4xf32>, tensor<2x4x6xf32>) outs(%start : tensor<1x39x6xf32>) -> tensor<1x39x6xf32>
  return %y : tensor<1x39x6xf32>
}

// A padding and a reshape spread a tensor out too.
func.func @padded_and_merged(%x: tensor<1x10x1x4xf32>, %w: tensor<4x4x6xf32>, %start: tensor<1x20x6xf32>) -> tensor<1x20x6xf32> {
  %zero = arith.constant 0.0 : f32
  %gaps = tensor.pad %x low[0, 0, 0, 0] high[0, 0, 1, 0] {
  ^bb0(%n: index, %i: index, %j: index, %c: index):
    tensor.yield %zero : f32
  } : tensor<1x10x1x4xf32> to tensor<1x10x2x4xf32>
  %spread = tensor.collapse_shape %gaps [[0], [1, 2], [3]] : tensor<1x10x2x4xf32> into tensor<1x20x4xf32>
  %padded = tensor.pad %spread low[0, 2, 0] high[0, 1, 0] {
  ^bb0(%n: index, %i: index, %c: index):
    tensor.yield %zero : f32
  } : tensor<1x20x4xf32> to tensor<1x23x4xf32>
  %y = linalg.conv_1d_nwc_wcf ins(%padded, %w : tensor<1x23x4xf32>, tensor<4x4x6xf32>)
      outs(%start : tensor<1x20x6xf32>) -> tensor<1x20x6xf32>
  return %y : tensor<1x20x6xf32>
}

// What is between the elements counts here.
func.func @other_filler(%x: tensor<1x10x4xf32>, %w: tensor<3x4x6xf32>, %start: tensor<1x19x6xf32>) -> tensor<1x19x6xf32> {
  %ones = arith.constant dense<1.0> : tensor<1x21x4xf32>
  %spread = tensor.insert_slice %x into %ones[0, 1, 0] [1, 10, 4] [1, 2, 1] : tensor<1x10x4xf32> into tensor<1x21x4xf32>
  %y = linalg.conv_1d_nwc_wcf ins(%spread, %w : tensor<1x21x4xf32>, tensor<3x4x6xf32>)
      outs(%start : tensor<1x19x6xf32>) -> tensor<1x19x6xf32>
  return %y : tensor<1x19x6xf32>
}

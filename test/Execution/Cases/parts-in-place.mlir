// The parts of a concatenation, and the inside of a padded tensor, are computed
// where they belong.

// DEFINE: %{no_copies} = --expect 'not any("copy" in layer.name for layer in layers)'
// RUN: %run_audited %s --check --entry=dense_block %{no_copies}
// RUN: %run_audited %s --check --entry=flattened %{no_copies}
// RUN: %run_audited %s --check --entry=padded %{no_copies}
// RUN: %run_audited %s --check --entry=padded_groups --expect 'not any("fill" in layer.name for layer in layers)'
// RUN: %run_audited %s --check --entry=repeated

!part = tensor<1x40x40x16xf32>

// Each layer reads the parts before it, from the buffer that it writes.
func.func @dense_block(%x: !part, %w1: tensor<1x1x16x16xf32>, %w2: tensor<1x1x32x16xf32>) -> tensor<1x40x40x48xf32> {
  %zeros = arith.constant dense<0.0> : !part
  %a = math.absf %x : !part
  %b = linalg.conv_2d_nhwc_hwcf ins(%a, %w1 : !part, tensor<1x1x16x16xf32>) outs(%zeros : !part) -> !part
  %ab = tensor.concat dim(3) %a, %b : (!part, !part) -> tensor<1x40x40x32xf32>
  %c = linalg.conv_2d_nhwc_hwcf ins(%ab, %w2 : tensor<1x40x40x32xf32>, tensor<1x1x32x16xf32>) outs(%zeros : !part) -> !part
  %abc = tensor.concat dim(3) %a, %b, %c : (!part, !part, !part) -> tensor<1x40x40x48xf32>
  return %abc : tensor<1x40x40x48xf32>
}

// As the heads of a detector are joined.
func.func @flattened(%x: tensor<4x30xf32>, %y: tensor<4x10xf32>) -> tensor<160xf32> {
  %a = math.absf %x : tensor<4x30xf32>
  %b = arith.negf %y : tensor<4x10xf32>
  %empty = tensor.empty() : tensor<30x4xf32>
  %transposed = linalg.transpose ins(%a : tensor<4x30xf32>) outs(%empty : tensor<30x4xf32>) permutation = [1, 0]
  %flat_a = tensor.collapse_shape %transposed [[0, 1]] : tensor<30x4xf32> into tensor<120xf32>
  %flat_b = tensor.collapse_shape %b [[0, 1]] : tensor<4x10xf32> into tensor<40xf32>
  %both = tensor.concat dim(0) %flat_a, %flat_b : (tensor<120xf32>, tensor<40xf32>) -> tensor<160xf32>
  return %both : tensor<160xf32>
}

func.func @padded(%x: !part) -> tensor<1x40x43x24xf32> {
  %seven = arith.constant 7.0 : f32
  %a = math.absf %x : !part
  %y = tensor.pad %a low[0, 0, 1, 0] high[0, 0, 2, 8] {
  ^bb0(%n: index, %h: index, %w: index, %c: index):
    tensor.yield %seven : f32
  } : !part to tensor<1x40x43x24xf32>
  return %y : tensor<1x40x43x24xf32>
}

// The convolution pads for itself, although a reshape lies in between.
func.func @padded_groups(%x: tensor<1x8x9x9xf32>, %w: tensor<2x3x4x3x3xf32>, %start: tensor<1x2x3x9x9xf32>) -> tensor<1x2x3x9x9xf32> {
  %zero = arith.constant 0.0 : f32
  %padded = tensor.pad %x low[0, 0, 1, 1] high[0, 0, 1, 1] {
  ^bb0(%n: index, %c: index, %h: index, %v: index):
    tensor.yield %zero : f32
  } : tensor<1x8x9x9xf32> to tensor<1x8x11x11xf32>
  %groups = tensor.expand_shape %padded [[0], [1, 2], [3], [4]] output_shape [1, 2, 4, 11, 11]
      : tensor<1x8x11x11xf32> into tensor<1x2x4x11x11xf32>
  %y = linalg.conv_2d_ngchw_gfchw ins(%groups, %w : tensor<1x2x4x11x11xf32>, tensor<2x3x4x3x3xf32>)
      outs(%start : tensor<1x2x3x9x9xf32>) -> tensor<1x2x3x9x9xf32>
  return %y : tensor<1x2x3x9x9xf32>
}

// A tensor has one place, and is copied to the others: twice in one tensor, in
// two tensors, as a slice of itself, and as a result of its own.
func.func @repeated(%x: tensor<6x50xf32>) -> (tensor<6x150xf32>, tensor<6x110xf32>, tensor<6x50xf32>) {
  %a = math.absf %x : tensor<6x50xf32>
  %some = tensor.extract_slice %a[0, 5] [6, 10] [1, 3] : tensor<6x50xf32> to tensor<6x10xf32>
  %first = tensor.concat dim(1) %a, %x, %a : (tensor<6x50xf32>, tensor<6x50xf32>, tensor<6x50xf32>) -> tensor<6x150xf32>
  %second = tensor.concat dim(1) %some, %a, %x : (tensor<6x10xf32>, tensor<6x50xf32>, tensor<6x50xf32>) -> tensor<6x110xf32>
  return %first, %second, %a : tensor<6x150xf32>, tensor<6x110xf32>, tensor<6x50xf32>
}

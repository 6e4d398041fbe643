// RUN: %run_audited %s --check --expect 'host_cycles == 0'

// A single input row is twice the size of SRAM, so the width must be tiled. Its length
// and pitch do not fit in 16 bits.
func.func @main(%input: tensor<1x4x70001x2xf32>, %filter: tensor<3x3x2x3xf32>)
    -> tensor<1x4x70001x3xf32> {
  %zero = arith.constant 0.0 : f32
  %padded = tensor.pad %input low[0, 1, 1, 0] high[0, 1, 1, 0] {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index):
    tensor.yield %zero : f32
  } : tensor<1x4x70001x2xf32> to tensor<1x6x70003x2xf32>
  %empty = tensor.empty() : tensor<1x4x70001x3xf32>
  %init = linalg.fill ins(%zero : f32) outs(%empty : tensor<1x4x70001x3xf32>) -> tensor<1x4x70001x3xf32>
  %conv = linalg.conv_2d_nhwc_hwcf
      {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%padded, %filter : tensor<1x6x70003x2xf32>, tensor<3x3x2x3xf32>)
      outs(%init : tensor<1x4x70001x3xf32>) -> tensor<1x4x70001x3xf32>
  return %conv : tensor<1x4x70001x3xf32>
}

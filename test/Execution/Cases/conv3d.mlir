// RUN: %run_audited %s --check --expect 'host_cycles == 0'

// A padded three-dimensional convolution with mixed strides. A tile can have more
// strided dimensions than a 3-D transfer describes.
func.func @main(%input: tensor<2x17x37x41x6xf32>, %filter: tensor<3x2x3x6x9xf32>)
    -> tensor<2x15x19x41x9xf32> {
  %zero = arith.constant 0.0 : f32
  %padded = tensor.pad %input low[0, 1, 0, 2, 0] high[0, 1, 1, 0, 0] {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index, %i4: index):
    tensor.yield %zero : f32
  } : tensor<2x17x37x41x6xf32> to tensor<2x19x38x43x6xf32>
  %empty = tensor.empty() : tensor<2x15x19x41x9xf32>
  %init = linalg.fill ins(%zero : f32) outs(%empty : tensor<2x15x19x41x9xf32>) -> tensor<2x15x19x41x9xf32>
  %conv = linalg.conv_3d_ndhwc_dhwcf
      {strides = dense<[1, 2, 1]> : tensor<3xi64>, dilations = dense<[2, 1, 1]> : tensor<3xi64>}
      ins(%padded, %filter : tensor<2x19x38x43x6xf32>, tensor<3x2x3x6x9xf32>)
      outs(%init : tensor<2x15x19x41x9xf32>) -> tensor<2x15x19x41x9xf32>
  return %conv : tensor<2x15x19x41x9xf32>
}

// RUN: %run_audited %s --check --expect 'host_cycles == 0'

// An even 4x2 kernel with a different pad on each of the four sides. The top pad is not
// a multiple of the stride.
func.func @main(%input: tensor<1x90x77x16xf32>, %filter: tensor<4x2x16x24xf32>)
    -> tensor<1x46x78x24xf32> {
  %zero = arith.constant 0.0 : f32
  %padded = tensor.pad %input low[0, 1, 0, 0] high[0, 3, 2, 0] {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index):
    tensor.yield %zero : f32
  } : tensor<1x90x77x16xf32> to tensor<1x94x79x16xf32>
  %empty = tensor.empty() : tensor<1x46x78x24xf32>
  %init = linalg.fill ins(%zero : f32) outs(%empty : tensor<1x46x78x24xf32>) -> tensor<1x46x78x24xf32>
  %conv = linalg.conv_2d_nhwc_hwcf
      {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%padded, %filter : tensor<1x94x79x16xf32>, tensor<4x2x16x24xf32>)
      outs(%init : tensor<1x46x78x24xf32>) -> tensor<1x46x78x24xf32>
  return %conv : tensor<1x46x78x24xf32>
}

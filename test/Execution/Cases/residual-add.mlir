// RUN: %run_audited %s --check --expect 'host_cycles == 0'

// The skip connection is the convolution's own input, needed once with a halo and once
// without. It is also the outs of the add, inviting an in-place update that would
// corrupt the next tile's halo.
func.func @main(%input: tensor<1x71x67x20xf32>, %filter: tensor<3x3x20x20xf32>)
    -> tensor<1x71x67x20xf32> {
  %zero = arith.constant 0.0 : f32
  %padded = tensor.pad %input low[0, 1, 1, 0] high[0, 1, 1, 0] {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index):
    tensor.yield %zero : f32
  } : tensor<1x71x67x20xf32> to tensor<1x73x69x20xf32>
  %empty = tensor.empty() : tensor<1x71x67x20xf32>
  %init = linalg.fill ins(%zero : f32) outs(%empty : tensor<1x71x67x20xf32>) -> tensor<1x71x67x20xf32>
  %conv = linalg.conv_2d_nhwc_hwcf
      {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%padded, %filter : tensor<1x73x69x20xf32>, tensor<3x3x20x20xf32>)
      outs(%init : tensor<1x71x67x20xf32>) -> tensor<1x71x67x20xf32>
  %sum = linalg.add
      ins(%conv, %input : tensor<1x71x67x20xf32>, tensor<1x71x67x20xf32>)
      outs(%input : tensor<1x71x67x20xf32>) -> tensor<1x71x67x20xf32>
  return %sum : tensor<1x71x67x20xf32>
}

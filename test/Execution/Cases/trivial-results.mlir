// RUN: %run_audited %s --check --expect 'host_cycles == 0'

// Results that need no compute: an argument passed through twice, a small constant and
// a large fill. One argument is unused and one convolution is dead.
func.func @main(%input: tensor<1x70x70x16xf32>,
                %filter: tensor<3x3x16x4xf32>,
                %unused: tensor<5xi8>)
    -> (tensor<1x70x70x16xf32>, tensor<2x3xi8>, tensor<301x307xf32>, tensor<1x70x70x16xf32>) {
  %zero = arith.constant 0.0 : f32
  %table = arith.constant dense<[[1, -2, 3], [-128, 127, 0]]> : tensor<2x3xi8>
  %value = arith.constant 2.5 : f32
  %empty = tensor.empty() : tensor<1x68x68x4xf32>
  %init = linalg.fill ins(%zero : f32) outs(%empty : tensor<1x68x68x4xf32>) -> tensor<1x68x68x4xf32>
  %dead = linalg.conv_2d_nhwc_hwcf
      {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%input, %filter : tensor<1x70x70x16xf32>, tensor<3x3x16x4xf32>)
      outs(%init : tensor<1x68x68x4xf32>) -> tensor<1x68x68x4xf32>
  %empty2 = tensor.empty() : tensor<301x307xf32>
  %init2 = linalg.fill ins(%value : f32) outs(%empty2 : tensor<301x307xf32>) -> tensor<301x307xf32>
  return %input, %table, %init2, %input
      : tensor<1x70x70x16xf32>, tensor<2x3xi8>, tensor<301x307xf32>, tensor<1x70x70x16xf32>
}

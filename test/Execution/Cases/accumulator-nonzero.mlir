// RUN: %run_audited %s --check --expect 'host_cycles == 0'

// The outs operand holds data, and a split reduction must add it exactly once. The
// second convolution starts from a non-zero fill.
func.func @main(%input: tensor<1x6x7x16001xi8>,
                %filter: tensor<3x3x16001x11xi8>,
                %accumulator: tensor<1x4x5x11xi32>)
    -> (tensor<1x4x5x11xi32>, tensor<1x2x3x11xi32>) {
  %value = arith.constant -77777 : i32
  %conv = linalg.conv_2d_nhwc_hwcf
      {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%input, %filter : tensor<1x6x7x16001xi8>, tensor<3x3x16001x11xi8>)
      outs(%accumulator : tensor<1x4x5x11xi32>) -> tensor<1x4x5x11xi32>
  %empty = tensor.empty() : tensor<1x2x3x11xi32>
  %init = linalg.fill ins(%value : i32) outs(%empty : tensor<1x2x3x11xi32>) -> tensor<1x2x3x11xi32>
  %conv2 = linalg.conv_2d_nhwc_hwcf
      {strides = dense<2> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%input, %filter : tensor<1x6x7x16001xi8>, tensor<3x3x16001x11xi8>)
      outs(%init : tensor<1x2x3x11xi32>) -> tensor<1x2x3x11xi32>
  return %conv, %conv2 : tensor<1x4x5x11xi32>, tensor<1x2x3x11xi32>
}

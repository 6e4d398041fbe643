// RUN: %run_audited %s --check --expect 'host_cycles == 0'

// One argument is the outs of two convolutions, is read afterwards and is also
// returned, so it must never be updated in place.
func.func @main(%input: tensor<1x66x70x8xf32>,
                %filter: tensor<3x3x8x20xf32>,
                %filter2: tensor<3x3x8x20xf32>,
                %accumulator: tensor<1x64x68x20xf32>)
    -> (tensor<1x64x68x20xf32>, tensor<1x64x68x20xf32>, tensor<1x64x68x20xf32>) {
  %conv = linalg.conv_2d_nhwc_hwcf
      {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%input, %filter : tensor<1x66x70x8xf32>, tensor<3x3x8x20xf32>)
      outs(%accumulator : tensor<1x64x68x20xf32>) -> tensor<1x64x68x20xf32>
  %conv2 = linalg.conv_2d_nhwc_hwcf
      {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%input, %filter2 : tensor<1x66x70x8xf32>, tensor<3x3x8x20xf32>)
      outs(%accumulator : tensor<1x64x68x20xf32>) -> tensor<1x64x68x20xf32>
  %empty = tensor.empty() : tensor<1x64x68x20xf32>
  %product = linalg.mul
      ins(%conv2, %accumulator : tensor<1x64x68x20xf32>, tensor<1x64x68x20xf32>)
      outs(%empty : tensor<1x64x68x20xf32>) -> tensor<1x64x68x20xf32>
  return %conv, %product, %accumulator
      : tensor<1x64x68x20xf32>, tensor<1x64x68x20xf32>, tensor<1x64x68x20xf32>
}

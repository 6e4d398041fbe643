// RUN: %run_audited %s --check --expect 'host_cycles == 0'

// Output height, output width and both channel counts are prime, so every tiled loop
// ends in a remainder tile.
func.func @main(%input: tensor<1x61x73x17xf32>, %filter: tensor<3x3x17x23xf32>)
    -> tensor<1x59x71x23xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<1x59x71x23xf32>
  %init = linalg.fill ins(%zero : f32) outs(%empty : tensor<1x59x71x23xf32>) -> tensor<1x59x71x23xf32>
  %conv = linalg.conv_2d_nhwc_hwcf
      {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%input, %filter : tensor<1x61x73x17xf32>, tensor<3x3x17x23xf32>)
      outs(%init : tensor<1x59x71x23xf32>) -> tensor<1x59x71x23xf32>
  return %conv : tensor<1x59x71x23xf32>
}

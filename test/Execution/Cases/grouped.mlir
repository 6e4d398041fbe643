// RUN: %run_audited %s --check --expect 'host_cycles == 0'

// Grouped convolutions in three layouts. The first two have as many groups as filters
// per group, so confusing FG with GF still type-checks.
func.func @main(%input: tensor<2x3x5x57x61xf32>,
                %filter: tensor<3x3x5x3x2xf32>,
                %input2: tensor<1x63x59x4x6xf32>,
                %filter2: tensor<4x7x3x3x6xf32>)
    -> (tensor<2x3x3x55x60xf32>, tensor<2x3x3x55x60xf32>, tensor<1x61x29x4x7xf32>) {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<2x3x3x55x60xf32>
  %init = linalg.fill ins(%zero : f32) outs(%empty : tensor<2x3x3x55x60xf32>) -> tensor<2x3x3x55x60xf32>
  %conv = linalg.conv_2d_ngchw_fgchw
      {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%input, %filter : tensor<2x3x5x57x61xf32>, tensor<3x3x5x3x2xf32>)
      outs(%init : tensor<2x3x3x55x60xf32>) -> tensor<2x3x3x55x60xf32>
  %empty2 = tensor.empty() : tensor<2x3x3x55x60xf32>
  %init2 = linalg.fill ins(%zero : f32) outs(%empty2 : tensor<2x3x3x55x60xf32>) -> tensor<2x3x3x55x60xf32>
  %conv2 = linalg.conv_2d_ngchw_gfchw
      {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%input, %filter : tensor<2x3x5x57x61xf32>, tensor<3x3x5x3x2xf32>)
      outs(%init2 : tensor<2x3x3x55x60xf32>) -> tensor<2x3x3x55x60xf32>
  %empty3 = tensor.empty() : tensor<1x61x29x4x7xf32>
  %init3 = linalg.fill ins(%zero : f32) outs(%empty3 : tensor<1x61x29x4x7xf32>) -> tensor<1x61x29x4x7xf32>
  %conv3 = linalg.conv_2d_nhwgc_gfhwc
      {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%input2, %filter2 : tensor<1x63x59x4x6xf32>, tensor<4x7x3x3x6xf32>)
      outs(%init3 : tensor<1x61x29x4x7xf32>) -> tensor<1x61x29x4x7xf32>
  return %conv, %conv2, %conv3
      : tensor<2x3x3x55x60xf32>, tensor<2x3x3x55x60xf32>, tensor<1x61x29x4x7xf32>
}

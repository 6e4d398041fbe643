// RUN: %run_audited %s --check --expect 'host_cycles == 0'

// One pixel's 70001 channels exceed SRAM, so the reduction must be split. The
// accumulator is cleared once, and bias and ReLU apply only after the last piece.
func.func @main(%input: tensor<1x4x5x70001xf32>,
                %filter: tensor<2x2x70001x5xf32>,
                %bias: tensor<5xf32>)
    -> tensor<1x3x4x5xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<1x3x4x5xf32>
  %init = linalg.fill ins(%zero : f32) outs(%empty : tensor<1x3x4x5xf32>) -> tensor<1x3x4x5xf32>
  %conv = linalg.conv_2d_nhwc_hwcf
      {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%input, %filter : tensor<1x4x5x70001xf32>, tensor<2x2x70001x5xf32>)
      outs(%init : tensor<1x3x4x5xf32>) -> tensor<1x3x4x5xf32>
  %empty2 = tensor.empty() : tensor<1x3x4x5xf32>
  %relu = linalg.generic {
      indexing_maps = [affine_map<(n, h, w, c) -> (n, h, w, c)>,
                       affine_map<(n, h, w, c) -> (c)>,
                       affine_map<(n, h, w, c) -> (n, h, w, c)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%conv, %bias : tensor<1x3x4x5xf32>, tensor<5xf32>)
      outs(%empty2 : tensor<1x3x4x5xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %biased = arith.addf %a, %b : f32
    %r = arith.maximumf %biased, %zero : f32
    linalg.yield %r : f32
  } -> tensor<1x3x4x5xf32>
  return %relu : tensor<1x3x4x5xf32>
}

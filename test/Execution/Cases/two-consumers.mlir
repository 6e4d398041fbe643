// RUN: %run_audited %s --check --expect 'host_cycles == 0'

// One intermediate feeds a padded 5x5 convolution and an unpadded 1x1 one, which need
// different regions of it. Their results are subtracted, so operand order matters.
func.func @main(%input: tensor<1x79x75x8xf32>,
                %filter: tensor<3x3x8x16xf32>,
                %bias: tensor<16xf32>,
                %filter2: tensor<5x5x16x12xf32>,
                %filter3: tensor<1x1x16x12xf32>)
    -> tensor<1x39x37x12xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<1x77x73x16xf32>
  %init = linalg.fill ins(%zero : f32) outs(%empty : tensor<1x77x73x16xf32>) -> tensor<1x77x73x16xf32>
  %conv = linalg.conv_2d_nhwc_hwcf
      {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%input, %filter : tensor<1x79x75x8xf32>, tensor<3x3x8x16xf32>)
      outs(%init : tensor<1x77x73x16xf32>) -> tensor<1x77x73x16xf32>
  %empty2 = tensor.empty() : tensor<1x77x73x16xf32>
  %relu = linalg.generic {
      indexing_maps = [affine_map<(n, h, w, c) -> (n, h, w, c)>,
                       affine_map<(n, h, w, c) -> (c)>,
                       affine_map<(n, h, w, c) -> (n, h, w, c)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%conv, %bias : tensor<1x77x73x16xf32>, tensor<16xf32>)
      outs(%empty2 : tensor<1x77x73x16xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %biased = arith.addf %a, %b : f32
    %r = arith.maximumf %biased, %zero : f32
    linalg.yield %r : f32
  } -> tensor<1x77x73x16xf32>
  %padded = tensor.pad %relu low[0, 2, 2, 0] high[0, 2, 2, 0] {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index):
    tensor.yield %zero : f32
  } : tensor<1x77x73x16xf32> to tensor<1x81x77x16xf32>
  %empty3 = tensor.empty() : tensor<1x39x37x12xf32>
  %init2 = linalg.fill ins(%zero : f32) outs(%empty3 : tensor<1x39x37x12xf32>) -> tensor<1x39x37x12xf32>
  %conv2 = linalg.conv_2d_nhwc_hwcf
      {strides = dense<2> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%padded, %filter2 : tensor<1x81x77x16xf32>, tensor<5x5x16x12xf32>)
      outs(%init2 : tensor<1x39x37x12xf32>) -> tensor<1x39x37x12xf32>
  %empty4 = tensor.empty() : tensor<1x39x37x12xf32>
  %init3 = linalg.fill ins(%zero : f32) outs(%empty4 : tensor<1x39x37x12xf32>) -> tensor<1x39x37x12xf32>
  %conv3 = linalg.conv_2d_nhwc_hwcf
      {strides = dense<2> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%relu, %filter3 : tensor<1x77x73x16xf32>, tensor<1x1x16x12xf32>)
      outs(%init3 : tensor<1x39x37x12xf32>) -> tensor<1x39x37x12xf32>
  %empty5 = tensor.empty() : tensor<1x39x37x12xf32>
  %difference = linalg.sub
      ins(%conv3, %conv2 : tensor<1x39x37x12xf32>, tensor<1x39x37x12xf32>)
      outs(%empty5 : tensor<1x39x37x12xf32>) -> tensor<1x39x37x12xf32>
  return %difference : tensor<1x39x37x12xf32>
}

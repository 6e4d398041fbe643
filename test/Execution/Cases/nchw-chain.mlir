// RUN: %run_audited %s --check --expect 'host_cycles == 0'

// An all-NCHW chain: convolution, per-channel bias and ReLU, dilated depthwise
// convolution, max pool. A layout change must move the pads and the bias axis too.
func.func @main(%input: tensor<2x9x67x71xf32>,
                %filter: tensor<21x9x3x3xf32>,
                %bias: tensor<21xf32>,
                %filter2: tensor<21x3x5xf32>)
    -> tensor<2x21x33x23xf32> {
  %zero = arith.constant 0.0 : f32
  %value = arith.constant 0xFF800000 : f32
  %padded = tensor.pad %input low[0, 0, 1, 1] high[0, 0, 1, 1] {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index):
    tensor.yield %zero : f32
  } : tensor<2x9x67x71xf32> to tensor<2x9x69x73xf32>
  %empty = tensor.empty() : tensor<2x21x67x71xf32>
  %init = linalg.fill ins(%zero : f32) outs(%empty : tensor<2x21x67x71xf32>) -> tensor<2x21x67x71xf32>
  %conv = linalg.conv_2d_nchw_fchw
      {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%padded, %filter : tensor<2x9x69x73xf32>, tensor<21x9x3x3xf32>)
      outs(%init : tensor<2x21x67x71xf32>) -> tensor<2x21x67x71xf32>
  %empty2 = tensor.empty() : tensor<2x21x67x71xf32>
  %relu = linalg.generic {
      indexing_maps = [affine_map<(n, c, h, w) -> (n, c, h, w)>,
                       affine_map<(n, c, h, w) -> (c)>,
                       affine_map<(n, c, h, w) -> (n, c, h, w)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%conv, %bias : tensor<2x21x67x71xf32>, tensor<21xf32>)
      outs(%empty2 : tensor<2x21x67x71xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %biased = arith.addf %a, %b : f32
    %r = arith.maximumf %biased, %zero : f32
    linalg.yield %r : f32
  } -> tensor<2x21x67x71xf32>
  %padded2 = tensor.pad %relu low[0, 0, 2, 1] high[0, 0, 2, 3] {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index):
    tensor.yield %zero : f32
  } : tensor<2x21x67x71xf32> to tensor<2x21x71x75xf32>
  %empty3 = tensor.empty() : tensor<2x21x67x71xf32>
  %init2 = linalg.fill ins(%zero : f32) outs(%empty3 : tensor<2x21x67x71xf32>) -> tensor<2x21x67x71xf32>
  %depthwise = linalg.depthwise_conv_2d_nchw_chw
      {strides = dense<1> : tensor<2xi64>, dilations = dense<[2, 1]> : tensor<2xi64>}
      ins(%padded2, %filter2 : tensor<2x21x71x75xf32>, tensor<21x3x5xf32>)
      outs(%init2 : tensor<2x21x67x71xf32>) -> tensor<2x21x67x71xf32>
  %window = tensor.empty() : tensor<2x3xf32>
  %empty4 = tensor.empty() : tensor<2x21x33x23xf32>
  %init3 = linalg.fill ins(%value : f32) outs(%empty4 : tensor<2x21x33x23xf32>) -> tensor<2x21x33x23xf32>
  %pool = linalg.pooling_nchw_max
      {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%depthwise, %window : tensor<2x21x67x71xf32>, tensor<2x3xf32>)
      outs(%init3 : tensor<2x21x33x23xf32>) -> tensor<2x21x33x23xf32>
  return %pool : tensor<2x21x33x23xf32>
}

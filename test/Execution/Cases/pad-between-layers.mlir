// RUN: %run_audited %s --check --expect 'host_cycles == 0'

// Convolution, bias and ReLU, pad, convolution. When the layers are fused the inner
// border must stay 0, not become relu(bias) or a convolution of the outer pad.
func.func @main(%input: tensor<1x81x77x12xf32>,
                %filter: tensor<3x3x12x20xf32>,
                %bias: tensor<20xf32>,
                %filter2: tensor<3x3x20x14xf32>)
    -> tensor<1x81x77x14xf32> {
  %zero = arith.constant 0.0 : f32
  %padded = tensor.pad %input low[0, 1, 1, 0] high[0, 1, 1, 0] {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index):
    tensor.yield %zero : f32
  } : tensor<1x81x77x12xf32> to tensor<1x83x79x12xf32>
  %empty = tensor.empty() : tensor<1x81x77x20xf32>
  %init = linalg.fill ins(%zero : f32) outs(%empty : tensor<1x81x77x20xf32>) -> tensor<1x81x77x20xf32>
  %conv = linalg.conv_2d_nhwc_hwcf
      {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%padded, %filter : tensor<1x83x79x12xf32>, tensor<3x3x12x20xf32>)
      outs(%init : tensor<1x81x77x20xf32>) -> tensor<1x81x77x20xf32>
  %empty2 = tensor.empty() : tensor<1x81x77x20xf32>
  %relu = linalg.generic {
      indexing_maps = [affine_map<(n, h, w, c) -> (n, h, w, c)>,
                       affine_map<(n, h, w, c) -> (c)>,
                       affine_map<(n, h, w, c) -> (n, h, w, c)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%conv, %bias : tensor<1x81x77x20xf32>, tensor<20xf32>)
      outs(%empty2 : tensor<1x81x77x20xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %biased = arith.addf %a, %b : f32
    %r = arith.maximumf %biased, %zero : f32
    linalg.yield %r : f32
  } -> tensor<1x81x77x20xf32>
  %padded2 = tensor.pad %relu low[0, 1, 1, 0] high[0, 1, 1, 0] {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index):
    tensor.yield %zero : f32
  } : tensor<1x81x77x20xf32> to tensor<1x83x79x20xf32>
  %empty3 = tensor.empty() : tensor<1x81x77x14xf32>
  %init2 = linalg.fill ins(%zero : f32) outs(%empty3 : tensor<1x81x77x14xf32>) -> tensor<1x81x77x14xf32>
  %conv2 = linalg.conv_2d_nhwc_hwcf
      {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%padded2, %filter2 : tensor<1x83x79x20xf32>, tensor<3x3x20x14xf32>)
      outs(%init2 : tensor<1x81x77x14xf32>) -> tensor<1x81x77x14xf32>
  return %conv2 : tensor<1x81x77x14xf32>
}

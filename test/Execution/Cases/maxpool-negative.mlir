// RUN: %run_audited %s --check --expect 'host_cycles == 0'

// Max pools over all-negative data. Padded with -inf, the border must never win; padded
// with 0, it always must. Both accumulators start at -inf.
func.func @main(%input: tensor<1x83x79x21xf32>)
    -> (tensor<1x42x40x21xf32>, tensor<1x42x40x21xf32>) {
  %minus_inf = arith.constant 0xFF800000 : f32
  %minus_one = arith.constant -1.0 : f32
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<1x83x79x21xf32>
  %negative = linalg.generic {
      indexing_maps = [affine_map<(n, h, w, c) -> (n, h, w, c)>,
                       affine_map<(n, h, w, c) -> (n, h, w, c)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%input : tensor<1x83x79x21xf32>)
      outs(%empty : tensor<1x83x79x21xf32>) {
  ^bb0(%a: f32, %out: f32):
    %magnitude = math.absf %a : f32
    %r = arith.subf %minus_one, %magnitude : f32
    linalg.yield %r : f32
  } -> tensor<1x83x79x21xf32>
  %padded = tensor.pad %negative low[0, 1, 1, 0] high[0, 1, 1, 0] {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index):
    tensor.yield %minus_inf : f32
  } : tensor<1x83x79x21xf32> to tensor<1x85x81x21xf32>
  %window = tensor.empty() : tensor<3x3xf32>
  %empty2 = tensor.empty() : tensor<1x42x40x21xf32>
  %init = linalg.fill ins(%minus_inf : f32) outs(%empty2 : tensor<1x42x40x21xf32>) -> tensor<1x42x40x21xf32>
  %pool = linalg.pooling_nhwc_max
      {strides = dense<2> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%padded, %window : tensor<1x85x81x21xf32>, tensor<3x3xf32>)
      outs(%init : tensor<1x42x40x21xf32>) -> tensor<1x42x40x21xf32>
  %padded2 = tensor.pad %negative low[0, 1, 1, 0] high[0, 1, 1, 0] {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index):
    tensor.yield %zero : f32
  } : tensor<1x83x79x21xf32> to tensor<1x85x81x21xf32>
  %window2 = tensor.empty() : tensor<3x3xf32>
  %empty3 = tensor.empty() : tensor<1x42x40x21xf32>
  %init2 = linalg.fill ins(%minus_inf : f32) outs(%empty3 : tensor<1x42x40x21xf32>) -> tensor<1x42x40x21xf32>
  %pool2 = linalg.pooling_nhwc_max
      {strides = dense<2> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%padded2, %window2 : tensor<1x85x81x21xf32>, tensor<3x3xf32>)
      outs(%init2 : tensor<1x42x40x21xf32>) -> tensor<1x42x40x21xf32>
  return %pool, %pool2 : tensor<1x42x40x21xf32>, tensor<1x42x40x21xf32>
}

// A padded convolution with a ReLU, and a pointwise one. Integers make results
// comparable bit for bit, and `micro` needs several tiles of each layer.
#id = affine_map<(n, h, w, c) -> (n, h, w, c)>
!sums = tensor<1x24x24x16xi32>
!narrow = tensor<1x24x24x16xi8>
func.func @main(%input: tensor<1x24x24x32xi8>, %filter: tensor<3x3x32x16xi8>,
                %mix: tensor<1x1x16x16xi8>) -> !sums {
  %pad = arith.constant 0 : i8
  %zero = arith.constant 0 : i32
  %shift = arith.constant 12 : i32
  %padded = tensor.pad %input low[0, 1, 1, 0] high[0, 1, 1, 0] {
  ^bb0(%n: index, %h: index, %w: index, %c: index):
    tensor.yield %pad : i8
  } : tensor<1x24x24x32xi8> to tensor<1x26x26x32xi8>
  %empty = tensor.empty() : !sums
  %init = linalg.fill ins(%zero : i32) outs(%empty : !sums) -> !sums
  %sums = linalg.conv_2d_nhwc_hwcf ins(%padded, %filter : tensor<1x26x26x32xi8>, tensor<3x3x32x16xi8>)
      outs(%init : !sums) -> !sums
  %bytes = tensor.empty() : !narrow
  %relu = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%sums : !sums) outs(%bytes : !narrow) {
  ^bb0(%sum: i32, %out: i8):
    %positive = arith.maxsi %sum, %zero : i32
    %scaled = arith.shrsi %positive, %shift : i32
    %byte = arith.trunci %scaled : i32 to i8
    linalg.yield %byte : i8
  } -> !narrow
  %result = linalg.conv_2d_nhwc_hwcf ins(%relu, %mix : !narrow, tensor<1x1x16x16xi8>)
      outs(%init : !sums) -> !sums
  return %result : !sums
}

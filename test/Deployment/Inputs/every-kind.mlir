// Weights, each float type, a transcendental, a fused product, and an op on the host.
!image = tensor<1x20x20x8xf32>
!features = tensor<1x18x18x2xf32>

func.func @main(%x: !image, %h: tensor<9x40xf16>, %b: tensor<40x9xbf16>, %i: tensor<6x6xi64>)
    -> (!features, tensor<9x40xf16>, tensor<40x9xbf16>, tensor<6x6xi64>) {
  %pattern = arith.constant dense<[0.25, -0.3]> : tensor<2xf32>
  %empty = tensor.empty() : tensor<3x3x8x2xf32>
  %w = linalg.broadcast ins(%pattern : tensor<2xf32>) outs(%empty : tensor<3x3x8x2xf32>) dimensions = [0, 1, 2]
  %bias = arith.constant dense<0.1> : !features
  %sums = linalg.conv_2d_nhwc_hwcf ins(%x, %w : !image, tensor<3x3x8x2xf32>) outs(%bias : !features) -> !features
  %curved = math.tanh %sums : !features
  %rounded = math.roundeven %sums : !features
  %y = math.fma %curved, %sums, %rounded : !features

  %h2 = math.exp %h : tensor<9x40xf16>
  %b2 = arith.mulf %b, %b : tensor<40x9xbf16>
  %i2 = linalg.matmul ins(%i, %i : tensor<6x6xi64>, tensor<6x6xi64>) outs(%i : tensor<6x6xi64>) -> tensor<6x6xi64>
  return %y, %h2, %b2, %i2 : !features, tensor<9x40xf16>, tensor<40x9xbf16>, tensor<6x6xi64>
}

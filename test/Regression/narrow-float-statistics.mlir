// RUN: %check_values %s --host-fallback=false

// A mean, a pool or a norm of 16-bit floats is right although its sum, its
// squares or its count is too large for an f16.

#all = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>

// GIVEN f16(*[30] * 2**17)
// GIVES f16(30)
func.func @mean(%x: tensor<1x131072xf16>) -> tensor<1xf16> {
  %zero = arith.constant dense<0.0> : tensor<1xf16>
  %sum = linalg.reduce {arith.addf} ins(%x : tensor<1x131072xf16>) outs(%zero : tensor<1xf16>) dimensions = [1]
  %one = arith.constant 1 : index
  %size = tensor.dim %x, %one : tensor<1x131072xf16>
  %count = arith.index_cast %size : index to i64
  %y = linalg.map ins(%sum : tensor<1xf16>) outs(%zero : tensor<1xf16>) (%s: f16, %unused: f16) {
    %divisor = arith.sitofp %count : i64 to f16
    %mean = arith.divf %s, %divisor : f16
    linalg.yield %mean : f16
  }
  return %y : tensor<1xf16>
}

// GIVEN f16(*[500] * 256 * 256)
// GIVES f16(500), f16(500)
func.func @tosa_means(%x: tensor<1x256x256x1xf16>) -> (tensor<1x1x1x1xf16>, tensor<1x1x1x1xf16>) {
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf16>}> : () -> tensor<1xf16>
  %y = tosa.avg_pool2d %x, %zero, %zero {acc_type = f16, kernel = array<i64: 256, 256>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>}
      : (tensor<1x256x256x1xf16>, tensor<1xf16>, tensor<1xf16>) -> tensor<1x1x1x1xf16>
  %rows = tosa.reduce_sum %x {axis = 1 : i32} : (tensor<1x256x256x1xf16>) -> tensor<1x1x256x1xf16>
  %sum = tosa.reduce_sum %rows {axis = 2 : i32} : (tensor<1x1x256x1xf16>) -> tensor<1x1x1x1xf16>
  %share = "tosa.const"() <{values = dense<1.52587890625e-05> : tensor<1x1x1x1xf16>}> : () -> tensor<1x1x1x1xf16>
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %z = tosa.mul %sum, %share, %shift : (tensor<1x1x1x1xf16>, tensor<1x1x1x1xf16>, tensor<1xi8>) -> tensor<1x1x1x1xf16>
  return %y, %z : tensor<1x1x1x1xf16>, tensor<1x1x1x1xf16>
}

// GIVEN f16([30000, 40000, 0, 0], [60000, 60000, 60000, 60000])
// GIVES f16([0.6, 0.8, 0, 0], [0.5, 0.5, 0.5, 0.5])
func.func @normalized(%x: tensor<2x4xf16>) -> tensor<2x4xf16> {
  %zero = arith.constant dense<0.0> : tensor<2xf16>
  %squares = arith.mulf %x, %x : tensor<2x4xf16>
  %sums = linalg.reduce {arith.addf} ins(%squares : tensor<2x4xf16>) outs(%zero : tensor<2xf16>) dimensions = [1]
  %norms = math.sqrt %sums : tensor<2xf16>
  %y = linalg.generic {indexing_maps = [#all, #row, #all], iterator_types = ["parallel", "parallel"]}
      ins(%x, %norms : tensor<2x4xf16>, tensor<2xf16>) outs(%x : tensor<2x4xf16>) {
  ^bb0(%value: f16, %norm: f16, %unused: f16):
    %unit = arith.divf %value, %norm : f16
    linalg.yield %unit : f16
  } -> tensor<2x4xf16>
  return %y : tensor<2x4xf16>
}

// A matrix product is no statistic: its result is rounded before it is halved.
// GIVEN f16(200, 200), f16(200, 200)
// GIVES f16(inf)
func.func @product(%x: tensor<1x2xf16>, %w: tensor<2x1xf16>) -> tensor<1x1xf16> {
  %zero = arith.constant dense<0.0> : tensor<1x1xf16>
  %half = arith.constant dense<0.5> : tensor<1x1xf16>
  %product = linalg.matmul ins(%x, %w : tensor<1x2xf16>, tensor<2x1xf16>) outs(%zero : tensor<1x1xf16>) -> tensor<1x1xf16>
  %y = arith.mulf %product, %half : tensor<1x1xf16>
  return %y : tensor<1x1xf16>
}

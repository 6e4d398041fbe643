// RUN: npu-print-reference %s | FileCheck %s

// The largest f16 is 65504, and above 2048 an f16 cannot hold odd numbers.

// A sum is rounded only as a result, and its mean is made before that.
// CHECK-LABEL: @mean
// CHECK-NEXT: tensor<f16> [inf]
// CHECK-NEXT: tensor<f16> [100]
func.func @mean() -> (tensor<f16>, tensor<f16>) {
  %x = arith.constant dense<100.0> : tensor<4096xf16>
  %zero = arith.constant dense<0.0> : tensor<f16>
  %count = arith.constant dense<4096.0> : tensor<f16>
  %sum = linalg.reduce {arith.addf} ins(%x : tensor<4096xf16>) outs(%zero : tensor<f16>) dimensions = [0]
  %mean = arith.divf %sum, %count : tensor<f16>
  return %sum, %mean : tensor<f16>, tensor<f16>
}

// CHECK-LABEL: @norm
// CHECK-NEXT: tensor<1xf16> [500]
func.func @norm() -> tensor<1xf16> {
  %x = arith.constant dense<[300.0, 400.0]> : tensor<2xf16>
  %squares = arith.mulf %x, %x : tensor<2xf16>
  %sum = tosa.reduce_sum %squares {axis = 0 : i32} : (tensor<2xf16>) -> tensor<1xf16>
  %norm = math.sqrt %sum : tensor<1xf16>
  return %norm : tensor<1xf16>
}

// CHECK-LABEL: @tosa_mean
// CHECK-NEXT: tensor<1xf16> [60000]
func.func @tosa_mean() -> tensor<1xf16> {
  %x = arith.constant dense<60000.0> : tensor<2xf16>
  %half = arith.constant dense<0.5> : tensor<1xf16>
  %shift = arith.constant dense<0> : tensor<1xi8>
  %sum = tosa.reduce_sum %x {axis = 0 : i32} : (tensor<2xf16>) -> tensor<1xf16>
  %mean = tosa.mul %sum, %half, %shift : (tensor<1xf16>, tensor<1xf16>, tensor<1xi8>) -> tensor<1xf16>
  return %mean : tensor<1xf16>
}

// CHECK-LABEL: @pool
// CHECK-NEXT: tensor<1x1x1x1xf16> [60000]
func.func @pool() -> tensor<1x1x1x1xf16> {
  %x = arith.constant dense<60000.0> : tensor<1x2x2x1xf16>
  %zero = arith.constant dense<0.0> : tensor<1xf16>
  %y = tosa.avg_pool2d %x, %zero, %zero {acc_type = f16, kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}
      : (tensor<1x2x2x1xf16>, tensor<1xf16>, tensor<1xf16>) -> tensor<1x1x1x1xf16>
  return %y : tensor<1x1x1x1xf16>
}

// The count of a mean need not fit either.
// CHECK-LABEL: @large_count
// CHECK-NEXT: tensor<f16> [30]
func.func @large_count() -> tensor<f16> {
  %x = arith.constant dense<30.0> : tensor<131072xf16>
  %zero = arith.constant dense<0.0> : tensor<f16>
  %count = arith.constant 131072 : i32
  %sum = linalg.reduce {arith.addf} ins(%x : tensor<131072xf16>) outs(%zero : tensor<f16>) dimensions = [0]
  %mean = linalg.map ins(%sum : tensor<f16>) outs(%zero : tensor<f16>) (%s: f16, %unused: f16) {
    %divisor = arith.sitofp %count : i32 to f16
    %quotient = arith.divf %s, %divisor : f16
    linalg.yield %quotient : f16
  }
  return %mean : tensor<f16>
}

// A matrix product sums in f32, but then rounds 2051 to 2052.
// CHECK-LABEL: @product
// CHECK-NEXT: tensor<1x1xf16> [4]
func.func @product() -> tensor<1x1xf16> {
  %ones = arith.constant dense<1.0> : tensor<1x3xf16>
  %w = arith.constant dense<1.0> : tensor<3x1xf16>
  %init = arith.constant dense<2048.0> : tensor<1x1xf16>
  %sum = linalg.matmul ins(%ones, %w : tensor<1x3xf16>, tensor<3x1xf16>) outs(%init : tensor<1x1xf16>) -> tensor<1x1xf16>
  %rest = arith.subf %sum, %init : tensor<1x1xf16>
  return %rest : tensor<1x1xf16>
}

// The op that broadcasts a sum of 2049 takes it whole, and rounds its own results.
// CHECK-LABEL: @broadcast
// CHECK-NEXT: tensor<2xf16> [1, 2048]
// CHECK-NEXT: tensor<2xf16> [2048, 2048]
func.func @broadcast() -> (tensor<2xf16>, tensor<2xf16>) {
  %x = arith.constant dense<[2048.0, 1.0]> : tensor<2xf16>
  %sum = tosa.reduce_sum %x {axis = 0 : i32} : (tensor<2xf16>) -> tensor<1xf16>
  %others = tosa.sub %sum, %x : (tensor<1xf16>, tensor<2xf16>) -> tensor<2xf16>
  %all = arith.addf %others, %x : tensor<2xf16>
  %one = arith.constant dense<1.0> : tensor<2xf16>
  %more = arith.addf %all, %one : tensor<2xf16>
  return %others, %more : tensor<2xf16>, tensor<2xf16>
}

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

// CHECK-LABEL: @pool
// CHECK-NEXT: tensor<1x1x1x1xf16> [60000]
func.func @pool() -> tensor<1x1x1x1xf16> {
  %x = arith.constant dense<60000.0> : tensor<1x2x2x1xf16>
  %zero = arith.constant dense<0.0> : tensor<1xf16>
  %y = tosa.avg_pool2d %x, %zero, %zero {acc_type = f16, kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}
      : (tensor<1x2x2x1xf16>, tensor<1xf16>, tensor<1xf16>) -> tensor<1x1x1x1xf16>
  return %y : tensor<1x1x1x1xf16>
}

// A sum is rounded before it becomes an integer, and every other op rounds.
// CHECK-LABEL: @rounded
// CHECK-NEXT: tensor<1xi32> [2048]
// CHECK-NEXT: tensor<2xf16> [0, 1]
func.func @rounded() -> (tensor<1xi32>, tensor<2xf16>) {
  %x = arith.constant dense<[2048.0, 1.0]> : tensor<2xf16>
  %sum = tosa.reduce_sum %x {axis = 0 : i32} : (tensor<2xf16>) -> tensor<1xf16>
  %integer = arith.fptosi %sum : tensor<1xf16> to tensor<1xi32>
  %one = arith.constant dense<1.0> : tensor<2xf16>
  %more = arith.addf %x, %one : tensor<2xf16>
  %rest = arith.subf %more, %x : tensor<2xf16>
  return %integer, %rest : tensor<1xi32>, tensor<2xf16>
}

// RUN: npu-opt %s --npu-guard-ops --canonicalize | FileCheck %s

// An op whose result is undefined gets one, which folding shows.

// CHECK-LABEL: @division_by_zero
// CHECK-NEXT: %[[RESULT:.+]] = arith.constant 7 : i32
// CHECK-NEXT: return %[[RESULT]], %[[RESULT]]
func.func @division_by_zero() -> (i32, i32) {
  %seven = arith.constant 7 : i32
  %zero = arith.constant 0 : i32
  %0 = arith.divsi %seven, %zero : i32
  %1 = arith.divui %seven, %zero : i32
  return %0, %1 : i32, i32
}

// CHECK-LABEL: @division_that_overflows
// CHECK-NEXT: %[[RESULT:.+]] = arith.constant -128 : i8
// CHECK-NEXT: return %[[RESULT]]
func.func @division_that_overflows() -> i8 {
  %min = arith.constant -128 : i8
  %minus_one = arith.constant -1 : i8
  %0 = arith.divsi %min, %minus_one : i8
  return %0 : i8
}

// CHECK-LABEL: @negative_index
// CHECK: tensor.extract %arg0[%c3]
func.func @negative_index(%table: tensor<4xf32>) -> f32 {
  %at = arith.constant -1 : index
  %0 = tensor.extract %table[%at] : tensor<4xf32>
  return %0 : f32
}

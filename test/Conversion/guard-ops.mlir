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

// CHECK-LABEL: @promises
// CHECK-NOT: {{overflow|exact|fastmath}}
func.func @promises(%i: i32, %x: f32) -> (i32, f32) {
  %three = arith.constant 3 : i32
  %0 = arith.muli %i, %i overflow<nsw> : i32
  %1 = arith.divsi %0, %three exact : i32
  %2 = arith.mulf %x, %x fastmath<fast> : f32
  return %1, %2 : i32, f32
}

// RUN: npu-opt %s --npu-outline-kernels | FileCheck %s

// Equal bodies share a function, and a different one has its own.

!tile = memref<8xf32, #npu.sram>

// CHECK-LABEL: @main
// CHECK-NEXT: npu.map {{.*}} kernel @[[DOUBLE:[^ ]+]] :
// CHECK-NEXT: npu.map {{.*}} kernel @[[SQUARE:[^ ]+]] :
// CHECK-NEXT: npu.map {{.*}} kernel @[[DOUBLE]] :
// CHECK:      func.func private @[[DOUBLE]](%arg0: f32) -> f32
// CHECK-NEXT: arith.addf
// CHECK:      func.func private @[[SQUARE]](%arg0: f32) -> f32
// CHECK-NEXT: arith.mulf
// CHECK-NOT:  func.func
func.func @main(%a: !tile, %b: !tile) {
  npu.map <c -> c> %a into %b : !tile, !tile {
  ^bb0(%e: f32):
    %0 = arith.addf %e, %e : f32
    npu.yield %0 : f32
  }
  npu.map <c -> c> %a into %b : !tile, !tile {
  ^bb0(%e: f32):
    %0 = arith.mulf %e, %e : f32
    npu.yield %0 : f32
  }
  npu.map <c -> c> %b into %a : !tile, !tile {
  ^bb0(%e: f32):
    %0 = arith.addf %e, %e : f32
    npu.yield %0 : f32
  }
  return
}

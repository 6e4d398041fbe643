// RUN: npu-opt %s --npu-tile | FileCheck %s
// RUN: %same_without_plans %s

// An accumulator with no buffer lives in that of the output, through a split reduction too.

!a = memref<20x24xi32>
!b = memref<24x8xi32>
!c = memref<20x8xi32>

// CHECK:      %[[C:.+]] = npu.alloc slots 2 : memref<10x8xi32, #npu.sram>
// CHECK-NOT:  npu.alloc {{.*}}10x8xi32
// CHECK:        npu.matmul {{.*}} into %[[C]] step
// CHECK:      npu.map <mn -> mn> %[[C]] into %[[C]]
// CHECK:      npu.copy %[[C]] to
func.func @main(%a: !a, %b: !b) -> !c {
  %c = npu.alloc : !c
  npu.layer "dense" plan <loops [m = 10, k = 12], buffers [2 per k, once, none, 2 per m]> {
    %sums = npu.alloc : !c
    npu.matmul <mk, kn -> mn> %a, %b into %sums : !a, !b, !c
    npu.map <mn -> mn> %sums into %c : !c, !c {
    ^bb0(%sum: i32):
      %square = arith.muli %sum, %sum : i32
      npu.yield %square : i32
    }
  }
  return %c : !c
}

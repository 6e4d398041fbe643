// RUN: npu-opt %s --npu-unroll | FileCheck %s

// Control flow is run, and leaves commands whose amounts are constants.

!dram = memref<10xf32>
!tile = memref<4xf32, #npu.sram>

// CHECK-LABEL: @ring_and_last_tile
// CHECK-NEXT: %[[PING:.+]] = npu.alloc : memref<4xf32, #npu.sram>
// CHECK-NEXT: npu.copy %arg0[0][4] to %[[PING]] :
// CHECK-NEXT: %[[PONG:.+]] = npu.alloc : memref<4xf32, #npu.sram>
// CHECK-NEXT: npu.copy %arg0[4][4] to %[[PONG]] :
// CHECK-NEXT: npu.copy %arg0[8][2] to %[[PING]][0][2] :
// CHECK-NEXT: return
func.func @ring_and_last_tile(%x: !dram) {
  %ring = npu.alloc : memref<2x4xf32, #npu.sram>
  npu.tile %n = [%at][%size] in [10] by [4] {
    %slot = npu.pingpong %ring[%n] : memref<2x4xf32, #npu.sram>
    npu.copy %x[%at][%size] to %slot[0][%size] : !dram, !tile
  }
  return
}

// CHECK-LABEL: @tokens_through_a_loop
// CHECK-NEXT: npu.alloc
// CHECK-NEXT: %[[FIRST:.+]] = npu.copy async %arg0[0][4]
// CHECK-NEXT: %[[SECOND:.+]] = npu.copy async after(%[[FIRST]]) %arg0[2][4]
// CHECK-NEXT: npu.wait %[[SECOND]]
// CHECK-NEXT: return
func.func @tokens_through_a_loop(%x: !dram) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %b = npu.alloc : !tile
  %nothing = npu.ready
  %last = scf.for %i = %c0 to %c3 step %c1 iter_args(%before = %nothing) -> !npu.token {
    %skip = arith.cmpi eq, %i, %c1 : index
    %token = scf.if %skip -> !npu.token {
      scf.yield %before : !npu.token
    } else {
      %0 = npu.copy async after(%before) %x[%i][4] to %b : !dram, !tile
      scf.yield %0 : !npu.token
    }
    scf.yield %token : !npu.token
  }
  npu.wait %last, %nothing
  return
}

// What waited for an empty command waits for its dependency.
// CHECK-LABEL: @empty_command
// CHECK-NEXT: npu.alloc
// CHECK-NEXT: %[[LOADED:.+]] = npu.copy async
// CHECK-NEXT: npu.wait %[[LOADED]]
func.func @empty_command(%x: !dram) {
  %b = npu.alloc : !tile
  %0 = npu.copy async %x[0][4] to %b : !dram, !tile
  %1 = npu.copy async after(%0) %b[0][0] to %x[0][0] : !tile, !dram
  npu.wait %1
  return
}

// CHECK-LABEL: @wrapped_window
// CHECK-NEXT: npu.alloc
// CHECK-NEXT: npu.copy %arg0[5][1] to %0[3][1] :
// CHECK-NEXT: npu.copy %arg0[6][2] to %0[0][2] :
// CHECK-NEXT: return
func.func @wrapped_window(%x: !dram) {
  %b = npu.alloc : !tile
  npu.copy %x[5][3] to %b[7][3] wrap 0 : !dram, !tile
  return
}

// CHECK-LABEL: @subview
// CHECK: %[[VIEW:.+]] = npu.view %arg0[4] : memref<10xf32> to memref<4xf32, strided<[2]>>
// CHECK-NEXT: npu.copy %[[VIEW]] to
func.func @subview(%x: !dram) {
  %b = npu.alloc : !tile
  %odd = memref.subview %x[1][4][2] : !dram to memref<4xf32, strided<[2], offset: 1>>
  npu.copy %odd to %b : memref<4xf32, strided<[2], offset: 1>>, !tile
  return
}

// RUN: npu-opt %s --npu-double-buffer --mlir-print-local-scope | FileCheck %s

// A buffer in a tile loop becomes a slot of a ring outside it.

!dram = memref<64xf32>
!tile = memref<8xf32, #npu.sram>

// CHECK-LABEL: @two_slots_by_default
// CHECK-NEXT: %[[RING:.+]] = npu.alloc : memref<2x8xf32, #npu.sram>
// CHECK-NEXT: npu.tile %step
// CHECK-NEXT: %[[SLOT:.+]] = npu.pingpong %[[RING]][%step]
// CHECK-NEXT: npu.copy {{.*}} to %[[SLOT]]
func.func @two_slots_by_default(%x: !dram) {
  npu.tile %n = [%at][%size] in [64] by [8] {
    %b = npu.alloc : !tile
    npu.copy %x[%at][8] to %b : !dram, !tile
  }
  return
}

// Steps count on across the outer loop, so its next step takes another slot.
// CHECK-LABEL: @nested
// CHECK-NEXT: %[[RING:.+]] = npu.alloc : memref<3x8xf32, #npu.sram>
// CHECK-NEXT: npu.tile %[[OUTER:.+]] = [
// CHECK-NEXT: npu.tile %[[INNER:.+]] = [
// CHECK-NEXT: %[[STEP:.+]] = affine.apply affine_map<(d0, d1) -> (d0 + d1 * 7)>(%[[INNER]], %[[OUTER]])
// CHECK-NEXT: npu.pingpong %[[RING]][%[[STEP]]]
func.func @nested(%x: !dram) {
  npu.tile %m = [%i][%rows] in [4] by [1] {
    npu.tile %n = [%at][%size] in [56] by [8] {
      %b = npu.alloc slots 3 : !tile
      npu.copy %x[%at][8] to %b : !dram, !tile
    }
  }
  return
}

// CHECK-LABEL: @one_slot_needs_no_ring
// CHECK-NEXT: %[[BUFFER:.+]] = npu.alloc : memref<8xf32, #npu.sram>
// CHECK-NEXT: npu.tile
// CHECK-NEXT: npu.copy {{.*}} to %[[BUFFER]]
func.func @one_slot_needs_no_ring(%x: !dram) {
  npu.tile %n = [%at][%size] in [64] by [8] {
    %b = npu.alloc slots 1 : !tile
    npu.copy %x[%at][8] to %b : !dram, !tile
  }
  return
}

// CHECK-LABEL: @placed_and_dram_buffers_stay
// CHECK-NEXT: npu.tile
// CHECK-NEXT: npu.alloc at 64
// CHECK-NEXT: npu.alloc : memref<64xf32>
func.func @placed_and_dram_buffers_stay() {
  npu.tile %n = [%at][%size] in [64] by [8] {
    %placed = npu.alloc at 64 : !tile
    %spill = npu.alloc : !dram
  }
  return
}

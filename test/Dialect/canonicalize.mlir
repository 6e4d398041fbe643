// RUN: npu-opt %s --canonicalize | FileCheck %s

// Outputs 0 to 3 read rows -1 to 7, of which 8 exist, after one of padding.
// CHECK-LABEL: @halo_folds
// CHECK: return %c0, %c8, %c1
func.func @halo_folds() -> (index, index, index) {
  %at = arith.constant 0 : index
  %0:3 = npu.halo %at[4] kernel 3 stride 2 pad 1 in 112
  return %0#0, %0#1, %0#2 : index, index, index
}

// Commands and waits have effects, and so stay. Views and constants do not.
// CHECK-LABEL: @effects
// CHECK-NEXT: npu.copy async
// CHECK-NEXT: npu.wait
// CHECK-NEXT: npu.copy async
// CHECK-NEXT: return
func.func @effects(%x: memref<8xi8>, %tile: memref<8xi8, #npu.sram>) {
  %view = npu.view %x[0] : memref<8xi8> to memref<4xi8>
  %constant = npu.constant dense<1> : tensor<8xi8>
  %ready = npu.ready
  %0 = npu.copy async %x to %tile : memref<8xi8>, memref<8xi8, #npu.sram>
  npu.wait %0
  %1 = npu.copy async %tile to %x : memref<8xi8, #npu.sram>, memref<8xi8>
  return
}

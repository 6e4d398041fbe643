// RUN: npu-opt %s --npu-lower-copies | FileCheck %s

// A copy becomes the descriptor of the lowest rank that describes it.

!window = memref<16x64x112x112xi8, #npu.sram>

// CHECK-LABEL: @window_of_a_larger_tensor
// CHECK-NEXT: npu.dma_3d %arg0[1327361] to %arg1[0] size [112, 112, 64] stride [128, 16384] to [112, 12544] repeat 16 by [1310720, 802816] :
// CHECK-NEXT: return
func.func @window_of_a_larger_tensor(%x: memref<20x80x128x128xi8>, %tile: !window) {
  npu.copy %x[1, 1, 2, 1][16, 64, 112, 112] to %tile : memref<20x80x128x128xi8>, !window
  return
}

// CHECK-LABEL: @contiguous_window
// CHECK-NEXT: npu.dma_1d %arg0[1605632] to %arg1[0] size [12845056] :
// CHECK-NEXT: return
func.func @contiguous_window(%x: memref<20x64x112x112xi8>, %tile: !window) {
  npu.copy %x[2, 0, 0, 0][16, 64, 112, 112] to %tile : memref<20x64x112x112xi8>, !window
  return
}

!dram = memref<8x8x8xf32>
!sram = memref<8x8x8xf32, #npu.sram>

// CHECK-LABEL: @merges_what_is_contiguous_on_both_sides
func.func @merges_what_is_contiguous_on_both_sides(%x: !dram, %tile: !sram) {
  // CHECK-NEXT: npu.dma_2d %arg0[0] to %arg1[0] size [32, 8] stride [64] to [64] :
  npu.copy %x[0, 0, 0][8, 4, 8] to %tile[0, 0, 0][8, 4, 8] : !dram, !sram
  // CHECK-NEXT: npu.dma_2d %arg1[0] to %arg0[4] size [4, 64] stride [8] to [8] :
  npu.copy %tile[0, 0, 0][8, 8, 4] to %x[0, 0, 4][8, 8, 4] : !sram, !dram
  // CHECK-NEXT: npu.dma_3d %arg0[0] to %arg1[0] size [2, 3, 4] stride [8, 64] to [8, 64] :
  npu.copy %x[0, 0, 0][4, 3, 2] to %tile[0, 0, 0][4, 3, 2] : !dram, !sram
  return
}

// CHECK-LABEL: @keeps_tokens_and_layer
// CHECK: %[[ROWS:.+]] = affine.apply
// CHECK: %[[LOADED:.+]] = npu.dma_1d async after(%arg3) %arg0[0] to %arg1[0] size [%[[ROWS]]] layer 2 :
// CHECK: npu.wait %[[LOADED]]
func.func @keeps_tokens_and_layer(%x: !dram, %tile: !sram, %n: index, %free: !npu.token) {
  %0 = npu.copy async after(%free) %x[0, 0, 0][%n, 8, 8] to %tile[0, 0, 0][%n, 8, 8] layer 2 : !dram, !sram
  npu.wait %0
  return
}

// CHECK-LABEL: @fifth_level_is_a_loop
// CHECK-NEXT: npu.tile {{.*}} in [3] by [1]
// CHECK: npu.dma_3d {{.*}} size [2, 2, 2] stride [4, 16] to [2, 4] repeat 2 by [64, 8] :
func.func @fifth_level_is_a_loop(%x: memref<4x4x4x4x4xi8>, %tile: memref<3x2x2x2x2xi8, #npu.sram>) {
  npu.copy %x[0, 0, 0, 0, 0][3, 2, 2, 2, 2] to %tile : memref<4x4x4x4x4xi8>, memref<3x2x2x2x2xi8, #npu.sram>
  return
}

// CHECK-LABEL: @wrapped_copy_stays
// CHECK-NEXT: npu.copy
func.func @wrapped_copy_stays(%x: !dram, %tile: !sram, %n: index) {
  npu.copy %x[0, 0, 0][4, 8, 8] to %tile[%n, 0, 0][4, 8, 8] wrap 0 : !dram, !sram
  return
}

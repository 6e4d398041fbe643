// RUN: npu-opt %s | FileCheck %s
// RUN: npu-opt %s --mlir-print-op-generic | npu-opt | FileCheck %s
// RUN: npu-opt %s --emit-bytecode | npu-opt | FileCheck %s

// Each command survives the custom, the generic and the bytecode form.

!dram = memref<8x16x32xi8>
!sram = memref<8x16x32xi8, #npu.sram>
!filter = memref<3x3x32x32xi8, #npu.sram>
!sums = memref<8x16x32xi32, #npu.sram>
!row = memref<32xi32, #npu.sram>
!square = memref<32x32xf32, #npu.sram>

// CHECK-LABEL: @copy
func.func @copy(%x: !dram, %tile: !sram, %i: index) {
  // CHECK-NEXT: npu.copy %arg0 to %arg1 : memref<8x16x32xi8>, memref<8x16x32xi8, #npu.sram>
  npu.copy %x to %tile : !dram, !sram
  // CHECK-NEXT: %0 = npu.copy async %arg0[%arg2, 0, 4][2, %arg2, 8] to %arg1[7, 0, 0][2, %arg2, 8] wrap 0 :
  %0 = npu.copy async %x[%i, 0, 4][2, %i, 8] to %tile[7, 0, 0][2, %i, 8] wrap 0 : !dram, !sram
  // CHECK-NEXT: npu.copy after(%0) %arg1 to %arg0 layer 3 {test.note} :
  npu.copy after(%0) %tile to %x layer 3 {test.note} : !sram, !dram
  return
}

// CHECK-LABEL: @descriptors
func.func @descriptors(%x: !dram, %tile: !sram, %i: index) {
  // CHECK-NEXT: %0 = npu.dma_1d async %arg0[%arg2] to %arg1[4] size [64] :
  %0 = npu.dma_1d async %x[%i] to %tile[4] size [64] : !dram, !sram
  // CHECK-NEXT: %1 = npu.dma_2d async after(%0) %arg1[0] to %arg0[1] size [8, %arg2] stride [32] to [16] :
  %1 = npu.dma_2d async after(%0) %tile[0] to %x[1] size [8, %i] stride [32] to [16] : !sram, !dram
  // CHECK-NEXT: npu.dma_3d after(%0, %1) %arg0[0] to %arg1[0] size [8, 4, 2] stride [16, 256] to [8, 32] :
  npu.dma_3d after(%0, %1) %x[0] to %tile[0] size [8, 4, 2] stride [16, 256] to [8, 32] : !dram, !sram
  // CHECK-NEXT: npu.dma_3d %arg0[0] to %arg1[0] size [8, 4, 2] stride [16, 256] to [8, 32] repeat 3 by [1024, 64] :
  npu.dma_3d %x[0] to %tile[0] size [8, 4, 2] stride [16, 256] to [8, 32] repeat 3 by [1024, 64] : !dram, !sram
  return
}

// CHECK-LABEL: @conv
func.func @conv(%x: !sram, %filter: !filter, %bias: !row, %sums: !sums, %i: index) {
  // CHECK-NEXT: npu.conv <hwc, rscf -> hwf> %arg0, %arg1 into %arg3 :
  npu.conv <hwc, rscf -> hwf> %x, %filter into %sums : !sram, !filter, !sums
  // CHECK-NEXT: npu.conv <hwc, rscf, f -> hwf> %arg0[%arg4, 0, 0][4, 16, 32] wrap 0, %arg1, %arg2 into %arg3
  // CHECK-SAME: stride [2, 1] dilation [1, 3] pad [%arg4, 1] step %arg4
  // CHECK-SAME: {filter_zero_point = 3 : i32, input_zero_point = 128 : i32, pad_value = -128 : i8, unsigned_input}
  npu.conv <hwc, rscf, f -> hwf> %x[%i, 0, 0][4, 16, 32] wrap 0, %filter, %bias into %sums
      stride [2, 1] dilation [1, 3] pad [%i, 1] step %i
      {input_zero_point = 128 : i32, filter_zero_point = 3 : i32, pad_value = -128 : i8, unsigned_input}
      : !sram, !filter, !row, !sums
  return
}

// CHECK-LABEL: @windows
func.func @windows(%x: !sram, %filter: memref<3x3x32xi8, #npu.sram>, %sums: !sums) {
  // CHECK-NEXT: npu.depthwise <hwc, rsc -> hwc> %arg0, %arg1 into %arg2 pad [1, 1] :
  npu.depthwise <hwc, rsc -> hwc> %x, %filter into %sums pad [1, 1]
      : !sram, memref<3x3x32xi8, #npu.sram>, !sums
  // CHECK-NEXT: npu.pool sum <hwc -> hwc> %arg0 into %arg2 kernel [2, 3] :
  npu.pool sum <hwc -> hwc> %x into %sums kernel [2, 3] : !sram, !sums
  // CHECK-NEXT: npu.pool max <chw -> chw> %arg0 into %arg2 kernel [2, 2] stride [2, 2] :
  npu.pool max <chw -> chw> %x into %sums kernel [2, 2] stride [2, 2] : !sram, !sums
  // CHECK-NEXT: npu.pool min <nwc -> nwc> %arg0 into %arg2 kernel [3] pad [1] :
  npu.pool min <nwc -> nwc> %x into %sums kernel [3] pad [1] : !sram, !sums
  return
}

// CHECK-LABEL: @matmul
func.func @matmul(%a: !square, %b: !square, %c: !square) {
  // CHECK-NEXT: npu.matmul <mk, nk, mn -> mn> %arg0, %arg1, %arg2 into %arg2 :
  npu.matmul <mk, nk, mn -> mn> %a, %b, %c into %c : !square, !square, !square, !square
  return
}

func.func private @twice(%x: f32) -> f32 {
  %0 = arith.addf %x, %x : f32
  return %0 : f32
}

// CHECK-LABEL: @map
func.func @map(%a: !square, %b: !square, %table: !row, %sums: !sums, %i: index) {
  // CHECK-NEXT: npu.map <wh -> hw> %arg0 into %arg1 kernel @twice :
  npu.map <wh -> hw> %a into %b kernel @twice : !square, !square
  // CHECK-NEXT: npu.map <* -> hwc> %arg2 into %arg3 index c from [%arg4] :
  // CHECK-NEXT: ^bb0(%[[TABLE:.+]]: memref<32xi32>, %[[C:.+]]: index):
  // CHECK-NEXT: %[[ENTRY:.+]] = memref.load %[[TABLE]][%[[C]]]
  // CHECK-NEXT: npu.yield %[[ENTRY]] : i32
  npu.map <* -> hwc> %table into %sums index c from [%i] : !row, !sums {
  ^bb0(%entries: memref<32xi32>, %c: index):
    %entry = memref.load %entries[%c] : memref<32xi32>
    npu.yield %entry : i32
  }
  return
}

// CHECK-LABEL: @reduce
func.func @reduce(%x: !sums, %y: !row) {
  // CHECK-NEXT: npu.reduce async <hwc -> c> %arg0 into %arg1 :
  // CHECK-NEXT: ^bb0(%{{.+}}: i32, %{{.+}}: i32):
  // CHECK-NEXT: arith.addi
  %0 = npu.reduce async <hwc -> c> %x into %y : !sums, !row {
  ^bb0(%element: i32, %sum: i32):
    %1 = arith.addi %element, %sum : i32
    npu.yield %1 : i32
  }
  return
}

// RUN: npu-opt %s --npu-schedule | FileCheck %s

// A load moves ahead of a store that would hold it up, if its slot is free.

!dram = memref<128x64xf32>
!tile = memref<64x64xf32, #npu.sram>

// CHECK-LABEL: @two_slots
// CHECK: npu.dma_1d %arg0[0]
// CHECK: npu.dma_1d %arg0[4096]
// CHECK: npu.dma_1d %2[0] to %3[0]
// CHECK: npu.matmul <mk, kn -> mn> %1, %1
func.func @two_slots(%x: !dram) -> !dram {
  %a = npu.alloc at 0 : !tile
  %b = npu.alloc at 16384 : !tile
  %c = npu.alloc at 32768 : !tile
  %y = npu.alloc : !dram
  npu.dma_1d %x[0] to %a[0] size [4096] : !dram, !tile
  npu.matmul <mk, kn -> mn> %a, %a into %c : !tile, !tile, !tile
  npu.dma_1d %c[0] to %y[0] size [4096] : !tile, !dram
  npu.dma_1d %x[4096] to %b[0] size [4096] : !dram, !tile
  npu.matmul <mk, kn -> mn> %b, %b into %c : !tile, !tile, !tile
  return %y : !dram
}

// The two buffers are the same bytes, so the load stays after the product.
// CHECK-LABEL: @one_slot
// CHECK: npu.dma_1d %arg0[0]
// CHECK-NEXT: npu.matmul <mk, kn -> mn> %0, %0
// CHECK-NEXT: npu.dma_1d %arg0[4096]
func.func @one_slot(%x: !dram) {
  %a = npu.alloc at 0 : !tile
  %b = npu.alloc at 0 : !tile
  %c = npu.alloc at 32768 : !tile
  npu.dma_1d %x[0] to %a[0] size [4096] : !dram, !tile
  npu.matmul <mk, kn -> mn> %a, %a into %c : !tile, !tile, !tile
  npu.dma_1d %x[4096] to %b[0] size [4096] : !dram, !tile
  return
}

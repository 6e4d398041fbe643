// RUN: npu-opt %s --split-input-file --npu-chain-dma | FileCheck %s --check-prefixes=CHECK,ANY
// RUN: npu-opt %s --split-input-file --npu-chain-dma=max-chain=2 | FileCheck %s --check-prefixes=CHECK,TWO

// Short transfers share a doorbell, in order, as far as the option and the slots allow.

!dram = memref<256xi8>
!tile = memref<256xi8, #npu.sram>

// CHECK-LABEL: @short_transfers
// CHECK:      npu.dma_chain
// CHECK-NEXT: npu.dma_1d async %arg0[0]
// CHECK-NEXT: npu.dma_1d async %arg0[64]
// ANY-NOT:    npu.dma_chain
// TWO:        npu.dma_chain
// CHECK:      %[[LOADED:.+]] = npu.dma_1d async %arg0[128]
// CHECK-NEXT: npu.dma_1d async after(%[[LOADED]])
func.func @short_transfers(%x: !dram) -> !dram {
  %b = npu.alloc at 0 : !tile
  %y = npu.alloc : !dram
  %0 = npu.dma_1d async %x[0] to %b[0] size [8] : !dram, !tile
  %1 = npu.dma_1d async %x[64] to %b[8] size [8] : !dram, !tile
  %2 = npu.dma_1d async %x[128] to %b[16] size [8] : !dram, !tile
  %3 = npu.dma_1d async after(%2) %b[0] to %y[0] size [24] : !tile, !dram
  return %y : !dram
}

// -----

!dram = memref<256xi8>
!tile = memref<256xi8, #npu.sram>

module attributes {npu.target = #npu.target<"t", descriptor_slots = 1>} {
  // CHECK-LABEL: @one_slot
  // CHECK-NOT: npu.dma_chain
  // CHECK: return
  func.func @one_slot(%x: !dram) {
    %b = npu.alloc at 0 : !tile
    %0 = npu.dma_1d async %x[0] to %b[0] size [8] : !dram, !tile
    %1 = npu.dma_1d async %x[64] to %b[8] size [8] : !dram, !tile
    return
  }
}

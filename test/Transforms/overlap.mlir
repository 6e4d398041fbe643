// RUN: npu-opt %s --npu-overlap | FileCheck %s
// RUN: npu-opt %s --npu-overlap=serial=true | FileCheck %s --check-prefix=SERIAL

// A command waits for what its bytes demand, and for nothing that is implied.

!dram = memref<128x64xf32>
!tile = memref<64x64xf32, #npu.sram>

// CHECK-LABEL: @main
// SERIAL-LABEL: @main
func.func @main(%x: !dram) -> !dram {
  %a = npu.alloc at 0 : !tile
  %b = npu.alloc at 16384 : !tile
  %c = npu.alloc at 32768 : !tile
  %y = npu.alloc : !dram
  // CHECK: %[[A:.+]] = npu.dma_1d async %arg0[0]
  npu.dma_1d %x[0] to %a[0] size [4096] : !dram, !tile
  // CHECK-NEXT: %[[PRODUCT:.+]] = npu.matmul async after(%[[A]]) <
  // SERIAL: %[[PRODUCT:.+]] = npu.matmul
  npu.matmul <mk, kn -> mn> %a, %a into %c : !tile, !tile, !tile
  // A load into another slot overlaps the product, unless the program is serial.
  // CHECK-NEXT: %[[B:.+]] = npu.dma_1d async %arg0[4096]
  // SERIAL-NEXT: npu.dma_1d async after(%[[PRODUCT]]) %arg0[4096]
  npu.dma_1d %x[4096] to %b[0] size [4096] : !dram, !tile
  // A load into a reused slot waits for the product that read it.
  // CHECK-NEXT: npu.dma_1d async after(%[[PRODUCT]]) %arg0[1]
  npu.dma_1d %x[1] to %a[0] size [4096] : !dram, !tile
  // CHECK-NEXT: %[[STORED:.+]] = npu.dma_1d async after(%[[PRODUCT]]) %2[0]
  npu.dma_1d %c[0] to %y[0] size [4096] : !tile, !dram
  // CHECK-NEXT: npu.matmul async after(%[[B]], %[[STORED]]) <
  npu.matmul <mk, kn -> mn> %b, %b into %c : !tile, !tile, !tile
  return %y : !dram
}

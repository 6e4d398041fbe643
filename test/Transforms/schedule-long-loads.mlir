// RUN: npu-opt %s --npu-schedule | FileCheck %s

// A long load starts under a product, gives way to the load that the next product waits for, and
// then goes on where it stopped.

!dram = memref<32768xf32>
!weights = memref<512x64xf32, #npu.sram>
!tile = memref<64x64xf32, #npu.sram>

module attributes {npu.target = #npu.target<"fast", dram_bytes_per_cycle = 40>} {

// CHECK:      %[[W:.+]] = npu.alloc at 65536
// CHECK:      npu.dma_1d %arg0[0]
// CHECK:      npu.dma_1d %arg1[0] to %[[W]][0] size {{\[}}[[#HEAD:]]]
// CHECK:      npu.dma_1d %arg0[4096]
// CHECK:      npu.dma_1d %arg1[[[#HEAD]]] to %[[W]][[[#HEAD]]] size {{\[}}[[#32768 - HEAD]]]
// CHECK-NOT:  npu.dma_1d
func.func @main(%x: !dram, %w: !dram) {
  %a = npu.alloc at 0 : !tile
  %c = npu.alloc at 16384 : !tile
  %later = npu.alloc at 65536 : !weights
  npu.dma_1d %x[0] to %a[0] size [4096] : !dram, !tile
  npu.matmul <mk, kn -> mn> %a, %a into %c : !tile, !tile, !tile
  npu.dma_1d %w[0] to %later[0] size [32768] : !dram, !weights
  npu.dma_1d %x[4096] to %a[0] size [4096] : !dram, !tile
  npu.matmul <mk, kn -> mn> %a, %a into %c : !tile, !tile, !tile
  npu.matmul <mk, kn -> mn> %c, %c into %a : !tile, !tile, !tile
  npu.matmul <mk, kn -> mn> %a, %a into %c : !tile, !tile, !tile
  npu.matmul <mk, kn -> mn> %c, %c into %a : !tile, !tile, !tile
  npu.matmul <mk, kn -> mn> %a, %later[448, 0][64, 64] into %c : !tile, !weights, !tile
  return
}

}

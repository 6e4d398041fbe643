// RUN: npu-opt %s --npu-legalize-dma --verify-diagnostics

// A transfer that needs too many descriptors is refused before any is made.

module attributes {npu.target = #npu.target<"t", dma_max_rank = 1>} {
  func.func @main(%x: memref<10000000xi8>) {
    %b = npu.alloc : memref<5000000xi8, #npu.sram>
    // expected-error @below {{past the limit of 4194304 commands}}
    npu.dma_2d %x[0] to %b[0] size [1, 5000000] stride [2] to [1]
        : memref<10000000xi8>, memref<5000000xi8, #npu.sram>
    return
  }
}

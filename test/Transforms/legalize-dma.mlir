// RUN: npu-opt %s --split-input-file --npu-legalize-dma | FileCheck %s --implicit-check-not=npu.dma

// Each limit of a target splits a descriptor that breaks it, and no other.

!dram = memref<4096xi8>
!sram = memref<4096xi8, #npu.sram>

module attributes {npu.target = #npu.target<"t", dma_max_rank = 2>} {
  // The level with the fewest steps is the one to unroll.
  // CHECK-LABEL: @rank_2
  // CHECK: npu.dma_2d %arg0[0] to %0[0] size [8, 5] stride [256] to [16] :
  // CHECK: npu.dma_2d %arg0[32] to %0[8] size [8, 5] stride [256] to [16] :
  func.func @rank_2(%x: !dram) {
    %b = npu.alloc : !sram
    npu.dma_3d %x[0] to %b[0] size [8, 2, 5] stride [32, 256] to [8, 16] : !dram, !sram
    return
  }
}

// -----

!dram = memref<4096xi8>
!sram = memref<4096xi8, #npu.sram>

module attributes {npu.target = #npu.target<"t", dma_max_rank = 1>} {
  // The first piece takes the dependencies, and the last gives the token.
  // CHECK-LABEL: @rank_1
  // CHECK: %[[FREE:.+]] = npu.dma_1d async %0[0] to %arg0[0] size [1] :
  // CHECK: npu.dma_1d async after(%[[FREE]]) %arg0[0] to %0[0] size [8] :
  // CHECK: %[[LAST:.+]] = npu.dma_1d async %arg0[32] to %0[8] size [8] :
  // CHECK: npu.wait %[[LAST]]
  func.func @rank_1(%x: !dram) {
    %b = npu.alloc : !sram
    %0 = npu.dma_1d async %b[0] to %x[0] size [1] : !sram, !dram
    %1 = npu.dma_2d async after(%0) %x[0] to %b[0] size [8, 2] stride [32] to [8] : !dram, !sram
    npu.wait %1
    return
  }
}

// -----

!dram = memref<4096xi8>
!sram = memref<4096xi8, #npu.sram>

module attributes {npu.target = #npu.target<"t", dma_max_extent = 4>} {
  // The limit does not bind x.
  // CHECK-LABEL: @extent
  // CHECK: npu.dma_2d %arg0[0] to %0[0] size [8, 4] stride [32] to [8] :
  // CHECK: npu.dma_2d %arg0[128] to %0[32] size [8, 3] stride [32] to [8] :
  func.func @extent(%x: !dram) {
    %b = npu.alloc : !sram
    npu.dma_2d %x[0] to %b[0] size [8, 7] stride [32] to [8] : !dram, !sram
    return
  }
}

// -----

!dram = memref<4096xi8>
!sram = memref<4096xi8, #npu.sram>

module attributes {npu.target = #npu.target<"t", dma_align_bytes = 16>} {
  // CHECK-LABEL: @alignment
  func.func @alignment(%x: !dram) {
    %b = npu.alloc : !sram
    // CHECK: npu.dma_2d %arg0[16] to %0[32] size [5, 2] stride [32] to [16] :
    npu.dma_2d %x[16] to %b[32] size [5, 2] stride [32] to [16] : !dram, !sram
    // CHECK: npu.dma_1d %arg0[4] to %0[0] size [5] :
    // CHECK: npu.dma_1d %arg0[36] to %0[16] size [5] :
    npu.dma_2d %x[4] to %b[0] size [5, 2] stride [32] to [16] : !dram, !sram
    // CHECK: npu.dma_1d %arg0[0] to %0[0] size [5] :
    // CHECK: npu.dma_1d %arg0[32] to %0[8] size [5] :
    npu.dma_2d %x[0] to %b[0] size [5, 2] stride [32] to [8] : !dram, !sram
    return
  }

  // CHECK-LABEL: @alignment_counts_a_fixed_address
  // CHECK: npu.dma_1d %arg0[0] to %0[0] size [5] :
  // CHECK: npu.dma_1d %arg0[32] to %0[16] size [5] :
  func.func @alignment_counts_a_fixed_address(%x: !dram) {
    %b = npu.alloc at 8 : !sram
    npu.dma_2d %x[0] to %b[0] size [5, 2] stride [32] to [16] : !dram, !sram
    return
  }
}

// -----

!dram = memref<4096xi8>
!sram = memref<4096xi8, #npu.sram>

module attributes {npu.target = #npu.target<"t", dma_pow2_extents = true, dma_max_rank = 2>} {
  // CHECK-LABEL: @powers_of_two
  func.func @powers_of_two(%x: !dram) {
    %b = npu.alloc : !sram
    // CHECK: npu.dma_2d %arg0[0] to %0[0] size [8, 4] stride [32] to [8] :
    // CHECK: npu.dma_2d %arg0[128] to %0[32] size [8, 2] stride [32] to [8] :
    npu.dma_2d %x[0] to %b[0] size [8, 6] stride [32] to [8] : !dram, !sram
    // CHECK: npu.dma_2d %arg0[0] to %0[0] size [16, 64] stride [32] to [24] :
    // CHECK: npu.dma_2d %arg0[16] to %0[16] size [8, 64] stride [32] to [24] :
    npu.dma_2d %x[0] to %b[0] size [24, 64] stride [32] to [24] : !dram, !sram
    return
  }
}

// -----

!dram = memref<4096xi8>
!sram = memref<4096xi8, #npu.sram>

module attributes {npu.target = #npu.target<"t", dma_pow2_extents = true>} {
  // CHECK-LABEL: @repeat_needs_no_power_of_two
  // CHECK: npu.dma_3d %arg0[0] to %0[0] size [8, 1, 1] {{.*}} repeat 7 by [32, 8] :
  func.func @repeat_needs_no_power_of_two(%x: !dram) {
    %b = npu.alloc : !sram
    npu.dma_2d %x[0] to %b[0] size [8, 7] stride [32] to [8] : !dram, !sram
    return
  }
}

// -----

module attributes {npu.target = #npu.target<"t", dma_even_strides = true>} {
  // Strides count in elements: these 132 bytes are odd.
  // CHECK-LABEL: @odd_stride
  // CHECK: npu.dma_1d %arg0[0] to %0[0] size [8] :
  // CHECK: npu.dma_1d %arg0[33] to %0[8] size [8] :
  func.func @odd_stride(%x: memref<64xf32>) {
    %b = npu.alloc : memref<64xf32, #npu.sram>
    npu.dma_2d %x[0] to %b[0] size [8, 2] stride [33] to [8] : memref<64xf32>, memref<64xf32, #npu.sram>
    return
  }
}

// -----

!dram = memref<4096xi8>
!sram = memref<4096xi8, #npu.sram>

// CHECK-LABEL: @lowest_rank
func.func @lowest_rank(%x: !dram) {
  %b = npu.alloc : !sram
  // CHECK: npu.dma_1d %arg0[0] to %0[0] size [64] :
  npu.dma_3d %x[0] to %b[0] size [8, 4, 2] stride [8, 32] to [8, 32] : !dram, !sram
  // CHECK: npu.dma_1d %arg0[7] to %0[0] size [9] :
  npu.copy %x[7][9] to %b[0][9] : !dram, !sram
  return
}

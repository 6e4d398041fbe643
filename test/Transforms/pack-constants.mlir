// RUN: npu-opt %s --npu-pack-constants | FileCheck %s

// Each tile of a constant becomes one run, which starts on a burst.

!tile = memref<2x2xi32, #npu.sram>

module attributes {npu.target = #npu.target<"t", dram_burst_bytes = 16>} {
  // CHECK-LABEL: @columns
  // CHECK-NEXT: %[[PACKED:.+]] = npu.constant dense<[2, 3, 6, 7, 0, 1, 4, 5]>
  // CHECK-NEXT: npu.alloc
  // CHECK-NEXT: npu.dma_1d %[[PACKED]][0] to %{{.+}}[0] size [4]
  // CHECK-NEXT: npu.dma_1d %[[PACKED]][4] to %{{.+}}[0] size [4]
  // CHECK-NEXT: npu.dma_1d %[[PACKED]][0] to %{{.+}}[0] size [4]
  func.func @columns() {
    %w = npu.constant dense<[[0, 1, 2, 3], [4, 5, 6, 7]]> : tensor<2x4xi32>
    %b = npu.alloc : !tile
    npu.copy %w[0, 2][2, 2] to %b : memref<2x4xi32>, !tile
    npu.copy %w[0, 0][2, 2] to %b : memref<2x4xi32>, !tile
    npu.copy %w[0, 2][2, 2] to %b : memref<2x4xi32>, !tile
    return
  }

  // CHECK-LABEL: @runs_already
  // CHECK-NEXT: npu.constant {{.*}} : tensor<4x2xi32>
  func.func @runs_already() {
    %w = npu.constant dense<[[0, 1], [2, 3], [4, 5], [6, 7]]> : tensor<4x2xi32>
    %b = npu.alloc : !tile
    npu.copy %w[2, 0][2, 2] to %b : memref<4x2xi32>, !tile
    return
  }
}

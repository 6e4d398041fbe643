// RUN: npu-opt %s | FileCheck %s
// RUN: npu-opt %s --mlir-print-op-generic | npu-opt | FileCheck %s
// RUN: npu-opt %s --emit-bytecode | npu-opt | FileCheck %s

// Each op around the commands survives the custom, the generic and the bytecode form.

!dram = memref<64xi8>
!sram = memref<64xi8, #npu.sram>
!square = memref<64x64xf32>

// CHECK-LABEL: @storage
func.func @storage(%n: index) {
  // CHECK-NEXT: %0 = npu.alloc : memref<8x16xf32>
  %0 = npu.alloc : memref<8x16xf32>
  // CHECK-NEXT: %1 = npu.alloc slots 3 : memref<64xi8, #npu.sram>
  %1 = npu.alloc slots 3 : !sram
  // CHECK-NEXT: %2 = npu.alloc at 4096 : memref<2x64xi8, #npu.sram>
  %2 = npu.alloc at 4096 : memref<2x64xi8, #npu.sram>
  // CHECK-NEXT: npu.constant dense<[3, -1, 4]> : tensor<3xi32>
  %3 = npu.constant dense<[3, -1, 4]> : tensor<3xi32>
  // CHECK-NEXT: npu.view %0[64] : memref<8x16xf32> to memref<4x16xf32, strided<[32, 1]>>
  %4 = npu.view %0[64] : memref<8x16xf32> to memref<4x16xf32, strided<[32, 1]>>
  // CHECK-NEXT: npu.pingpong %2[%arg0] : memref<2x64xi8, #npu.sram>
  %5 = npu.pingpong %2[%n] : memref<2x64xi8, #npu.sram>
  return
}

// CHECK-LABEL: @layer
func.func @layer(%a: !square, %c: !square) {
  // CHECK-NEXT: npu.layer "bare" {
  // CHECK-NEXT: npu.matmul
  npu.layer "bare" {
    npu.matmul <mk, kn -> mn> %a, %a into %c : !square, !square, !square
  }
  // CHECK: npu.layer "planned" plan <loops [m = 32], buffers [2 per m, once, 2 per m]> cycles 1234 {
  npu.layer "planned" plan <loops [m = 32], buffers [2 per m, once, 2 per m]> cycles 1234 {
    npu.matmul <mk, kn -> mn> %a, %a into %c : !square, !square, !square
  }
  return
}

// CHECK-LABEL: @group
func.func @group(%a: !square, %c: !square) {
  // CHECK-NEXT: npu.group steps [33] {
  // CHECK-NEXT: npu.layer "late" plan <loops [m = 2 every 2 from -1], buffers [2 per m, once, 2 per m]> {
  npu.group steps [33] {
    npu.layer "late" plan <loops [m = 2 every 2 from -1], buffers [2 per m, once, 2 per m]> {
      npu.matmul <mk, kn -> mn> %a, %a into %c : !square, !square, !square
    }
  }
  return
}

// CHECK-LABEL: @tile
func.func @tile() {
  // CHECK-NEXT: npu.tile %step = [%at, %[[W:.+]]][%size, %[[COLS:.+]]] in [112, 100] by [28, 30] {
  npu.tile %n = [%h, %w][%rows, %cols] in [112, 100] by [28, 30] {
    // CHECK-NEXT: %first, %rows, %pad = npu.halo %at[28] in 112
    %0:3 = npu.halo %h[28] in 112
    // CHECK-NEXT: npu.halo fresh %[[W]][%[[COLS]]] kernel 3 at %step stride 2 dilation 4 pad 1 in 200
    %1:3 = npu.halo fresh %w[%cols] kernel 3 at %n stride 2 dilation 4 pad 1 in 200
  }
  return
}

// CHECK-LABEL: @control
func.func @control(%x: !dram, %tile: !sram) {
  // CHECK-NEXT: %0 = npu.ready
  %0 = npu.ready
  // CHECK-NEXT: %1 = npu.dma_chain -> !npu.token {
  // CHECK-NEXT: %[[LOADED:.+]] = npu.dma_1d async after(%0)
  // CHECK-NEXT: npu.yield %[[LOADED]] : !npu.token
  %1 = npu.dma_chain -> !npu.token {
    %loaded = npu.dma_1d async after(%0) %x[0] to %tile[0] size [64] : !dram, !sram
    npu.yield %loaded : !npu.token
  }
  // CHECK: npu.dma_chain {
  // CHECK-NEXT: npu.dma_1d async after(%1)
  // CHECK-NEXT: }
  npu.dma_chain {
    %stored = npu.dma_1d async after(%1) %tile[0] to %x[0] size [64] : !sram, !dram
  }
  // CHECK-NEXT: npu.wait %0, %1
  npu.wait %0, %1
  return
}

// CHECK-LABEL: @host
func.func @host(%x: !dram, %y: !dram) {
  // CHECK-NEXT: npu.host "square" %arg0 into %arg1 : memref<64xi8> -> memref<64xi8> points 64 ops 1 because "why not" layer 2 {
  // CHECK-NEXT: ^bb0(%{{.+}}: tensor<64xi8>):
  // CHECK-NEXT: arith.muli
  npu.host "square" %x into %y : !dram -> !dram points 64 ops 1 because "why not" layer 2 {
  ^bb0(%t: tensor<64xi8>):
    %r = arith.muli %t, %t : tensor<64xi8>
    npu.yield %r : tensor<64xi8>
  }
  // CHECK: npu.host "ones"() into %arg1 : () -> memref<64xi8> points
  npu.host "ones"() into %y : () -> !dram points 64 ops 1 because "" {
    %r = arith.constant dense<1> : tensor<64xi8>
    npu.yield %r : tensor<64xi8>
  }
  return
}

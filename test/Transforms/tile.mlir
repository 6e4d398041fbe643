// RUN: npu-opt %s --npu-tile | FileCheck %s

// A plan becomes loops, with each buffer allocated and filled in the loop that it names.

!a = memref<100x64xf32>
!b = memref<64x32xf32>
!c = memref<100x32xf32>

// CHECK-LABEL: @resident_weights
// CHECK-SAME: npu.layers = [#layer]
// CHECK:      %[[B:.+]] = npu.alloc : memref<64x32xf32, #npu.sram>
// CHECK:      npu.copy %arg1 to %[[B]] layer 0
// CHECK:      npu.tile %step = [%at][%size] in [100] by [32]
// CHECK:        %[[A:.+]] = npu.alloc slots 3 : memref<32x64xf32, #npu.sram>
// CHECK:        npu.copy %arg0[%at, 0][%size, 64] to %[[A]][0, 0][%size, 64]
// CHECK:        %[[C:.+]] = npu.alloc slots 2 : memref<32x32xf32, #npu.sram>
// CHECK:        npu.matmul <mk, kn -> mn> %[[A]][0, 0][%size, 64], %[[B]] into %[[C]][0, 0][%size, 32]
// CHECK:        npu.copy %[[C]][0, 0][%size, 32] to %arg2[%at, 0][%size, 32]
func.func @resident_weights(%a: !a, %b: !b, %c: !c) {
  npu.layer "dense" plan <loops [m = 32], buffers [3 per m, once, 2 per m]> {
    npu.matmul <mk, kn -> mn> %a, %b into %c : !a, !b, !c
  }
  return
}

// The sums stay in SRAM through the reduction, and are stored after it.
// CHECK-LABEL: @split_reduction
// CHECK:      npu.tile {{.*}} in [100] by [50]
// CHECK:        %[[C:.+]] = npu.alloc {{.*}}: memref<50x32xf32, #npu.sram>
// CHECK:        npu.tile %[[K:.+]] = {{.*}} in [64] by [16]
// CHECK:          npu.matmul {{.*}} into %[[C]] step %[[K]]
// CHECK-NEXT:   }
// CHECK-NEXT:   npu.copy %[[C]] to %arg2
func.func @split_reduction(%a: !a, %b: !b, %c: !c) {
  npu.layer "dense" plan <loops [m = 50, k = 16], buffers [2 per k, 2 per k, 2 per m]> {
    npu.matmul <mk, kn -> mn> %a, %b into %c : !a, !b, !c
  }
  return
}

!image = memref<16x16x8xf32>
!filter = memref<3x3x8x8xf32>

// A tile of 4 rows loads the 6 that it reads, less those that are padding.
// CHECK-LABEL: @halo
// CHECK:      npu.tile %step = [%at]
// CHECK-DAG:    %[[X:.+]] = npu.alloc slots 2 : memref<6x16x8xf32, #npu.sram>
// CHECK-DAG:    %first, %rows, %pad = npu.halo %at[4] kernel 3 pad 1 in 16
// CHECK:        npu.copy %arg0[%first, 0, 0][%rows, 16, 8] to %[[X]][0, 0, 0][%rows, 16, 8]
// CHECK:        npu.conv {{.*}} pad [%pad, 1]
func.func @halo(%x: !image, %w: !filter, %y: !image) {
  npu.layer "conv" plan <loops [h = 4], buffers [2 per h, once, 2 per h]> {
    npu.conv <hwc, rscf -> hwf> %x, %w into %y pad [1, 1] : !image, !filter, !image
  }
  return
}

// A rolling buffer has room for two steps and one halo, and loads only fresh rows.
// CHECK-LABEL: @rolling
// CHECK:      %[[RING:.+]] = npu.alloc : memref<10x16x8xf32, #npu.sram>
// CHECK:      npu.tile
// CHECK:        npu.halo fresh %at[4] kernel 3 pad 1 in 16
// CHECK:        npu.copy %arg0{{.*}} to %[[RING]][{{.*}}] wrap 0
// CHECK:        npu.conv <hwc, rscf -> hwf> %[[RING]][{{.*}}] wrap 0
func.func @rolling(%x: !image, %w: !filter, %y: !image) {
  npu.layer "conv" plan <loops [h = 4], buffers [2 per h rolling, once, 2 per h]> {
    npu.conv <hwc, rscf -> hwf> %x, %w into %y pad [1, 1] : !image, !filter, !image
  }
  return
}

// What the commands of a layer pass to each other never leaves SRAM.
// CHECK-LABEL: @epilogue
// CHECK:      npu.matmul {{.*}} into %[[SUMS:[0-9]+]]
// CHECK-NOT:  npu.copy
// CHECK:      npu.map <mn -> mn> %[[SUMS]] into %[[OUT:[0-9]+]]
// CHECK:      npu.copy %[[OUT]] to %arg2
func.func @epilogue(%a: !a, %b: !b, %c: !c) {
  npu.layer "dense" plan <loops [m = 50], buffers [2 per m, once, 1 per m, 2 per m]> {
    %sums = npu.alloc : !c
    npu.matmul <mk, kn -> mn> %a, %b into %sums : !a, !b, !c
    npu.map <mn -> mn> %sums into %c : !c, !c {
    ^bb0(%sum: f32):
      %0 = math.absf %sum : f32
      npu.yield %0 : f32
    }
  }
  return
}

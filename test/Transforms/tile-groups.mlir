// RUN: npu-opt %s --npu-tile | FileCheck %s
// RUN: %same_without_plans %s

// The layers of a group take turns in its loops, and pass rows through rings in SRAM.

!image = memref<13x10x8xi32>
!inner = memref<13x10x8xi32, #npu.sram>
!taps = memref<3x3x8xi32>
!mix = memref<8x8xi32>

// The ring holds a stripe of two rows and its halo, and nothing of it is copied.
// CHECK-LABEL: @stripes
// CHECK:      %[[RING:.+]] = npu.alloc : memref<4x10x8xi32, #npu.sram>
// CHECK:      npu.tile {{.*}} in [7] by [1]
// CHECK:        npu.depthwise {{.*}} into %[[RING]]{{.*}} wrap 0
// CHECK-NOT:    npu.copy
// CHECK:        npu.depthwise <hwc, rsc -> hwc> %[[RING]]{{.*}} wrap 0
func.func @stripes(%x: !image, %f: !taps, %g: !taps) -> !image {
  %y = npu.alloc : !image
  npu.group steps [7] {
    %t = npu.alloc : !inner
    npu.layer "a" plan <loops [h = 2 every 2], buffers [2 per h rolling, once, none]> {
      npu.depthwise <hwc, rsc -> hwc> %x, %f into %t pad [1, 1] : !image, !taps, !inner
    }
    npu.layer "b" plan <loops [h = 2 every 2 from -1], buffers [none, once, 2 per h]> {
      npu.depthwise <hwc, rsc -> hwc> %t, %g into %y pad [1, 1] : !inner, !taps, !image
    }
  }
  return %y : !image
}

// The ring is as wide as a strip of four columns and its halo, which the writer computes again.
// CHECK-LABEL: @strips
// CHECK:      %[[RING:.+]] = npu.alloc : memref<3x6x8xi32, #npu.sram>
// CHECK:      npu.tile {{.*}} in [3] by [1]
// CHECK:        npu.tile {{.*}} in [14] by [1]
// CHECK:          npu.depthwise {{.*}} into %[[RING]]{{.*}} wrap 0
// CHECK:          npu.depthwise <hwc, rsc -> hwc> %[[RING]]{{.*}} wrap 0
func.func @strips(%x: !image, %f: !taps, %g: !taps) -> !image {
  %y = npu.alloc : !image
  npu.group steps [3, 14] {
    %t = npu.alloc : !inner
    npu.layer "a" plan <loops [w = 6 every 4 from -1, h = 1 every 1], buffers [2 per h rolling, once, none]> {
      npu.depthwise <hwc, rsc -> hwc> %x, %f into %t pad [1, 1] : !image, !taps, !inner
    }
    npu.layer "b" plan <loops [w = 4 every 4, h = 1 every 1 from -1], buffers [none, once, 2 per h]> {
      npu.depthwise <hwc, rsc -> hwc> %t, %g into %y pad [1, 1] : !inner, !taps, !image
    }
  }
  return %y : !image
}

// The input is loaded once, and the weights of both layers three channels at a time.
// CHECK-LABEL: @channel_slices
// CHECK:      %[[SLICE:.+]] = npu.alloc : memref<13x10x3xi32, #npu.sram>
// CHECK:      npu.copy %arg0
// CHECK:      npu.tile {{.*}} in [3] by [1]
// CHECK:        npu.alloc slots 2 : memref<8x3xi32, #npu.sram>
// CHECK:        npu.conv {{.*}} into %[[SLICE]]
// CHECK:        npu.alloc slots 2 : memref<3x3x3xi32, #npu.sram>
// CHECK:        npu.depthwise <hwc, rsc -> hwc> %[[SLICE]]
func.func @channel_slices(%x: !image, %f: !mix, %g: !taps) -> !image {
  %y = npu.alloc : !image
  npu.group steps [3] {
    %t = npu.alloc : !inner
    npu.layer "a" plan <loops [f = 3 every 3], buffers [once, 2 per f, none]> {
      npu.conv <hwc, cf -> hwf> %x, %f into %t : !image, !mix, !inner
    }
    npu.layer "b" plan <loops [c = 3 every 3], buffers [none, 2 per c, 2 per c]> {
      npu.depthwise <hwc, rsc -> hwc> %t, %g into %y pad [1, 1] : !inner, !taps, !image
    }
  }
  return %y : !image
}

// An input that no layer buffers is loaded by the group, once for both of its readers.
// CHECK-LABEL: @loaded_ring
// CHECK:      npu.tile
// CHECK:        npu.copy %arg0{{.*}} to %[[X:[0-9]+]][{{.*}} wrap 0
// CHECK-NOT:    npu.copy
// CHECK:        npu.depthwise <hwc, rsc -> hwc> %[[X]][
// CHECK-NOT:    npu.copy
// CHECK:        npu.map <hwc, hwc -> hwc> %[[X]][
func.func @loaded_ring(%x: !image, %f: !taps) -> !image {
  %y = npu.alloc : !image
  npu.group steps [7] {
    %t = npu.alloc : !inner
    npu.layer "a" plan <loops [h = 2 every 2 from -1], buffers [none, once, none]> {
      npu.depthwise <hwc, rsc -> hwc> %x, %f into %t pad [1, 1] : !image, !taps, !inner
    }
    npu.layer "b" plan <loops [h = 2 every 2 from -1], buffers [none, none, 2 per h]> {
      npu.map <hwc, hwc -> hwc> %x, %t into %y : !image, !inner, !image {
      ^bb0(%skip: i32, %value: i32):
        %sum = arith.addi %skip, %value : i32
        npu.yield %sum : i32
      }
    }
  }
  return %y : !image
}

// One ring of accumulators, with the most slots and the largest tile of any layer, serves both.
// CHECK-LABEL: @shared_accumulators
// CHECK:      %[[POOL:.+]] = npu.alloc : memref<3x640xi8, #npu.sram>
// CHECK:      npu.tile
// CHECK:        %[[SLOT:.+]] = npu.pingpong %[[POOL]][
// CHECK:        %[[SUMS:.+]] = npu.view %[[SLOT]][0]
// CHECK:        npu.conv {{.*}} into %[[SUMS]]
// CHECK:        %[[SLOT:.+]] = npu.pingpong %[[POOL]][
// CHECK:        %[[SUMS:.+]] = npu.view %[[SLOT]][0]
// CHECK:        npu.conv {{.*}} into %[[SUMS]]
func.func @shared_accumulators(%x: !image, %f: !mix, %g: !mix) -> !image {
  %y = npu.alloc : !image
  npu.group steps [7] {
    %t = npu.alloc : !inner
    npu.layer "a" plan <loops [h = 2 every 2], buffers [2 per h, once, 2 per h, none]> {
      %sums = npu.alloc : !image
      npu.conv <hwc, cf -> hwf> %x, %f into %sums : !image, !mix, !image
      npu.map <hwf -> hwf> %sums into %t : !image, !inner {
      ^bb0(%sum: i32):
        %square = arith.muli %sum, %sum : i32
        npu.yield %square : i32
      }
    }
    npu.layer "b" plan <loops [h = 2 every 2, w = 4], buffers [none, once, 3 per w, 2 per h]> {
      %sums = npu.alloc : !image
      npu.conv <hwc, cf -> hwf> %t, %g into %sums : !inner, !mix, !image
      npu.map <hwf -> hwf> %sums into %y : !image, !image {
      ^bb0(%sum: i32):
        %twice = arith.addi %sum, %sum : i32
        npu.yield %twice : i32
      }
    }
  }
  return %y : !image
}

// RUN: npu-opt %s --npu-plan | FileCheck %s
// RUN: npu-opt %s --npu-plan=fuse=false | FileCheck %s --check-prefix=UNFUSED \
// RUN:   --implicit-check-not=npu.group --implicit-check-not='#npu.sram'

// Tensors between layers stay on chip, unless `fuse` is false. DRAM is so slow here that no other
// plan comes close.

!large = memref<256x32x32xf32>
!taps = memref<3x3x32xf32>
!small = memref<64x64xf32>
!square = memref<200x200xf32>
!wide = memref<8x200xf32>
!tall = memref<200x8xf32>

module attributes {npu.target = #npu.target<"slow", dram_bytes_per_cycle = 1>} {

// A tensor that is larger than SRAM passes through a ring of a group.
// CHECK-LABEL: @group
// CHECK:      npu.group steps
// CHECK-NEXT:   %[[T:.+]] = npu.alloc : memref<256x32x32xf32, #npu.sram>
// CHECK-NEXT:   npu.layer "a" plan <loops [{{.*}} every
// CHECK-NEXT:     into %[[T]]
// CHECK:        npu.layer "b" plan <loops [{{.*}} every {{.*}}], buffers [none,
// UNFUSED-LABEL: @group
// UNFUSED-COUNT-2: npu.layer {{.*}} plan
func.func @group(%x: !large, %f: !taps, %y: !large) {
  %t = npu.alloc : !large
  npu.layer "a" {
    npu.depthwise <hwc, rsc -> hwc> %x, %f into %t pad [1, 1] : !large, !taps, !large
  }
  npu.layer "b" {
    npu.depthwise <hwc, rsc -> hwc> %t, %f into %y pad [1, 1] : !large, !taps, !large
  }
  return
}

// The reader needs all of the tensor at each step, so it gets an address in SRAM.
// CHECK-LABEL: @resident
// CHECK:     %[[T:.+]] = npu.alloc at {{[0-9]+}} : memref<64x64xf32, #npu.sram>
// CHECK-NOT: npu.group
// CHECK:     npu.layer "b" plan <{{.*}}buffers [none,
// UNFUSED-LABEL: @resident
// UNFUSED-COUNT-2: npu.layer {{.*}} plan
func.func @resident(%x: !small, %y: !small) {
  %t = npu.alloc : !small
  npu.layer "a" {
    npu.matmul <mk, kn -> mn> %x, %x into %t : !small, !small, !small
  }
  npu.layer "b" {
    npu.matmul <mk, kn -> mn> %t, %t into %y : !small, !small, !small
  }
  return
}

// SRAM has room for one of these tensors, so the sum overwrites the one that it last reads.
// CHECK-LABEL: @in_place
// CHECK:     %[[T:.+]] = npu.alloc at {{[0-9]+}} : memref<200x200xf32, #npu.sram>
// CHECK:     npu.map <mn, mn -> mn> %{{.+}}, %[[T]] into %[[T]]
// CHECK:     npu.matmul <mk, kn -> mn> %arg0, %[[T]] into %arg2
// UNFUSED-LABEL: @in_place
// UNFUSED-COUNT-2: npu.alloc : memref<200x200xf32>
func.func @in_place(%a: !wide, %b: !tall, %y: !wide) {
  %t = npu.alloc : !square
  %u = npu.alloc : !square
  %mixed = npu.alloc : !wide
  npu.layer "a" {
    npu.matmul <mk, kn -> mn> %b, %a into %t : !tall, !wide, !square
  }
  npu.layer "b" {
    npu.matmul <mk, kn -> mn> %a, %t into %mixed : !wide, !square, !wide
  }
  npu.layer "residual" {
    %sums = npu.alloc : !square
    npu.matmul <mk, kn -> mn> %b, %mixed into %sums : !tall, !wide, !square
    npu.map <mn, mn -> mn> %sums, %t into %u : !square, !square, !square {
    ^bb0(%value: f32, %skip: f32):
      %sum = arith.addf %value, %skip : f32
      npu.yield %sum : f32
    }
  }
  npu.layer "c" {
    npu.matmul <mk, kn -> mn> %a, %u into %y : !wide, !square, !wide
  }
  return
}

}

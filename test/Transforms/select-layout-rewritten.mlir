// RUN: npu-opt %s --npu-select-layout='layout=nchw remarks=false' | FileCheck %s

// Readers share a conversion only until the tensor is written again.

!image = memref<64x64x2xi32>
!filter = memref<7x7x2xi32>

// CHECK: npu.layer "first.transpose"
// CHECK: npu.layer "update"
// CHECK: npu.layer "second.transpose"
func.func @main(%x: !image, %f: !filter) -> (!image, !image) {
  %t = npu.alloc : !image
  %y = npu.alloc : !image
  %z = npu.alloc : !image
  npu.layer "init" {
    npu.map <hwc -> hwc> %x into %t : !image, !image {
    ^bb0(%a: i32):
      npu.yield %a : i32
    }
  }
  npu.layer "first" {
    npu.depthwise <hwc, rsc -> hwc> %t, %f into %y pad [3, 3] : !image, !filter, !image
  }
  npu.layer "update" {
    npu.map <hwc -> hwc> %y into %t : !image, !image {
    ^bb0(%a: i32):
      npu.yield %a : i32
    }
  }
  npu.layer "second" {
    npu.depthwise <hwc, rsc -> hwc> %t, %f into %z pad [3, 3] : !image, !filter, !image
  }
  return %z, %t : !image, !image
}

// RUN: npu-opt %s --npu-plan=fuse=false | FileCheck %s
// RUN: %refused npu-opt %s --npu-plan=buffers=2 | FileCheck %s --check-prefix=LATE -DOPTION=buffers=2
// RUN: %refused npu-opt %s --npu-plan=tile=h=8 | FileCheck %s --check-prefix=LATE -DOPTION=tile=h=8

// A plan that is given is kept, and an option that would change it is an error.

!image = memref<64x64x64xf16>
!filter = memref<3x3x64x64xf16>

// CHECK: plan <loops [h = 3], buffers [1 per h, once, 2 per h]> cycles {{[1-9][0-9]+}}
// LATE:  error: the option '[[OPTION]]' comes too late: the layers already have plans
func.func @main(%x: !image, %w: !filter) -> !image {
  %y = npu.alloc : !image
  npu.layer "conv" plan <loops [h = 3], buffers [1 per h, once, 2 per h]> {
    npu.conv <hwc, rscf -> hwf> %x, %w into %y pad [1, 1] : !image, !filter, !image
  }
  return %y : !image
}

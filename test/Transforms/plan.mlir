// RUN: npu-opt %s --npu-plan=fuse=false | FileCheck %s --check-prefixes=CHECK,AUTO
// RUN: npu-opt %s --npu-plan='fuse=false buffers=1' | FileCheck %s --check-prefixes=CHECK,SERIAL
// RUN: npu-opt %s --npu-plan='fuse=false tile=h=8,w=4,ci=16,co=32' \
// RUN:   | FileCheck %s --check-prefixes=CHECK,FIXED
// RUN: npu-opt %s --npu-plan=fuse=false --npu-tile --npu-double-buffer --npu-verify -o %t

// Whatever the search prefers, a plan fits, obeys the options, and has an estimate.

!image = memref<64x64x64xf16>
!filter = memref<3x3x64x64xf16>

// CHECK-LABEL: @larger_than_sram
// AUTO:   npu.layer "conv" plan <loops [{{.+}}], buffers [{{.*[2-9]}} per {{.*}}]> cycles {{[1-9][0-9]+}}
// SERIAL: npu.layer "conv" plan <loops [{{.+}}], buffers [{{[^]2-9]+}}]>
// FIXED:  npu.layer "conv" plan <loops [h = 8, w = 4, f = 32, c = 16], buffers [2 per c, 2 per c,
func.func @larger_than_sram(%x: !image, %w: !filter) -> !image {
  %y = npu.alloc : !image
  npu.layer "conv" {
    npu.conv <hwc, rscf -> hwf> %x, %w into %y pad [1, 1] : !image, !filter, !image
  }
  return %y : !image
}

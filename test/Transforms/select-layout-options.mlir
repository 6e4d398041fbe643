// RUN: npu-opt %s --npu-select-layout 2>&1 | FileCheck %s --check-prefixes=AUTO,CHW
// RUN: npu-opt %s --npu-select-layout=layout=nchw 2>&1 | FileCheck %s --check-prefixes=FORCED,CHW
// RUN: npu-opt %s --npu-select-layout=layout=nhwc 2>&1 | FileCheck %s --check-prefixes=SLOW,HWC
// RUN: npu-opt %s --npu-select-layout=tile=h=8 2>&1 \
// RUN:   | FileCheck %s --check-prefix=HWC --implicit-check-not=remark:
// RUN: npu-opt %s --npu-select-layout=remarks=false 2>&1 \
// RUN:   | FileCheck %s --check-prefix=CHW --implicit-check-not=remark:
// RUN: %refused npu-opt %s --npu-select-layout=layout=hwcn | FileCheck %s --check-prefix=BAD

// A later run keeps an earlier choice, unless it is given another.
// RUN: npu-opt %s --npu-select-layout=layout=nhwc -o %t
// RUN: npu-opt %t --npu-select-layout | FileCheck %s --check-prefix=HWC
// RUN: npu-opt %t --npu-select-layout=layout=nchw | FileCheck %s --check-prefix=CHW

// The options overrule the costs, and a remark says which of the two decided.

// AUTO:   remark: 'dw' computes in NCHW: about {{[0-9]+}} cycles with its conversions, against {{[0-9]+}} in NHWC{{$}}
// FORCED: remark: 'dw' computes in NCHW: {{.*}} in NHWC; the 'layout' option chose it
// SLOW:   remark: 'dw' computes in NHWC: {{.*}} in NCHW; the 'layout' option chose it
// BAD:    error: 'layout' is 'hwcn', but must be auto, nhwc or nchw

// CHW: func.func @main
// CHW: npu.depthwise <chw, {{[a-z]+}} -> chw>
// HWC: func.func @main
// HWC: npu.depthwise <hwc, rsc -> hwc> %arg0, %arg1 into %arg2

!image = memref<64x64x2xf32>
!taps = memref<7x7x2xf32>
func.func @main(%x: !image, %f: !taps, %y: !image) {
  npu.layer "dw" {
    npu.depthwise <hwc, rsc -> hwc> %x, %f into %y pad [3, 3] : !image, !taps, !image
  }
  return
}

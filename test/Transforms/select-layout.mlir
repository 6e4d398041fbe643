// RUN: npu-opt %s --npu-select-layout=remarks=false | FileCheck %s

// Each layer computes in the layout that fills the lanes, with as few conversions as will do.

!narrow = memref<64x64x2xf32>
!taps = memref<7x7x2xf32>

// Two channels would leave 30 lanes idle. The argument and the result stay as they are declared:
// a layer of its own converts the one, and the convolution's last stage the other.
// CHECK-LABEL: @few_channels
// CHECK-SAME:  (%[[X:.+]]: memref<64x64x2xf32>, %{{.+}}: memref<7x7x2xf32>) -> memref<64x64x2xf32>
// CHECK:      %[[Y:.+]] = npu.alloc : memref<64x64x2xf32>
// CHECK:      npu.layer "dw.transpose"
// CHECK-NEXT:   <hwc -> chw> %[[X]] into %[[PLANES:[0-9]+]]
// CHECK:      npu.layer "dw"
// CHECK:        npu.depthwise <chw, {{[a-z]+}} -> chw> %[[PLANES]], %{{.+}} into %[[SUMS:[0-9]+]]
// CHECK-NEXT:   <chw -> hwc> %[[SUMS]] into %[[Y]]
// CHECK:      return %[[Y]]
func.func @few_channels(%x: !narrow, %f: !taps) -> !narrow {
  %y = npu.alloc : !narrow
  npu.layer "dw" {
    npu.depthwise <hwc, rsc -> hwc> %x, %f into %y pad [3, 3] : !narrow, !taps, !narrow
  }
  return %y : !narrow
}

// CHECK-LABEL: @many_channels
// CHECK-NEXT: npu.layer "dw"
// CHECK-NEXT:   npu.depthwise <hwc, rsc -> hwc> %arg0, %arg1 into %arg2
func.func @many_channels(%x: memref<7x7x64xf32>, %f: memref<3x3x64xf32>, %y: memref<7x7x64xf32>) {
  npu.layer "dw" {
    npu.depthwise <hwc, rsc -> hwc> %x, %f into %y pad [1, 1]
        : memref<7x7x64xf32>, memref<3x3x64xf32>, memref<7x7x64xf32>
  }
  return
}

// The conversion after one layer and its inverse before the next cancel.
// CHECK-LABEL: @chain
// CHECK:      npu.depthwise <chw, {{.*}} into %[[T:[0-9]+]]
// CHECK-NEXT: }
// CHECK-NOT:  .transpose
// CHECK:      npu.depthwise <chw, {{[a-z]+}} -> chw> %[[T]],
func.func @chain(%x: !narrow, %f: !taps, %y: !narrow) {
  %t = npu.alloc : !narrow
  npu.layer "a" {
    npu.depthwise <hwc, rsc -> hwc> %x, %f into %t pad [3, 3] : !narrow, !taps, !narrow
  }
  npu.layer "b" {
    npu.depthwise <hwc, rsc -> hwc> %t, %f into %y pad [3, 3] : !narrow, !taps, !narrow
  }
  return
}

// CHECK-LABEL: @two_readers
// CHECK:     <hwc -> chw> %arg0 into %[[PLANES:[0-9]+]]
// CHECK-NOT: .transpose
// CHECK:     npu.depthwise <chw, {{[a-z]+}} -> chw> %[[PLANES]],
// CHECK-NOT: .transpose
// CHECK:     npu.depthwise <chw, {{[a-z]+}} -> chw> %[[PLANES]],
func.func @two_readers(%x: !narrow, %f: !taps, %y: !narrow, %z: !narrow) {
  npu.layer "a" {
    npu.depthwise <hwc, rsc -> hwc> %x, %f into %y pad [3, 3] : !narrow, !taps, !narrow
  }
  npu.layer "b" {
    npu.depthwise <hwc, rsc -> hwc> %x, %f into %z pad [3, 3] : !narrow, !taps, !narrow
  }
  return
}

// A constant is read through a view, which costs nothing once it is packed.
// CHECK-LABEL: @constant_image
// CHECK:     %[[VIEW:.+]] = npu.view {{.*}} to memref<2x64x64xf32, strided<[1, 128, 2]>>
// CHECK-NOT: .transpose
// CHECK:     npu.depthwise <chw, {{[a-z]+}} -> chw> %[[VIEW]],
func.func @constant_image(%f: !taps, %y: !narrow) {
  %x = npu.constant dense<1.0> : tensor<64x64x2xf32>
  npu.layer "dw" {
    npu.depthwise <hwc, rsc -> hwc> %x, %f into %y pad [3, 3] : !narrow, !taps, !narrow
  }
  return
}

// RUN: rm -f %t.json
// RUN: %refused npu-run %s --report=%t.json | FileCheck %s
// RUN: not test -e %t.json

// Valid IR on 2^40 elements, a count that is 0 when truncated to 32 bits.
!image = tensor<1x1048576x1048576x1xf32>
// CHECK: .mlir:[[@LINE+1]]:{{[0-9]+}}: error: argument 0 of @main {{.*}} takes 4398046511104 bytes, but the memory limit for a tensor is 4294967296
func.func @main(%input: !image, %filter: tensor<1x1x1x1xf32>, %init: !image) -> !image {
  %conv = linalg.conv_2d_nhwc_hwcf ins(%input, %filter : !image, tensor<1x1x1x1xf32>)
      outs(%init : !image) -> !image
  return %conv : !image
}

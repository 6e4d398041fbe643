// RUN: rm -f %t.json
// RUN: %refused npu-run %s --report=%t.json | FileCheck %s
// RUN: not test -e %t.json

// The file ends in the middle of a type.
func.func @main(%input: tensor<1x8x8x4xf32>, %filter: tensor<3x3x4x4xf32>,
                %init: tensor<1x6x6x4xf32>) -> tensor<1x6x6x4xf32> {
  %conv = linalg.conv_2d_nhwc_hwcf
      // CHECK: .mlir:[[@LINE+1]]:{{[0-9]+}}: error: expected
      ins(%input, %filter : tensor<1x8x8x4xf32>, tensor<3x3x
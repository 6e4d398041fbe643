// RUN: rm -f %t.json
// RUN: %refused npu-run %s --report=%t.json | FileCheck %s
// RUN: not test -e %t.json

// A convolution with stride 0, which fails verification.
func.func @main(%input: tensor<1x3x3x8xf32>, %filter: tensor<3x3x8x16xf32>,
                %init: tensor<1x80x80x16xf32>) -> tensor<1x80x80x16xf32> {
  // CHECK: .mlir:[[@LINE+1]]:{{[0-9]+}}: error: unexpected loop dimension for convolution op
  %conv = linalg.conv_2d_nhwc_hwcf
      {strides = dense<0> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%input, %filter : tensor<1x3x3x8xf32>, tensor<3x3x8x16xf32>)
      outs(%init : tensor<1x80x80x16xf32>) -> tensor<1x80x80x16xf32>
  return %conv : tensor<1x80x80x16xf32>
}

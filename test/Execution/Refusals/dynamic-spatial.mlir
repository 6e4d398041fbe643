// RUN: rm -f %t.json
// RUN: %refused npu-run %s --report=%t.json | FileCheck %s
// RUN: not test -e %t.json

// Valid IR whose height and width are known only at run time.
// CHECK: .mlir:[[@LINE+1]]:{{[0-9]+}}: error: argument 0 of @main is {{.*}} shapes must be static; {{.*}} --input-shape
func.func @main(%input: tensor<1x?x?x8xf32>, %filter: tensor<3x3x8x16xf32>,
                %init: tensor<1x?x?x16xf32>) -> tensor<1x?x?x16xf32> {
  %conv = linalg.conv_2d_nhwc_hwcf
      ins(%input, %filter : tensor<1x?x?x8xf32>, tensor<3x3x8x16xf32>)
      outs(%init : tensor<1x?x?x16xf32>) -> tensor<1x?x?x16xf32>
  return %conv : tensor<1x?x?x16xf32>
}

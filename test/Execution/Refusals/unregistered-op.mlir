// RUN: rm -f %t.json
// RUN: %refused npu-run %s --report=%t.json | FileCheck %s
// RUN: not test -e %t.json

// An op from a dialect that is not registered.
func.func @main(%input: tensor<1x8x8x4xf32>) -> tensor<1x8x8x4xf32> {
  // CHECK: .mlir:[[@LINE+1]]:{{[0-9]+}}: error: 'acme.sharpen' is not a known op
  %result = "acme.sharpen"(%input) : (tensor<1x8x8x4xf32>) -> tensor<1x8x8x4xf32>
  return %result : tensor<1x8x8x4xf32>
}

// RUN: rm -f %t.json
// RUN: %refused npu-run %s --report=%t.json | FileCheck %s
// RUN: not test -e %t.json

// Valid IR that calls a function with no body.
func.func private @activation(tensor<64xf32>) -> tensor<64xf32>

func.func @main(%input: tensor<64xf32>) -> tensor<64xf32> {
  // CHECK: .mlir:[[@LINE+1]]:{{[0-9]+}}: error: @activation has no definition
  %result = func.call @activation(%input) : (tensor<64xf32>) -> tensor<64xf32>
  return %result : tensor<64xf32>
}

// RUN: rm -f %t.json
// RUN: %refused npu-run %s --report=%t.json | FileCheck %s
// RUN: not test -e %t.json

// Valid IR with an unranked argument.
// CHECK: .mlir:[[@LINE+1]]:{{[0-9]+}}: error: argument 0 of @main is 'tensor<*xf32>', but shapes must be static
func.func @main(%input: tensor<*xf32>) -> tensor<8x8xf32> {
  %ranked = tensor.cast %input : tensor<*xf32> to tensor<8x8xf32>
  %sum = linalg.add ins(%ranked, %ranked : tensor<8x8xf32>, tensor<8x8xf32>)
      outs(%ranked : tensor<8x8xf32>) -> tensor<8x8xf32>
  return %sum : tensor<8x8xf32>
}

// RUN: %refused npu-run %s | FileCheck %s

// The error is in a body that the text does not show.

func.func @main(%x: tensor<4x4xui8>, %out: tensor<4x4xi32>) -> tensor<4x4xi32> {
  // CHECK: .mlir:[[@LINE+1]]:8: error: {{.*}}'ui8'; give linalg signless integers
  %y = linalg.matmul ins(%x, %x : tensor<4x4xui8>, tensor<4x4xui8>) outs(%out : tensor<4x4xi32>) -> tensor<4x4xi32>
  return %y : tensor<4x4xi32>
}

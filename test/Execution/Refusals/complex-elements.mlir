// RUN: rm -f %t.json
// RUN: %refused npu-run %s --report=%t.json | FileCheck %s
// RUN: not test -e %t.json

// Valid IR whose elements are neither integers nor floats, and so have no bit width.
!matrix = tensor<16x16xcomplex<f32>>
// CHECK: .mlir:[[@LINE+1]]:{{[0-9]+}}: error: argument 0 of @main is {{.*}} element type 'complex<f32>' is unsupported
func.func @main(%lhs: !matrix, %rhs: !matrix, %init: !matrix) -> !matrix {
  %product = linalg.matmul ins(%lhs, %rhs : !matrix, !matrix) outs(%init : !matrix) -> !matrix
  return %product : !matrix
}

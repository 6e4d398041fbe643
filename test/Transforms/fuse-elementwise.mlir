// RUN: npu-opt %s --npu-fuse-elementwise | FileCheck %s

// A chain of elementwise ops becomes one, across a reshape, but not into a product.

#matrix = affine_map<(m, n) -> (m, n)>
#vector = affine_map<(i) -> (i)>
!matrix = tensor<8x8xf32>
!vector = tensor<64xf32>

// CHECK-LABEL: @main
// CHECK:      linalg.matmul
// CHECK:      linalg.generic
// CHECK-NEXT: ^bb0
// CHECK-NEXT: math.absf
// CHECK-NEXT: arith.negf
// CHECK-NOT:  linalg.generic
func.func @main(%a: !matrix, %b: !matrix, %c: !matrix) -> !vector {
  %product = linalg.matmul ins(%a, %b : !matrix, !matrix) outs(%c : !matrix) -> !matrix
  %square = tensor.empty() : !matrix
  %abs = linalg.generic {indexing_maps = [#matrix, #matrix], iterator_types = ["parallel", "parallel"]}
      ins(%product : !matrix) outs(%square : !matrix) {
  ^bb0(%in: f32, %out: f32):
    %0 = math.absf %in : f32
    linalg.yield %0 : f32
  } -> !matrix
  %flat = tensor.collapse_shape %abs [[0, 1]] : !matrix into !vector
  %line = tensor.empty() : !vector
  %negated = linalg.generic {indexing_maps = [#vector, #vector], iterator_types = ["parallel"]}
      ins(%flat : !vector) outs(%line : !vector) {
  ^bb0(%in: f32, %out: f32):
    %0 = arith.negf %in : f32
    linalg.yield %0 : f32
  } -> !vector
  return %negated : !vector
}

// RUN: npu-run %s --check --entry=diagonal --output=%t.0.npy --output=%t.1.npy
// RUN: %show %t.0.npy %t.1.npy | FileCheck %s --check-prefix=DIAGONAL
// RUN: npu-run %s --check --entry=row --output=%t.0.npy
// RUN: %show %t.0.npy | FileCheck %s --check-prefix=ROW
// RUN: npu-run %s --check --entry=repeated --output=%t.0.npy
// RUN: %show %t.0.npy | FileCheck %s --check-prefix=REPEATED
// RUN: npu-run %s --check --entry=no_points --output=%t.0.npy
// RUN: %show %t.0.npy | FileCheck %s --check-prefix=NO_POINTS
// RUN: npu-run %s --check --entry=dynamic --input-shape=4 --input-shape=4x4
// RUN: not npu-run %s --entry=dynamic --input-shape=5 --input-shape=4x4 2>&1 | FileCheck %s --check-prefix=MISFIT

// Elements that an op does not write keep the values of its init, and those that
// it writes several times are written in order.

#diagonal = {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i, i)>], iterator_types = ["parallel"]}
#rows = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>]

// DIAGONAL: {{\[}}[1, 7], [7, 2]]
// DIAGONAL-NEXT: {{\[}}[8, 7], [7, 9]]
func.func @diagonal() -> (tensor<2x2xi32>, tensor<2x2xi32>) {
  %x = arith.constant dense<[1, 2]> : tensor<2xi32>
  %init = arith.constant dense<7> : tensor<2x2xi32>
  %written = linalg.generic #diagonal ins(%x : tensor<2xi32>) outs(%init : tensor<2x2xi32>) {
  ^bb0(%e: i32, %o: i32):
    linalg.yield %e : i32
  } -> tensor<2x2xi32>
  %added = linalg.generic #diagonal ins(%x : tensor<2xi32>) outs(%init : tensor<2x2xi32>) {
  ^bb0(%e: i32, %o: i32):
    %sum = arith.addi %e, %o : i32
    linalg.yield %sum : i32
  } -> tensor<2x2xi32>
  return %written, %added : tensor<2x2xi32>, tensor<2x2xi32>
}

// ROW: {{\[}}[1, 2], [7, 7]]
func.func @row() -> tensor<2x2xi32> {
  %x = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>
  %init = arith.constant dense<7> : tensor<2x2xi32>
  %y = linalg.generic {indexing_maps = [affine_map<(i) -> (0, i)>, affine_map<(i) -> (0, i)>], iterator_types = ["parallel"]}
      ins(%x : tensor<2x2xi32>) outs(%init : tensor<2x2xi32>) {
  ^bb0(%e: i32, %o: i32):
    linalg.yield %e : i32
  } -> tensor<2x2xi32>
  return %y : tensor<2x2xi32>
}

// REPEATED: [10, 14]
func.func @repeated() -> tensor<2xi32> {
  %x = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>
  %init = arith.constant dense<7> : tensor<2xi32>
  %y = linalg.generic {indexing_maps = #rows, iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<2x2xi32>) outs(%init : tensor<2xi32>) {
  ^bb0(%e: i32, %o: i32):
    %sum = arith.addi %e, %o : i32
    linalg.yield %sum : i32
  } -> tensor<2xi32>
  return %y : tensor<2xi32>
}

// NO_POINTS: [5, 6]
func.func @no_points(%x: tensor<2x0xi32>) -> tensor<2xi32> {
  %init = arith.constant dense<[5, 6]> : tensor<2xi32>
  %y = linalg.generic {indexing_maps = #rows, iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<2x0xi32>) outs(%init : tensor<2xi32>) {
  ^bb0(%e: i32, %o: i32):
    linalg.yield %e : i32
  } -> tensor<2xi32>
  return %y : tensor<2xi32>
}

// MISFIT: error: the assertion 'dimension 0 of operand 1 fits the loops' always fails
func.func @dynamic(%x: tensor<?xi32>, %init: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %y = linalg.generic #diagonal ins(%x : tensor<?xi32>) outs(%init : tensor<?x?xi32>) {
  ^bb0(%e: i32, %o: i32):
    linalg.yield %e : i32
  } -> tensor<?x?xi32>
  return %y : tensor<?x?xi32>
}

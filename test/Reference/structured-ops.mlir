// RUN: npu-print-reference %s | FileCheck %s

// Rows are [1, 2] and [3, -4] less 1, and the column is [5, 6] less -2.
// CHECK-LABEL: @zero_points
// CHECK-NEXT: tensor<2x1xi32> [108, 74]
func.func @zero_points() -> tensor<2x1xi32> {
  %a = arith.constant dense<[[1, 2], [3, -4]]> : tensor<2x2xi8>
  %b = arith.constant dense<[[5], [6]]> : tensor<2x1xi8>
  %init = arith.constant dense<100> : tensor<2x1xi32>
  %az = arith.constant 1 : i32
  %bz = arith.constant -2 : i32
  %y = linalg.quantized_matmul ins(%a, %b, %az, %bz : tensor<2x2xi8>, tensor<2x1xi8>, i32, i32)
      outs(%init : tensor<2x1xi32>) -> tensor<2x1xi32>
  return %y : tensor<2x1xi32>
}

// The points of a reduction run in order.
// CHECK-LABEL: @digits
// CHECK-NEXT: tensor<2xi32> [135, 246]
func.func @digits() -> tensor<2xi32> {
  %x = arith.constant dense<[[1, 2], [3, 4], [5, 6]]> : tensor<3x2xi32>
  %zeros = arith.constant dense<0> : tensor<2xi32>
  %ten = arith.constant 10 : i32
  %y = linalg.reduce ins(%x : tensor<3x2xi32>) outs(%zeros : tensor<2xi32>) dimensions = [0] (%e: i32, %o: i32) {
    %shifted = arith.muli %o, %ten : i32
    %next = arith.addi %shifted, %e : i32
    linalg.yield %next : i32
  }
  return %y : tensor<2xi32>
}

// This has more points than one row.
// CHECK-LABEL: @dividing_map
// CHECK-NEXT: tensor<3xindex> [1008, 2008, 3009]
func.func @dividing_map() -> tensor<3xindex> {
  %table = arith.constant dense<[7, 8, 9]> : tensor<3xindex>
  %init = tensor.empty() : tensor<3001xindex>
  %all = linalg.generic {indexing_maps = [affine_map<(i) -> ((i + 500) floordiv 1500)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%table : tensor<3xindex>) outs(%init : tensor<3001xindex>) {
  ^bb0(%e: index, %o: index):
    %i = linalg.index 0 : index
    %sum = index.add %e, %i
    linalg.yield %sum : index
  } -> tensor<3001xindex>
  %y = tensor.extract_slice %all[1000] [3] [1000] : tensor<3001xindex> to tensor<3xindex>
  return %y : tensor<3xindex>
}

// CHECK-LABEL: @pack
// CHECK-NEXT: tensor<2x2x2xi8> [1, 2, 4, 5, 3, -1, 6, -1]
// CHECK-NEXT: tensor<2x3xi8> [1, 2, 3, 4, 5, 6]
func.func @pack() -> (tensor<2x2x2xi8>, tensor<2x3xi8>) {
  %x = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi8>
  %fill = arith.constant -1 : i8
  %tiles = tensor.empty() : tensor<2x2x2xi8>
  %packed = linalg.pack %x padding_value(%fill : i8) outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2]
      into %tiles : tensor<2x3xi8> -> tensor<2x2x2xi8>
  %plain = tensor.empty() : tensor<2x3xi8>
  %y = linalg.unpack %packed outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2]
      into %plain : tensor<2x2x2xi8> -> tensor<2x3xi8>
  return %packed, %y : tensor<2x2x2xi8>, tensor<2x3xi8>
}

// CHECK-LABEL: @softmax
// CHECK-NEXT: tensor<2x2xf32> [0.5, 0.268941, 0.5, 0.731059]
func.func @softmax() -> tensor<2x2xf32> {
  %x = arith.constant dense<[[1000.0, 0.0], [1000.0, 1.0]]> : tensor<2x2xf32>
  %y = linalg.softmax dimension(0) ins(%x : tensor<2x2xf32>) outs(%x : tensor<2x2xf32>) -> tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

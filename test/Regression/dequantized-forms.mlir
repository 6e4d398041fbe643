// RUN: npu-run %s --check --entry=own_init
// RUN: npu-run %s --check --entry=yields_init
// RUN: npu-run %s --check --entry=own_indices
// RUN: npu-run %s --check --entry=factor_as_scale

// A dequantised tensor may also be an init, a source of indices, or the scale of
// the other factor, and is needed as floats in those places.

#same = affine_map<(i, j) -> (i, j)>
#swapped = affine_map<(i, j) -> (j, i)>
#transpose = {indexing_maps = [#swapped, #same], iterator_types = ["parallel", "parallel"]}

func.func private @scale(%x: tensor<4x4xi8>, %scales: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %reals = arith.sitofp %x : tensor<4x4xi8> to tensor<4x4xf32>
  %y = arith.mulf %reals, %scales : tensor<4x4xf32>
  return %y : tensor<4x4xf32>
}

func.func private @halve(%x: tensor<4x4xi8>) -> tensor<4x4xf32> {
  %half = arith.constant dense<0.5> : tensor<4x4xf32>
  %y = call @scale(%x, %half) : (tensor<4x4xi8>, tensor<4x4xf32>) -> tensor<4x4xf32>
  return %y : tensor<4x4xf32>
}

func.func private @multiply(%a: tensor<4x4xf32>, %b: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %zeros = arith.constant dense<0.0> : tensor<4x4xf32>
  %y = linalg.matmul ins(%a, %b : tensor<4x4xf32>, tensor<4x4xf32>) outs(%zeros : tensor<4x4xf32>) -> tensor<4x4xf32>
  return %y : tensor<4x4xf32>
}

func.func @own_init(%x: tensor<4x4xi8>) -> tensor<4x4xf32> {
  %a = call @halve(%x) : (tensor<4x4xi8>) -> tensor<4x4xf32>
  %b = linalg.transpose ins(%a : tensor<4x4xf32>) outs(%a : tensor<4x4xf32>) permutation = [1, 0]
  %y = call @multiply(%a, %b) : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
  return %y : tensor<4x4xf32>
}

func.func @yields_init(%x: tensor<4x4xi8>, %other: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %a = call @halve(%x) : (tensor<4x4xi8>) -> tensor<4x4xf32>
  %b = linalg.generic #transpose ins(%other : tensor<4x4xf32>) outs(%a : tensor<4x4xf32>) {
  ^bb0(%e: f32, %o: f32):
    linalg.yield %o : f32
  } -> tensor<4x4xf32>
  %y = call @multiply(%a, %b) : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
  return %y : tensor<4x4xf32>
}

func.func @own_indices(%x: tensor<4x4xi8>, %init: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %a = call @halve(%x) : (tensor<4x4xi8>) -> tensor<4x4xf32>
  %b = linalg.generic #transpose ins(%a : tensor<4x4xf32>) outs(%init : tensor<4x4xf32>) {
  ^bb0(%e: f32, %o: f32):
    %is_above = arith.cmpf ogt, %e, %o : f32
    %i = arith.index_castui %is_above : i1 to index
    %j = linalg.index 1 : index
    %element = tensor.extract %a[%i, %j] : tensor<4x4xf32>
    linalg.yield %element : f32
  } -> tensor<4x4xf32>
  %y = call @multiply(%a, %b) : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
  return %y : tensor<4x4xf32>
}

func.func @factor_as_scale(%x: tensor<4x4xi8>, %w: tensor<4x4xi8>) -> tensor<4x4xf32> {
  %empty = tensor.empty() : tensor<4x4xf32>
  %by_row = arith.constant dense<[0.5, 0.25, 2.0, 3.0]> : tensor<4xf32>
  %scales = linalg.broadcast ins(%by_row : tensor<4xf32>) outs(%empty : tensor<4x4xf32>) dimensions = [1]
  %a = call @scale(%x, %scales) : (tensor<4x4xi8>, tensor<4x4xf32>) -> tensor<4x4xf32>
  %by_column = linalg.transpose ins(%a : tensor<4x4xf32>) outs(%empty : tensor<4x4xf32>) permutation = [1, 0]
  %b = call @scale(%w, %by_column) : (tensor<4x4xi8>, tensor<4x4xf32>) -> tensor<4x4xf32>
  %y = call @multiply(%a, %b) : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
  return %y : tensor<4x4xf32>
}

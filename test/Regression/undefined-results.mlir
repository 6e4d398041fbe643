// RUN: npu-run %s --check --entry=host
// RUN: npu-run %s --check --entry=vector
// RUN: npu-run %s --check --entry=poison

// An index out of bounds and a division by zero crash neither the host nor the
// vector engine, and both agree with the reference.

func.func @host(%x: tensor<4x4xi32>, %i: index, %p: i1) -> (i32, tensor<2xi32>) {
  %element = tensor.extract %x[%i, %i] : tensor<4x4xi32>
  %bit = arith.extui %p : i1 to i32
  %divisor = arith.shrui %bit, %bit : i32
  %quotient = arith.divsi %element, %divisor : i32
  %row = tensor.extract_slice %x[%i, 1] [1, 2] [1, 1] : tensor<4x4xi32> to tensor<2xi32>
  return %quotient, %row : i32, tensor<2xi32>
}

func.func @vector(%x: tensor<2x9x4xf32>, %i: tensor<2x5xi32>) -> tensor<2x5x4xf32> {
  %y = tosa.gather %x, %i : (tensor<2x9x4xf32>, tensor<2x5xi32>) -> tensor<2x5x4xf32>
  return %y : tensor<2x5x4xf32>
}

func.func @poison(%table: tensor<16xi32>, %init: tensor<20xi32>) -> tensor<20xi32> {
  %y = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%init : tensor<20xi32>) {
  ^bb0(%o: i32):
    %nan = arith.constant 0x7FC00000 : f32
    %integer = arith.fptosi %nan : f32 to i64
    %at = arith.index_cast %integer : i64 to index
    %element = tensor.extract %table[%at] : tensor<16xi32>
    linalg.yield %element : i32
  } -> tensor<20xi32>
  return %y : tensor<20xi32>
}

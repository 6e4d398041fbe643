// RUN: npu-run %s --check --entry=host
// RUN: npu-run %s --check --entry=vector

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

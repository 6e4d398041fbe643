// RUN: %check_values %s

// The attribute of TFLite's converter changes no op of another dialect.

module attributes {tfl.schema_version = 3 : i32} {
// GIVEN i32(0, 0, 0, 0)
// GIVES i32(-2, -2, -1, -1)
func.func @division_truncates(%x: tensor<4xi32>) -> tensor<4xi32> {
  %quotients = linalg.map outs(%x : tensor<4xi32>) (%unused: i32) {
    %two = arith.constant 2 : i32
    %five = arith.constant 5 : i32
    %i = linalg.index 0 : index
    %n = arith.index_cast %i : index to i32
    %dividend = arith.subi %n, %five : i32
    %quotient = arith.divsi %dividend, %two : i32
    linalg.yield %quotient : i32
  }
  %y = tosa.add %quotients, %x : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return %y : tensor<4xi32>
}
}

// RUN: %run_audited %s --check

// Indexing maps that a tile cannot simply be sliced from: a reversed row, nearest-
// neighbour upsampling by floordiv, a repeating mod, and a constant offset.
func.func @main(%flipped: tensor<301x307xi32>,
                %coarse: tensor<101x154xi32>,
                %pattern: tensor<7x307xi32>,
                %shifted: tensor<306x310xi32>)
    -> tensor<301x307xi32> {
  %empty = tensor.empty() : tensor<301x307xi32>
  %mixed = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, 306 - j)>,
                       affine_map<(i, j) -> (i floordiv 3, j floordiv 2)>,
                       affine_map<(i, j) -> (i mod 7, j)>,
                       affine_map<(i, j) -> (i + 5, j + 3)>,
                       affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%flipped, %coarse, %pattern, %shifted : tensor<301x307xi32>, tensor<101x154xi32>, tensor<7x307xi32>, tensor<306x310xi32>)
      outs(%empty : tensor<301x307xi32>) {
  ^bb0(%a: i32, %b: i32, %c: i32, %d: i32, %out: i32):
    %t0 = arith.addi %a, %b : i32
    %t1 = arith.subi %t0, %c : i32
    %r = arith.xori %t1, %d : i32
    linalg.yield %r : i32
  } -> tensor<301x307xi32>
  return %mixed : tensor<301x307xi32>
}

// RUN: %run_audited %s --check --expect 'host_cycles == 0'

// Matrix products with prime sizes: plain, then with the left, then the right operand
// transposed. The transposed operands are square, so ignoring the maps still type-
// checks.
func.func @main(%lhs: tensor<211x331xf32>,
                %rhs: tensor<331x127xf32>,
                %left: tensor<211x211xf32>,
                %right: tensor<127x127xf32>)
    -> tensor<211x127xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<211x127xf32>
  %init = linalg.fill ins(%zero : f32) outs(%empty : tensor<211x127xf32>) -> tensor<211x127xf32>
  %plain = linalg.matmul
      ins(%lhs, %rhs : tensor<211x331xf32>, tensor<331x127xf32>)
      outs(%init : tensor<211x127xf32>) -> tensor<211x127xf32>
  %left_transposed = linalg.matmul
      indexing_maps = [affine_map<(m, n, k) -> (k, m)>,
                       affine_map<(m, n, k) -> (k, n)>,
                       affine_map<(m, n, k) -> (m, n)>]
      ins(%left, %plain : tensor<211x211xf32>, tensor<211x127xf32>)
      outs(%init : tensor<211x127xf32>) -> tensor<211x127xf32>
  %right_transposed = linalg.matmul
      indexing_maps = [affine_map<(m, n, k) -> (m, k)>,
                       affine_map<(m, n, k) -> (n, k)>,
                       affine_map<(m, n, k) -> (m, n)>]
      ins(%left_transposed, %right : tensor<211x127xf32>, tensor<127x127xf32>)
      outs(%init : tensor<211x127xf32>) -> tensor<211x127xf32>
  return %right_transposed : tensor<211x127xf32>
}

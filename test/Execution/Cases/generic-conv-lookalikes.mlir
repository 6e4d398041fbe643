// RUN: %run_audited %s --check --expect 'macs >= 5_992_704'

// Three generics with a convolution's indexing maps but another body: zero-extended
// input, subtracted product, and maximum of products. None is a plain signed
// convolution.
func.func @main(%input: tensor<1x70x66x9xi8>, %filter: tensor<3x3x9x17xi8>)
    -> (tensor<1x68x64x17xi32>, tensor<1x68x64x17xi32>, tensor<1x68x64x17xi32>) {
  %zero = arith.constant 0 : i32
  %empty = tensor.empty() : tensor<1x68x64x17xi32>
  %init = linalg.fill ins(%zero : i32) outs(%empty : tensor<1x68x64x17xi32>) -> tensor<1x68x64x17xi32>
  %unsigned = linalg.generic {
      indexing_maps = [affine_map<(n, h, w, f, kh, kw, c) -> (n, h + kh, w + kw, c)>,
                       affine_map<(n, h, w, f, kh, kw, c) -> (kh, kw, c, f)>,
                       affine_map<(n, h, w, f, kh, kw, c) -> (n, h, w, f)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel", "reduction", "reduction", "reduction"]}
      ins(%input, %filter : tensor<1x70x66x9xi8>, tensor<3x3x9x17xi8>)
      outs(%init : tensor<1x68x64x17xi32>) {
  ^bb0(%a: i8, %b: i8, %out: i32):
    %wide_a = arith.extui %a : i8 to i32
    %wide_b = arith.extsi %b : i8 to i32
    %term = arith.muli %wide_a, %wide_b : i32
    %r = arith.addi %out, %term : i32
    linalg.yield %r : i32
  } -> tensor<1x68x64x17xi32>
  %negated = linalg.generic {
      indexing_maps = [affine_map<(n, h, w, f, kh, kw, c) -> (n, h + kh, w + kw, c)>,
                       affine_map<(n, h, w, f, kh, kw, c) -> (kh, kw, c, f)>,
                       affine_map<(n, h, w, f, kh, kw, c) -> (n, h, w, f)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel", "reduction", "reduction", "reduction"]}
      ins(%input, %filter : tensor<1x70x66x9xi8>, tensor<3x3x9x17xi8>)
      outs(%init : tensor<1x68x64x17xi32>) {
  ^bb0(%a: i8, %b: i8, %out: i32):
    %wide_a = arith.extsi %a : i8 to i32
    %wide_b = arith.extsi %b : i8 to i32
    %term = arith.muli %wide_a, %wide_b : i32
    %r = arith.subi %out, %term : i32
    linalg.yield %r : i32
  } -> tensor<1x68x64x17xi32>
  %largest = linalg.generic {
      indexing_maps = [affine_map<(n, h, w, f, kh, kw, c) -> (n, h + kh, w + kw, c)>,
                       affine_map<(n, h, w, f, kh, kw, c) -> (kh, kw, c, f)>,
                       affine_map<(n, h, w, f, kh, kw, c) -> (n, h, w, f)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel", "reduction", "reduction", "reduction"]}
      ins(%input, %filter : tensor<1x70x66x9xi8>, tensor<3x3x9x17xi8>)
      outs(%init : tensor<1x68x64x17xi32>) {
  ^bb0(%a: i8, %b: i8, %out: i32):
    %wide_a = arith.extsi %a : i8 to i32
    %wide_b = arith.extsi %b : i8 to i32
    %term = arith.muli %wide_a, %wide_b : i32
    %r = arith.maxsi %out, %term : i32
    linalg.yield %r : i32
  } -> tensor<1x68x64x17xi32>
  return %unsigned, %negated, %largest
      : tensor<1x68x64x17xi32>, tensor<1x68x64x17xi32>, tensor<1x68x64x17xi32>
}

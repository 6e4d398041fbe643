// RUN: %run_audited %s --check --expect 'host_cycles == 0'

// A strided, dilated convolution written as linalg.generic, with the filter first,
// shuffled loops, no batch, and layouts that no named op has.
func.func @main(%input: tensor<101x13x89xf32>, %filter: tensor<13x2x17x3xf32>)
    -> tensor<85x17x50xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<85x17x50xf32>
  %init = linalg.fill ins(%zero : f32) outs(%empty : tensor<85x17x50xf32>) -> tensor<85x17x50xf32>
  %conv = linalg.generic {
      indexing_maps = [affine_map<(kw, f, c, ow, kh, oh) -> (c, kh, f, kw)>,
                       affine_map<(kw, f, c, ow, kh, oh) -> (oh * 2 + kh, c, kw * 2 + ow)>,
                       affine_map<(kw, f, c, ow, kh, oh) -> (ow, f, oh)>],
      iterator_types = ["reduction", "parallel", "reduction", "parallel", "reduction", "parallel"]}
      ins(%filter, %input : tensor<13x2x17x3xf32>, tensor<101x13x89xf32>)
      outs(%init : tensor<85x17x50xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %term = arith.mulf %a, %b : f32
    %r = arith.addf %term, %out : f32
    linalg.yield %r : f32
  } -> tensor<85x17x50xf32>
  return %conv : tensor<85x17x50xf32>
}

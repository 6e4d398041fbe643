// RUN: %run_audited %s --check --expect 'host_cycles == 0'

// An FHWC filter larger than SRAM, with f16 operands and an f32 accumulator. Operands
// are widened before the multiply, and element sizes differ between buffers.
func.func @main(%input: tensor<1x13x11x127xf16>, %filter: tensor<151x3x3x127xf16>)
    -> tensor<1x13x11x151xf32> {
  %zero = arith.constant 0.0 : f16
  %zero2 = arith.constant 0.0 : f32
  %padded = tensor.pad %input low[0, 1, 1, 0] high[0, 1, 1, 0] {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index):
    tensor.yield %zero : f16
  } : tensor<1x13x11x127xf16> to tensor<1x15x13x127xf16>
  %empty = tensor.empty() : tensor<1x13x11x151xf32>
  %init = linalg.fill ins(%zero2 : f32) outs(%empty : tensor<1x13x11x151xf32>) -> tensor<1x13x11x151xf32>
  %conv = linalg.conv_2d_nhwc_fhwc
      {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%padded, %filter : tensor<1x15x13x127xf16>, tensor<151x3x3x127xf16>)
      outs(%init : tensor<1x13x11x151xf32>) -> tensor<1x13x11x151xf32>
  return %conv : tensor<1x13x11x151xf32>
}

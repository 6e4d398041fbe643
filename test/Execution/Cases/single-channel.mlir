// RUN: %run_audited %s --check --expect 'host_cycles == 0'

// One input and one output channel: the unit dimensions make NHWC and NCHW coincide and
// give one-element innermost runs.
func.func @main(%input: tensor<1x509x521x1xf32>, %filter: tensor<5x5x1x1xf32>)
    -> tensor<1x509x521x1xf32> {
  %zero = arith.constant 0.0 : f32
  %padded = tensor.pad %input low[0, 2, 2, 0] high[0, 2, 2, 0] {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index):
    tensor.yield %zero : f32
  } : tensor<1x509x521x1xf32> to tensor<1x513x525x1xf32>
  %empty = tensor.empty() : tensor<1x509x521x1xf32>
  %init = linalg.fill ins(%zero : f32) outs(%empty : tensor<1x509x521x1xf32>) -> tensor<1x509x521x1xf32>
  %conv = linalg.conv_2d_nhwc_hwcf
      {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%padded, %filter : tensor<1x513x525x1xf32>, tensor<5x5x1x1xf32>)
      outs(%init : tensor<1x509x521x1xf32>) -> tensor<1x509x521x1xf32>
  return %conv : tensor<1x509x521x1xf32>
}

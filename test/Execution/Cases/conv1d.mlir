// RUN: %run_audited %s --check --expect 'host_cycles == 0'

// One-dimensional convolutions: a causally padded, dilated NWC one with an even kernel,
// and a strided NCW one.
func.func @main(%input: tensor<2x9973x12xf32>,
                %filter: tensor<4x12x10xf32>,
                %input2: tensor<1x5x30011xf32>,
                %filter2: tensor<7x5x9xf32>)
    -> (tensor<2x9973x10xf32>, tensor<1x7x7501xf32>) {
  %zero = arith.constant 0.0 : f32
  %padded = tensor.pad %input low[0, 12, 0] high[0, 0, 0] {
  ^bb0(%i0: index, %i1: index, %i2: index):
    tensor.yield %zero : f32
  } : tensor<2x9973x12xf32> to tensor<2x9985x12xf32>
  %empty = tensor.empty() : tensor<2x9973x10xf32>
  %init = linalg.fill ins(%zero : f32) outs(%empty : tensor<2x9973x10xf32>) -> tensor<2x9973x10xf32>
  %conv = linalg.conv_1d_nwc_wcf
      {strides = dense<1> : tensor<1xi64>, dilations = dense<4> : tensor<1xi64>}
      ins(%padded, %filter : tensor<2x9985x12xf32>, tensor<4x12x10xf32>)
      outs(%init : tensor<2x9973x10xf32>) -> tensor<2x9973x10xf32>
  %empty2 = tensor.empty() : tensor<1x7x7501xf32>
  %init2 = linalg.fill ins(%zero : f32) outs(%empty2 : tensor<1x7x7501xf32>) -> tensor<1x7x7501xf32>
  %conv2 = linalg.conv_1d_ncw_fcw
      {strides = dense<4> : tensor<1xi64>, dilations = dense<1> : tensor<1xi64>}
      ins(%input2, %filter2 : tensor<1x5x30011xf32>, tensor<7x5x9xf32>)
      outs(%init2 : tensor<1x7x7501xf32>) -> tensor<1x7x7501xf32>
  return %conv, %conv2 : tensor<2x9973x10xf32>, tensor<1x7x7501xf32>
}

// RUN: %run_audited %s --check --expect 'host_cycles == 0'

// Quantized convolutions with both zero points set. The first is padded with its input
// zero point, so its border adds nothing; the second is padded with 0, so its border
// does.
func.func @main(%input: tensor<1x97x101x29xi8>,
                %filter: tensor<3x3x29x11xi8>,
                %filter2: tensor<11x3x3x29xi8>)
    -> (tensor<1x97x101x11xi32>, tensor<1x49x51x11xi32>) {
  %zp_i8 = arith.constant -37 : i8
  %zero = arith.constant 0 : i32
  %input_zp = arith.constant -37 : i32
  %filter_zp = arith.constant 5 : i32
  %zero2 = arith.constant 0 : i8
  %padded = tensor.pad %input low[0, 1, 1, 0] high[0, 1, 1, 0] {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index):
    tensor.yield %zp_i8 : i8
  } : tensor<1x97x101x29xi8> to tensor<1x99x103x29xi8>
  %empty = tensor.empty() : tensor<1x97x101x11xi32>
  %init = linalg.fill ins(%zero : i32) outs(%empty : tensor<1x97x101x11xi32>) -> tensor<1x97x101x11xi32>
  %conv = linalg.conv_2d_nhwc_hwcf_q
      {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%padded, %filter, %input_zp, %filter_zp : tensor<1x99x103x29xi8>, tensor<3x3x29x11xi8>, i32, i32)
      outs(%init : tensor<1x97x101x11xi32>) -> tensor<1x97x101x11xi32>
  %padded2 = tensor.pad %input low[0, 1, 1, 0] high[0, 1, 1, 0] {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index):
    tensor.yield %zero2 : i8
  } : tensor<1x97x101x29xi8> to tensor<1x99x103x29xi8>
  %empty2 = tensor.empty() : tensor<1x49x51x11xi32>
  %init2 = linalg.fill ins(%zero : i32) outs(%empty2 : tensor<1x49x51x11xi32>) -> tensor<1x49x51x11xi32>
  %conv2 = linalg.conv_2d_nhwc_fhwc_q
      {strides = dense<2> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%padded2, %filter2, %input_zp, %filter_zp : tensor<1x99x103x29xi8>, tensor<11x3x3x29xi8>, i32, i32)
      outs(%init2 : tensor<1x49x51x11xi32>) -> tensor<1x49x51x11xi32>
  return %conv, %conv2 : tensor<1x97x101x11xi32>, tensor<1x49x51x11xi32>
}

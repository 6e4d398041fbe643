// RUN: %run_audited %s --check --expect 'host_cycles == 0'

// i16 activations with i8 weights into i32, and i16 throughout. The i16 accumulator
// overflows, and must wrap rather than saturate.
func.func @main(%input: tensor<1x103x99x15xi16>,
                %filter: tensor<3x3x15x9xi8>,
                %filter2: tensor<2x2x15x7xi16>)
    -> (tensor<1x101x97x9xi32>, tensor<1x102x98x7xi16>) {
  %zero = arith.constant 0 : i32
  %zero2 = arith.constant 0 : i16
  %empty = tensor.empty() : tensor<1x101x97x9xi32>
  %init = linalg.fill ins(%zero : i32) outs(%empty : tensor<1x101x97x9xi32>) -> tensor<1x101x97x9xi32>
  %conv = linalg.conv_2d_nhwc_hwcf
      {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%input, %filter : tensor<1x103x99x15xi16>, tensor<3x3x15x9xi8>)
      outs(%init : tensor<1x101x97x9xi32>) -> tensor<1x101x97x9xi32>
  %empty2 = tensor.empty() : tensor<1x102x98x7xi16>
  %init2 = linalg.fill ins(%zero2 : i16) outs(%empty2 : tensor<1x102x98x7xi16>) -> tensor<1x102x98x7xi16>
  %conv2 = linalg.conv_2d_nhwc_hwcf
      {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%input, %filter2 : tensor<1x103x99x15xi16>, tensor<2x2x15x7xi16>)
      outs(%init2 : tensor<1x102x98x7xi16>) -> tensor<1x102x98x7xi16>
  return %conv, %conv2 : tensor<1x101x97x9xi32>, tensor<1x102x98x7xi16>
}

// RUN: %run_audited %s --check --expect 'host_cycles == 0'

// A depthwise convolution wholly in f16, rounded after every multiply and add. The
// reduction has three terms, so reordering it moves a result by only a few f16
// roundings.
func.func @main(%input: tensor<1x131x127x15xf16>, %filter: tensor<1x3x15xf16>)
    -> tensor<1x131x125x15xf16> {
  %zero = arith.constant 0.0 : f16
  %empty = tensor.empty() : tensor<1x131x125x15xf16>
  %init = linalg.fill ins(%zero : f16) outs(%empty : tensor<1x131x125x15xf16>) -> tensor<1x131x125x15xf16>
  %conv = linalg.depthwise_conv_2d_nhwc_hwc
      {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%input, %filter : tensor<1x131x127x15xf16>, tensor<1x3x15xf16>)
      outs(%init : tensor<1x131x125x15xf16>) -> tensor<1x131x125x15xf16>
  return %conv : tensor<1x131x125x15xf16>
}

// RUN: %run_audited %s --check --expect 'host_cycles == 0'

// Kernel size, stride and dilation all differ between height and width, so swapping any
// pair changes the result.
func.func @main(%input: tensor<1x121x140x11xf32>, %filter: tensor<3x5x11x19xf32>)
    -> tensor<1x61x47x19xf32> {
  %zero = arith.constant 0.0 : f32
  %padded = tensor.pad %input low[0, 3, 4, 0] high[0, 3, 4, 0] {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index):
    tensor.yield %zero : f32
  } : tensor<1x121x140x11xf32> to tensor<1x127x148x11xf32>
  %empty = tensor.empty() : tensor<1x61x47x19xf32>
  %init = linalg.fill ins(%zero : f32) outs(%empty : tensor<1x61x47x19xf32>) -> tensor<1x61x47x19xf32>
  %conv = linalg.conv_2d_nhwc_hwcf
      {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[3, 2]> : tensor<2xi64>}
      ins(%padded, %filter : tensor<1x127x148x11xf32>, tensor<3x5x11x19xf32>)
      outs(%init : tensor<1x61x47x19xf32>) -> tensor<1x61x47x19xf32>
  return %conv : tensor<1x61x47x19xf32>
}

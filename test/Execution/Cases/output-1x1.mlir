// RUN: %run_audited %s --check --expect 'host_cycles == 0'

// The kernel covers the whole input, giving one output pixel. One filter alone exceeds
// SRAM and there is no spatial loop to tile.
func.func @main(%input: tensor<1x29x31x83xf32>, %filter: tensor<29x31x83x7xf32>)
    -> tensor<1x1x1x7xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<1x1x1x7xf32>
  %init = linalg.fill ins(%zero : f32) outs(%empty : tensor<1x1x1x7xf32>) -> tensor<1x1x1x7xf32>
  %conv = linalg.conv_2d_nhwc_hwcf
      {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%input, %filter : tensor<1x29x31x83xf32>, tensor<29x31x83x7xf32>)
      outs(%init : tensor<1x1x1x7xf32>) -> tensor<1x1x1x7xf32>
  return %conv : tensor<1x1x1x7xf32>
}

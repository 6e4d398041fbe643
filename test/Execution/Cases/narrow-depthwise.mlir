// RUN: %run_audited %s --check --expect 'host_cycles == 0'

// A 5x5 depthwise convolution on four wide NCHW channels: NHWC would leave 28 of 32 lanes idle.
func.func @main(%input: tensor<1x4x260x260xf32>, %filter: tensor<4x5x5xf32>) -> tensor<1x4x256x256xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<1x4x256x256xf32>
  %init = linalg.fill ins(%zero : f32) outs(%empty : tensor<1x4x256x256xf32>) -> tensor<1x4x256x256xf32>
  %result = linalg.depthwise_conv_2d_nchw_chw ins(%input, %filter : tensor<1x4x260x260xf32>, tensor<4x5x5xf32>)
      outs(%init : tensor<1x4x256x256xf32>) -> tensor<1x4x256x256xf32>
  return %result : tensor<1x4x256x256xf32>
}

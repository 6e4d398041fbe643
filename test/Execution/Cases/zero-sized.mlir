// RUN: %run_audited %s --check --expect 'host_cycles == 0'

// An empty batch gives an empty result, and zero input channels give an empty
// reduction, whose result is the untouched accumulator. No loop may run even once.
func.func @main(%no_images: tensor<0x66x66x8xf32>,
                %filter: tensor<3x3x8x20xf32>,
                %no_channels: tensor<1x66x66x0xf32>,
                %filter2: tensor<3x3x0x20xf32>,
                %accumulator: tensor<1x64x64x20xf32>)
    -> (tensor<0x64x64x20xf32>, tensor<1x64x64x20xf32>) {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<0x64x64x20xf32>
  %init = linalg.fill ins(%zero : f32) outs(%empty : tensor<0x64x64x20xf32>) -> tensor<0x64x64x20xf32>
  %conv = linalg.conv_2d_nhwc_hwcf
      {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%no_images, %filter : tensor<0x66x66x8xf32>, tensor<3x3x8x20xf32>)
      outs(%init : tensor<0x64x64x20xf32>) -> tensor<0x64x64x20xf32>
  %conv2 = linalg.conv_2d_nhwc_hwcf
      {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%no_channels, %filter2 : tensor<1x66x66x0xf32>, tensor<3x3x0x20xf32>)
      outs(%accumulator : tensor<1x64x64x20xf32>) -> tensor<1x64x64x20xf32>
  return %conv, %conv2 : tensor<0x64x64x20xf32>, tensor<1x64x64x20xf32>
}

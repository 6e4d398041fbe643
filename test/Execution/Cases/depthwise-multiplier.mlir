// RUN: %run_audited %s --check --expect 'host_cycles == 0'

// A strided depthwise convolution with channel multiplier 3, collapsed to 4-D and mixed
// by a 1x1 convolution, which exposes the channel order.
func.func @main(%input: tensor<1x91x85x19xf32>,
                %filter: tensor<3x3x19x3xf32>,
                %pointwise: tensor<1x1x57x10xf32>)
    -> tensor<1x46x85x10xf32> {
  %zero = arith.constant 0.0 : f32
  %padded = tensor.pad %input low[0, 1, 1, 0] high[0, 1, 1, 0] {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index):
    tensor.yield %zero : f32
  } : tensor<1x91x85x19xf32> to tensor<1x93x87x19xf32>
  %empty = tensor.empty() : tensor<1x46x85x19x3xf32>
  %init = linalg.fill ins(%zero : f32) outs(%empty : tensor<1x46x85x19x3xf32>) -> tensor<1x46x85x19x3xf32>
  %depthwise = linalg.depthwise_conv_2d_nhwc_hwcm
      {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%padded, %filter : tensor<1x93x87x19xf32>, tensor<3x3x19x3xf32>)
      outs(%init : tensor<1x46x85x19x3xf32>) -> tensor<1x46x85x19x3xf32>
  %flat = tensor.collapse_shape %depthwise [[0], [1], [2], [3, 4]] : tensor<1x46x85x19x3xf32> into tensor<1x46x85x57xf32>
  %empty2 = tensor.empty() : tensor<1x46x85x10xf32>
  %init2 = linalg.fill ins(%zero : f32) outs(%empty2 : tensor<1x46x85x10xf32>) -> tensor<1x46x85x10xf32>
  %conv = linalg.conv_2d_nhwc_hwcf
      {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%flat, %pointwise : tensor<1x46x85x57xf32>, tensor<1x1x57x10xf32>)
      outs(%init2 : tensor<1x46x85x10xf32>) -> tensor<1x46x85x10xf32>
  return %conv : tensor<1x46x85x10xf32>
}

// RUN: %run_audited %s --check --expect 'host_cycles == 0'

// Two branches and the input are joined along the channels at odd offsets and
// convolved; the result is then joined along the height with another tensor.
func.func @main(%input: tensor<1x69x73x7xf32>,
                %filter: tensor<1x1x7x5xf32>,
                %filter2: tensor<3x3x7x11xf32>,
                %filter3: tensor<3x3x23x14xf32>,
                %header: tensor<1x3x73x14xf32>)
    -> tensor<1x72x73x14xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<1x69x73x5xf32>
  %init = linalg.fill ins(%zero : f32) outs(%empty : tensor<1x69x73x5xf32>) -> tensor<1x69x73x5xf32>
  %conv = linalg.conv_2d_nhwc_hwcf
      {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%input, %filter : tensor<1x69x73x7xf32>, tensor<1x1x7x5xf32>)
      outs(%init : tensor<1x69x73x5xf32>) -> tensor<1x69x73x5xf32>
  %padded = tensor.pad %input low[0, 1, 1, 0] high[0, 1, 1, 0] {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index):
    tensor.yield %zero : f32
  } : tensor<1x69x73x7xf32> to tensor<1x71x75x7xf32>
  %empty2 = tensor.empty() : tensor<1x69x73x11xf32>
  %init2 = linalg.fill ins(%zero : f32) outs(%empty2 : tensor<1x69x73x11xf32>) -> tensor<1x69x73x11xf32>
  %conv2 = linalg.conv_2d_nhwc_hwcf
      {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%padded, %filter2 : tensor<1x71x75x7xf32>, tensor<3x3x7x11xf32>)
      outs(%init2 : tensor<1x69x73x11xf32>) -> tensor<1x69x73x11xf32>
  %joined = tensor.concat dim(3) %conv, %input, %conv2
      : (tensor<1x69x73x5xf32>, tensor<1x69x73x7xf32>, tensor<1x69x73x11xf32>) -> tensor<1x69x73x23xf32>
  %padded2 = tensor.pad %joined low[0, 1, 1, 0] high[0, 1, 1, 0] {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index):
    tensor.yield %zero : f32
  } : tensor<1x69x73x23xf32> to tensor<1x71x75x23xf32>
  %empty3 = tensor.empty() : tensor<1x69x73x14xf32>
  %init3 = linalg.fill ins(%zero : f32) outs(%empty3 : tensor<1x69x73x14xf32>) -> tensor<1x69x73x14xf32>
  %conv3 = linalg.conv_2d_nhwc_hwcf
      {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%padded2, %filter3 : tensor<1x71x75x23xf32>, tensor<3x3x23x14xf32>)
      outs(%init3 : tensor<1x69x73x14xf32>) -> tensor<1x69x73x14xf32>
  %joined2 = tensor.concat dim(1) %header, %conv3
      : (tensor<1x3x73x14xf32>, tensor<1x69x73x14xf32>) -> tensor<1x72x73x14xf32>
  return %joined2 : tensor<1x72x73x14xf32>
}

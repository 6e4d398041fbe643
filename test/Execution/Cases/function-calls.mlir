// RUN: %run_audited %s --check --expect 'host_cycles == 0'

// A private layer is called twice with different filters, once through a second
// function. The first call's result is still needed after the second call.
func.func private @layer(%input: tensor<1x73x69x14xf32>, %filter: tensor<3x3x14x14xf32>)
    -> tensor<1x73x69x14xf32> {
  %zero = arith.constant 0.0 : f32
  %padded = tensor.pad %input low[0, 1, 1, 0] high[0, 1, 1, 0] {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index):
    tensor.yield %zero : f32
  } : tensor<1x73x69x14xf32> to tensor<1x75x71x14xf32>
  %empty = tensor.empty() : tensor<1x73x69x14xf32>
  %init = linalg.fill ins(%zero : f32) outs(%empty : tensor<1x73x69x14xf32>) -> tensor<1x73x69x14xf32>
  %conv = linalg.conv_2d_nhwc_hwcf
      {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%padded, %filter : tensor<1x75x71x14xf32>, tensor<3x3x14x14xf32>)
      outs(%init : tensor<1x73x69x14xf32>) -> tensor<1x73x69x14xf32>
  return %conv : tensor<1x73x69x14xf32>
}

func.func private @block(%input: tensor<1x73x69x14xf32>, %filter: tensor<3x3x14x14xf32>)
    -> tensor<1x73x69x14xf32> {
  %conv = func.call @layer(%input, %filter)
      : (tensor<1x73x69x14xf32>, tensor<3x3x14x14xf32>) -> tensor<1x73x69x14xf32>
  %empty = tensor.empty() : tensor<1x73x69x14xf32>
  %sum = linalg.add
      ins(%conv, %input : tensor<1x73x69x14xf32>, tensor<1x73x69x14xf32>)
      outs(%empty : tensor<1x73x69x14xf32>) -> tensor<1x73x69x14xf32>
  return %sum : tensor<1x73x69x14xf32>
}

func.func @main(%input: tensor<1x73x69x14xf32>,
                %filter: tensor<3x3x14x14xf32>,
                %filter2: tensor<3x3x14x14xf32>)
    -> (tensor<1x73x69x14xf32>, tensor<1x73x69x14xf32>) {
  %first = func.call @layer(%input, %filter)
      : (tensor<1x73x69x14xf32>, tensor<3x3x14x14xf32>) -> tensor<1x73x69x14xf32>
  %second = func.call @block(%first, %filter2)
      : (tensor<1x73x69x14xf32>, tensor<3x3x14x14xf32>) -> tensor<1x73x69x14xf32>
  return %second, %first : tensor<1x73x69x14xf32>, tensor<1x73x69x14xf32>
}

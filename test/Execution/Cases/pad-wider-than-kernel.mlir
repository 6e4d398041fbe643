// RUN: %run_audited %s --check --expect 'host_cycles == 0'

// The pad is far wider than the kernel, so whole tiles lie in the padding and read no
// input. Those outputs must equal the bias.
func.func @main(%input: tensor<1x21x30x16xf32>,
                %filter: tensor<3x3x16x16xf32>,
                %bias: tensor<16xf32>)
    -> tensor<1x130x93x16xf32> {
  %zero = arith.constant 0.0 : f32
  %padded = tensor.pad %input low[0, 70, 5, 0] high[0, 41, 60, 0] {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index):
    tensor.yield %zero : f32
  } : tensor<1x21x30x16xf32> to tensor<1x132x95x16xf32>
  %empty = tensor.empty() : tensor<1x130x93x16xf32>
  %spread = linalg.broadcast ins(%bias : tensor<16xf32>)
      outs(%empty : tensor<1x130x93x16xf32>) dimensions = [0, 1, 2]
  %conv = linalg.conv_2d_nhwc_hwcf
      {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%padded, %filter : tensor<1x132x95x16xf32>, tensor<3x3x16x16xf32>)
      outs(%spread : tensor<1x130x93x16xf32>) -> tensor<1x130x93x16xf32>
  return %conv : tensor<1x130x93x16xf32>
}

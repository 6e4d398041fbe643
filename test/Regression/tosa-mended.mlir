// RUN: npu-run %s --check --host-fallback=false --entry=half_to_half
// RUN: npu-run %s --check --host-fallback=false --entry=pointwise_depthwise
// RUN: npu-run %s --check --host-fallback=false --entry=transposed_16x8

// Valid TOSA that upstream's passes alone turn into invalid IR, or leave
// behind.

func.func @half_to_half(%x: tensor<9xf16>) -> tensor<9xbf16> {
  %y = tosa.cast %x : (tensor<9xf16>) -> tensor<9xbf16>
  return %y : tensor<9xbf16>
}

func.func @pointwise_depthwise(%x: tensor<1x4x4x5xi8>, %w: tensor<1x1x5x2xi8>, %bias: tensor<10xi32>) -> tensor<1x6x6x10xi32> {
  %zero = "tosa.const"() <{values = dense<-5> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.depthwise_conv2d %x, %w, %bias, %zero, %zero
      {acc_type = i32, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>}
      : (tensor<1x4x4x5xi8>, tensor<1x1x5x2xi8>, tensor<10xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x6x6x10xi32>
  return %y : tensor<1x6x6x10xi32>
}

func.func @transposed_16x8(%x: tensor<1x5x5x3xi16>, %w: tensor<4x3x3x3xi8>, %bias: tensor<4xi48>) -> tensor<1x11x11x4xi48> {
  %x_zero = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
  %w_zero = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.transpose_conv2d %x, %w, %bias, %x_zero, %w_zero
      {acc_type = i48, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>}
      : (tensor<1x5x5x3xi16>, tensor<4x3x3x3xi8>, tensor<4xi48>, tensor<1xi16>, tensor<1xi8>) -> tensor<1x11x11x4xi48>
  return %y : tensor<1x11x11x4xi48>
}

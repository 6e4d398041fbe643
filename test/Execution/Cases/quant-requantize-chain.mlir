// RUN: %run_audited %s --check --expect 'host_cycles == 0'

// Quantized convolution, per-channel bias, 64-bit rounding rescale and clamp to i8,
// then a quantized depthwise convolution padded with the new zero point.
func.func @main(%input: tensor<1x113x109x24xi8>,
                %filter: tensor<1x1x24x27xi8>,
                %bias: tensor<27xi32>,
                %filter2: tensor<3x3x27xi8>)
    -> tensor<1x57x55x27xi32> {
  %zero = arith.constant 0 : i32
  %input_zp = arith.constant 11 : i32
  %filter_zp = arith.constant -3 : i32
  %multiplier = arith.constant 1518500250 : i64
  %half = arith.constant 274877906944 : i64
  %shift = arith.constant 39 : i64
  %output_zp = arith.constant -20 : i64
  %lowest = arith.constant -128 : i64
  %highest = arith.constant 127 : i64
  %zp_i8 = arith.constant -20 : i8
  %input_zp2 = arith.constant -20 : i32
  %filter_zp2 = arith.constant 9 : i32
  %empty = tensor.empty() : tensor<1x113x109x27xi32>
  %init = linalg.fill ins(%zero : i32) outs(%empty : tensor<1x113x109x27xi32>) -> tensor<1x113x109x27xi32>
  %conv = linalg.conv_2d_nhwc_hwcf_q
      {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%input, %filter, %input_zp, %filter_zp : tensor<1x113x109x24xi8>, tensor<1x1x24x27xi8>, i32, i32)
      outs(%init : tensor<1x113x109x27xi32>) -> tensor<1x113x109x27xi32>
  %empty2 = tensor.empty() : tensor<1x113x109x27xi8>
  %requantized = linalg.generic {
      indexing_maps = [affine_map<(n, h, w, c) -> (n, h, w, c)>,
                       affine_map<(n, h, w, c) -> (c)>,
                       affine_map<(n, h, w, c) -> (n, h, w, c)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%conv, %bias : tensor<1x113x109x27xi32>, tensor<27xi32>)
      outs(%empty2 : tensor<1x113x109x27xi8>) {
  ^bb0(%a: i32, %b: i32, %out: i8):
    %biased = arith.addi %a, %b : i32
    %wide = arith.extsi %biased : i32 to i64
    %scaled = arith.muli %wide, %multiplier : i64
    %nudged = arith.addi %scaled, %half : i64
    %rounded = arith.shrsi %nudged, %shift : i64
    %moved = arith.addi %rounded, %output_zp : i64
    %floored = arith.maxsi %moved, %lowest : i64
    %clamped = arith.minsi %floored, %highest : i64
    %r = arith.trunci %clamped : i64 to i8
    linalg.yield %r : i8
  } -> tensor<1x113x109x27xi8>
  %padded = tensor.pad %requantized low[0, 1, 1, 0] high[0, 1, 1, 0] {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index):
    tensor.yield %zp_i8 : i8
  } : tensor<1x113x109x27xi8> to tensor<1x115x111x27xi8>
  %empty3 = tensor.empty() : tensor<1x57x55x27xi32>
  %init2 = linalg.fill ins(%zero : i32) outs(%empty3 : tensor<1x57x55x27xi32>) -> tensor<1x57x55x27xi32>
  %depthwise = linalg.depthwise_conv_2d_nhwc_hwc_q
      {strides = dense<2> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%padded, %filter2, %input_zp2, %filter_zp2 : tensor<1x115x111x27xi8>, tensor<3x3x27xi8>, i32, i32)
      outs(%init2 : tensor<1x57x55x27xi32>) -> tensor<1x57x55x27xi32>
  return %depthwise : tensor<1x57x55x27xi32>
}

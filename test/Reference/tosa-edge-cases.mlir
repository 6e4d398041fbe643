// RUN: npu-print-reference %s | FileCheck %s

// Upstream's folds or its lowering get each of these wrong. The expected values
// are from Arm's TOSA reference model, or from arithmetic.

// CHECK-LABEL: @argmax_ignore
// CHECK-NEXT: tensor<8xi32> [2, 2, 0, 0, 2, 1, 1, 2]
func.func @argmax_ignore() -> tensor<8xi32> {
  %a0 = arith.constant dense<[[0x7FC00000, 1.0, 3.0, 2.0], [1.0, 0x7FC00000, 5.0, 0x7FC00000], [0x7FC00000, 0x7FC00000, 0x7FC00000, 0x7FC00000], [0xFF800000, 0xFF800000, 0xFF800000, 0xFF800000], [0xFF800000, 0xFF800000, -3.4028235e+38, 0xFF800000], [0x7FC00000, 0xFF800000, 0xFF800000, 0x7FC00000], [2.0, 7.0, 7.0, 1.0], [1.0, 2.0, 3.0, 0x7FC00000]]> : tensor<8x4xf32>
  %v1 = "tosa.argmax"(%a0) <{axis = 1 : i32, nan_mode = #tosa.nan_mode<IGNORE>}> : (tensor<8x4xf32>) -> tensor<8xi32>
  return %v1 : tensor<8xi32>
}

// Casting a constant to i1 asks whether it is not zero.
// CHECK-LABEL: @cast_constant_f32_i1
// CHECK-NEXT: tensor<4xi1> [1, 1, 1, 1]
func.func @cast_constant_f32_i1() -> tensor<4xi1> {
  %x0 = arith.constant dense<[false, false, false, false]> : tensor<4xi1>
  %0 = "tosa.const"() <{values = dense<[2.500000000e-01, 2.500000000e-01, 2.500000000e-01, 2.500000000e-01]> : tensor<4xf32>}> : () -> tensor<4xf32>
  %1 = tosa.cast %0 : (tensor<4xf32>) -> tensor<4xi1>
  %2 = tosa.logical_or %1, %x0 : (tensor<4xi1>, tensor<4xi1>) -> tensor<4xi1>
  return %2 : tensor<4xi1>
}

// CHECK-LABEL: @clamp_infinite_ignore
// CHECK-NEXT: tensor<2xf32> [-inf, 1]
func.func @clamp_infinite_ignore() -> tensor<2xf32> {
  %x0 = arith.constant dense<[0x7FC00000, 1.0]> : tensor<2xf32>
  %0 = tosa.clamp %x0 {min_val = 0xFF800000 : f32, max_val = 0x7F800000 : f32, nan_mode = IGNORE} : (tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// CHECK-LABEL: @cond_if_rank1
// CHECK-NEXT: tensor<4xf32> [0, -2, -4, -6]
func.func @cond_if_rank1() -> tensor<4xf32> {
  %c = arith.constant dense<[false]> : tensor<1xi1>
  %a = arith.constant dense<[0.0, 1.0, 2.0, 3.0]> : tensor<4xf32>
  %b = arith.constant dense<[0.0, 3.0, 6.0, 9.0]> : tensor<4xf32>
  %r = tosa.cond_if %c (%p = %a, %q = %b) : tensor<1xi1> (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32> {
  ^bb0(%p: tensor<4xf32>, %q: tensor<4xf32>):
    %s = tosa.add %p, %q : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    tosa.yield %s : tensor<4xf32>
  } else {
  ^bb0(%p: tensor<4xf32>, %q: tensor<4xf32>):
    %s = tosa.sub %p, %q : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    tosa.yield %s : tensor<4xf32>
  }
  return %r : tensor<4xf32>
}

// A mask that is all true, cast to floats, keeps its operand.
// CHECK-LABEL: @mask_of_ones
// CHECK-NEXT: tensor<2x4xf32> [0.345584, 0.821618, 0.330437, -1.30316, 0.905356, 0.446375, -0.536953, 0.581118]
func.func @mask_of_ones() -> tensor<2x4xf32> {
  %x0 = arith.constant dense<[[0.34558418, 0.82161814, 0.33043706, -1.3031572], [0.9053559, 0.44637457, -0.5369532, 0.5811181]]> : tensor<2x4xf32>
  %0 = "tosa.const"() <{values = dense<[[true, true, true, true], [true, true, true, true]]> : tensor<2x4xi1>}> : () -> tensor<2x4xi1>
  %1 = tosa.cast %0 : (tensor<2x4xi1>) -> tensor<2x4xf32>
  %2 = "tosa.const"() <{values = dense<[0]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = tosa.mul %x0, %1, %2 : (tensor<2x4xf32>, tensor<2x4xf32>, tensor<1xi8>) -> tensor<2x4xf32>
  return %3 : tensor<2x4xf32>
}

// CHECK-LABEL: @maxpool_ignore
// CHECK-NEXT: tensor<1x8x1x1xf32> [3, nan, -inf, inf, -1, -1, -inf, 5]
func.func @maxpool_ignore() -> tensor<1x8x1x1xf32> {
  %a0 = arith.constant dense<[[[[1.0], [0x7FC00000], [3.0], [-2.0]], [[0x7FC00000], [0x7FC00000], [0x7FC00000], [0x7FC00000]], [[0xFF800000], [0xFF800000], [0xFF800000], [0xFF800000]], [[0x7F800000], [0x7F800000], [0x7F800000], [0x7F800000]], [[0x7FC00000], [-1.0], [-5.0], [0x7FC00000]], [[-3.0], [-1.0], [-1.0], [-7.0]], [[0xFF800000], [0x7FC00000], [0xFF800000], [0xFF800000]], [[2.0], [5.0], [0x7FC00000], [0x7FC00000]]]]> : tensor<1x8x4x1xf32>
  %r = "tosa.max_pool2d"(%a0) <{kernel = array<i64: 1, 4>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, nan_mode = #tosa.nan_mode<IGNORE>}> : (tensor<1x8x4x1xf32>) -> tensor<1x8x1x1xf32>
  return %r : tensor<1x8x1x1xf32>
}

// CHECK-LABEL: @maxpool_pad_ignore
// CHECK-NEXT: tensor<1x8x4x1xf32> [1, 3, 3, 3, nan, nan, nan, nan, -inf, -inf, -inf, -inf, inf, inf, inf, inf, -1, -1, -1, -5, -1, -1, -1, -1, -inf, -inf, -inf, -inf, 5, 5, 5, nan]
func.func @maxpool_pad_ignore() -> tensor<1x8x4x1xf32> {
  %a0 = arith.constant dense<[[[[1.0], [0x7FC00000], [3.0], [-2.0]], [[0x7FC00000], [0x7FC00000], [0x7FC00000], [0x7FC00000]], [[0xFF800000], [0xFF800000], [0xFF800000], [0xFF800000]], [[0x7F800000], [0x7F800000], [0x7F800000], [0x7F800000]], [[0x7FC00000], [-1.0], [-5.0], [0x7FC00000]], [[-3.0], [-1.0], [-1.0], [-7.0]], [[0xFF800000], [0x7FC00000], [0xFF800000], [0xFF800000]], [[2.0], [5.0], [0x7FC00000], [0x7FC00000]]]]> : tensor<1x8x4x1xf32>
  %r = "tosa.max_pool2d"(%a0) <{kernel = array<i64: 1, 3>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 1, 1>, nan_mode = #tosa.nan_mode<IGNORE>}> : (tensor<1x8x4x1xf32>) -> tensor<1x8x4x1xf32>
  return %r : tensor<1x8x4x1xf32>
}

// CHECK-LABEL: @mul_constants_i8
// CHECK-NEXT: tensor<4xi32> [-10000, -9999, -9998, -9997]
func.func @mul_constants_i8() -> tensor<4xi32> {
  %x0 = arith.constant dense<[0, 1, 2, 3]> : tensor<4xi32>
  %0 = "tosa.const"() <{values = dense<[100, 100, 100, 100]> : tensor<4xi8>}> : () -> tensor<4xi8>
  %1 = "tosa.const"() <{values = dense<[-100, -100, -100, -100]> : tensor<4xi8>}> : () -> tensor<4xi8>
  %2 = "tosa.const"() <{values = dense<[0]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = tosa.mul %0, %1, %2 : (tensor<4xi8>, tensor<4xi8>, tensor<1xi8>) -> tensor<4xi32>
  %4 = tosa.add %x0, %3 : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return %4 : tensor<4xi32>
}

// CHECK-LABEL: @mul_zero_const
// CHECK-NEXT: tensor<8x4xf32> [0, nan, 0, -0, nan, nan, nan, nan, nan, nan, nan, nan, nan, nan, nan, nan, nan, -0, -0, nan, -0, -0, -0, -0, nan, nan, nan, nan, 0, 0, nan, nan]
func.func @mul_zero_const() -> tensor<8x4xf32> {
  %a0 = arith.constant dense<[[1.0, 0x7FC00000, 3.0, -2.0], [0x7FC00000, 0x7FC00000, 0x7FC00000, 0x7FC00000], [0xFF800000, 0xFF800000, 0xFF800000, 0xFF800000], [0x7F800000, 0x7F800000, 0x7F800000, 0x7F800000], [0x7FC00000, -1.0, -5.0, 0x7FC00000], [-3.0, -1.0, -1.0, -7.0], [0xFF800000, 0x7FC00000, 0xFF800000, 0xFF800000], [2.0, 5.0, 0x7FC00000, 0x7FC00000]]> : tensor<8x4xf32>
  %c1 = "tosa.const"() <{values = dense<[[0.0]]> : tensor<1x1xf32>}> : () -> tensor<1x1xf32>
  %c2 = "tosa.const"() <{values = dense<[0]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %r = "tosa.mul"(%a0, %c1, %c2)  : (tensor<8x4xf32>, tensor<1x1xf32>, tensor<1xi8>) -> tensor<8x4xf32>
  return %r : tensor<8x4xf32>
}

// Negation saturates, so -128 comes back as -127.
// CHECK-LABEL: @negate_twice_i8
// CHECK-NEXT: tensor<8xi8> [-127, -127, -50, -1, 0, 1, 50, 127]
func.func @negate_twice_i8() -> tensor<8xi8> {
  %x0 = arith.constant dense<[-128, -127, -50, -1, 0, 1, 50, 127]> : tensor<8xi8>
  %0 = "tosa.const"() <{values = dense<[0]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %1 = "tosa.const"() <{values = dense<[0]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %2 = tosa.negate %x0, %0, %1 : (tensor<8xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<8xi8>
  %3 = "tosa.const"() <{values = dense<[0]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %4 = "tosa.const"() <{values = dense<[0]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %5 = tosa.negate %2, %3, %4 : (tensor<8xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<8xi8>
  return %5 : tensor<8xi8>
}

// Rows [1, 2], padded to [0, 1, 2], through a transposed convolution with the weights [1, 10] and stride 2.
// The right result is [0, 0, 1, 10, 2, 20].
// CHECK-LABEL: @pad_then_transposed_conv
// CHECK-NEXT: tensor<1x6x1x1xf32> [0, 0, 1, 10, 2, 20]
func.func @pad_then_transposed_conv() -> tensor<1x6x1x1xf32> {
  %x = arith.constant dense<[[[[1.0]], [[2.0]]]]> : tensor<1x2x1x1xf32>
  %zero = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %w = "tosa.const"() {values = dense<[[[[1.0]], [[10.0]]]]> : tensor<1x2x1x1xf32>} : () -> tensor<1x2x1x1xf32>
  %amounts = tosa.const_shape {values = dense<[0, 0, 1, 0, 0, 0, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %p = tosa.pad %x, %amounts, %zero : (tensor<1x2x1x1xf32>, !tosa.shape<8>, tensor<1xf32>) -> tensor<1x3x1x1xf32>
  %y = tosa.transpose_conv2d %p, %w, %zero, %zero, %zero {acc_type = f32, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 1>} : (tensor<1x3x1x1xf32>, tensor<1x2x1x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x6x1x1xf32>
  return %y : tensor<1x6x1x1xf32>
}

// CHECK-LABEL: @reduce_max_ignore
// CHECK-NEXT: tensor<8x1xf32> [3, nan, -inf, inf, -1, -1, -inf, 5]
func.func @reduce_max_ignore() -> tensor<8x1xf32> {
  %a0 = arith.constant dense<[[1.0, 0x7FC00000, 3.0, -2.0], [0x7FC00000, 0x7FC00000, 0x7FC00000, 0x7FC00000], [0xFF800000, 0xFF800000, 0xFF800000, 0xFF800000], [0x7F800000, 0x7F800000, 0x7F800000, 0x7F800000], [0x7FC00000, -1.0, -5.0, 0x7FC00000], [-3.0, -1.0, -1.0, -7.0], [0xFF800000, 0x7FC00000, 0xFF800000, 0xFF800000], [2.0, 5.0, 0x7FC00000, 0x7FC00000]]> : tensor<8x4xf32>
  %r = "tosa.reduce_max"(%a0) <{axis = 1 : i32, nan_mode = #tosa.nan_mode<IGNORE>}> : (tensor<8x4xf32>) -> tensor<8x1xf32>
  return %r : tensor<8x1xf32>
}

// CHECK-LABEL: @reduce_max_propagate
// CHECK-NEXT: tensor<8x1xf32> [nan, nan, -inf, inf, nan, -1, nan, nan]
func.func @reduce_max_propagate() -> tensor<8x1xf32> {
  %a0 = arith.constant dense<[[1.0, 0x7FC00000, 3.0, -2.0], [0x7FC00000, 0x7FC00000, 0x7FC00000, 0x7FC00000], [0xFF800000, 0xFF800000, 0xFF800000, 0xFF800000], [0x7F800000, 0x7F800000, 0x7F800000, 0x7F800000], [0x7FC00000, -1.0, -5.0, 0x7FC00000], [-3.0, -1.0, -1.0, -7.0], [0xFF800000, 0x7FC00000, 0xFF800000, 0xFF800000], [2.0, 5.0, 0x7FC00000, 0x7FC00000]]> : tensor<8x4xf32>
  %r = "tosa.reduce_max"(%a0) <{axis = 1 : i32, nan_mode = #tosa.nan_mode<PROPAGATE>}> : (tensor<8x4xf32>) -> tensor<8x1xf32>
  return %r : tensor<8x1xf32>
}

// CHECK-LABEL: @reduce_min_propagate
// CHECK-NEXT: tensor<8x1xf32> [nan, nan, -inf, inf, nan, -7, nan, nan]
func.func @reduce_min_propagate() -> tensor<8x1xf32> {
  %a0 = arith.constant dense<[[1.0, 0x7FC00000, 3.0, -2.0], [0x7FC00000, 0x7FC00000, 0x7FC00000, 0x7FC00000], [0xFF800000, 0xFF800000, 0xFF800000, 0xFF800000], [0x7F800000, 0x7F800000, 0x7F800000, 0x7F800000], [0x7FC00000, -1.0, -5.0, 0x7FC00000], [-3.0, -1.0, -1.0, -7.0], [0xFF800000, 0x7FC00000, 0xFF800000, 0xFF800000], [2.0, 5.0, 0x7FC00000, 0x7FC00000]]> : tensor<8x4xf32>
  %r = "tosa.reduce_min"(%a0) <{axis = 1 : i32, nan_mode = #tosa.nan_mode<PROPAGATE>}> : (tensor<8x4xf32>) -> tensor<8x1xf32>
  return %r : tensor<8x1xf32>
}

// CHECK-LABEL: @resize_bilinear_halfpixel2x_i8
// CHECK-NEXT: tensor<1x8x10x2xi32> [-1440, -1392, -1332, -700, -1116, 684, -692, 780, -60, -412, 152, -344, -56, 984, 148, 736, 764, -1088, 1072, -2000, -1148, -704, -981, -170, -647, 898, -315, 896, 15, -176, 4, -129, -348, 1037, -112, 741, 712, -1017, 1124, -1896, -564, 672, -279, 890, 291, 1326, 439, 1128, 165, 296, -292, 301, -932, 1143, -632, 751, 608, -875, 1228, -1688, -560, 1004, -328, 1164, 136, 1484, 343, 1349, 293, 759, -116, 760, -884, 1352, -708, 811, 412, -863, 972, -1700, -1136, 292, -1128, 652, -1112, 1372, -603, 1559, 399, 1213, 532, 1248, -204, 1664, -340, 921, 124, -981, 356, -1932, -1512, 136, -1528, 421, -1560, 991, -915, 1299, 407, 1345, 817, 1282, 315, 1110, -20, 434, -188, -746, -272, -1336, -1688, 536, -1528, 471, -1208, 341, -593, 569, 317, 1155, 739, 862, 673, -310, 252, -650, -524, -158, -912, 88, -1776, 736, -1528, 496, -1032, 16, -432, 204, 272, 1060, 700, 652, 852, -1020, 388, -1192, -692, 136, -1232, 800]
func.func @resize_bilinear_halfpixel2x_i8() -> tensor<1x8x10x2xi32> {
  %a0 = arith.constant dense<[[[[-90, -87], [-63, 86], [16, -63], [-10, 103], [67, -125]], [[-17, 85], [69, 100], [-3, 11], [-101, 96], [80, -99]], [[-89, -4], [-115, 111], [76, 83], [-14, 124], [3, -128]], [[-111, 46], [-49, -14], [39, 93], [58, -116], [-77, 50]]]]> : tensor<1x4x5x2xi8>
  %c1 = "tosa.const_shape"() <{values = dense<[4, 2, 4, 2]> : tensor<4xindex>}> : () -> !tosa.shape<4>
  %c2 = "tosa.const_shape"() <{values = dense<[-1, -1]> : tensor<2xindex>}> : () -> !tosa.shape<2>
  %c3 = "tosa.const_shape"() <{values = dense<[1, 1]> : tensor<2xindex>}> : () -> !tosa.shape<2>
  %r = "tosa.resize"(%a0, %c1, %c2, %c3) <{mode = #tosa.resize_mode<BILINEAR>}> : (tensor<1x4x5x2xi8>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x8x10x2xi32>
  return %r : tensor<1x8x10x2xi32>
}

// CHECK-LABEL: @resize_bilinear_row1_i8
// CHECK-NEXT: tensor<1x2x10x2xi32> [1696, 1680, 1384, 936, 760, -552, 492, -1308, 580, -1332, 904, -1000, 1464, -312, 1712, 76, 1648, 164, 1616, 208, 1696, 1680, 1384, 936, 760, -552, 492, -1308, 580, -1332, 904, -1000, 1464, -312, 1712, 76, 1648, 164, 1616, 208]
func.func @resize_bilinear_row1_i8() -> tensor<1x2x10x2xi32> {
  %a0 = arith.constant dense<[[[[106, 105], [28, -81], [39, -84], [109, 2], [101, 13]]]]> : tensor<1x1x5x2xi8>
  %c1 = "tosa.const_shape"() <{values = dense<[4, 2, 4, 2]> : tensor<4xindex>}> : () -> !tosa.shape<4>
  %c2 = "tosa.const_shape"() <{values = dense<[-1, -1]> : tensor<2xindex>}> : () -> !tosa.shape<2>
  %c3 = "tosa.const_shape"() <{values = dense<[1, 1]> : tensor<2xindex>}> : () -> !tosa.shape<2>
  %r = "tosa.resize"(%a0, %c1, %c2, %c3) <{mode = #tosa.resize_mode<BILINEAR>}> : (tensor<1x1x5x2xi8>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x2x10x2xi32>
  return %r : tensor<1x2x10x2xi32>
}

// CHECK-LABEL: @resize_one_bili_i16
// CHECK-NEXT: tensor<1x3x2x2xi48> [80208, -187626, 80208, -187626, 80208, -187626, 80208, -187626, 80208, -187626, 80208, -187626]
func.func @resize_one_bili_i16() -> tensor<1x3x2x2xi48> {
  %a0 = arith.constant dense<[[[[13368, -31271]]]]> : tensor<1x1x1x2xi16>
  %v1 = "tosa.const_shape"() <{values = dense<[3, 1, 2, 1]> : tensor<4xindex>}> : () -> !tosa.shape<4>
  %v2 = "tosa.const_shape"() <{values = dense<[0, 0]> : tensor<2xindex>}> : () -> !tosa.shape<2>
  %v3 = "tosa.const_shape"() <{values = dense<[2, 1]> : tensor<2xindex>}> : () -> !tosa.shape<2>
  %v4 = "tosa.resize"(%a0, %v1, %v2, %v3) <{mode = #tosa.resize_mode<BILINEAR>}> : (tensor<1x1x1x2xi16>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x3x2x2xi48>
  return %v4 : tensor<1x3x2x2xi48>
}

// A size of -1 takes the rest of the dimension.
// CHECK-LABEL: @slice_to_the_end_of_concat
// CHECK-NEXT: tensor<2x5xf32> [0.231511, 0.700152, -0.59241, -0.125979, -0.0724985, 1.97247, 0.209167, 0.108737, -0.0300278, 0.173966]
func.func @slice_to_the_end_of_concat() -> tensor<2x5xf32> {
  %x0 = arith.constant dense<[[-0.6293549, 0.23151107, 0.70015174], [0.66365755, 1.9724739, 0.20916747]]> : tensor<2x3xf32>
  %x1 = arith.constant dense<[[-0.5924101, -0.12597919, -0.072498545], [0.10873739, -0.030027812, 0.17396595]]> : tensor<2x3xf32>
  %0 = tosa.concat %x0, %x1 {axis = 1 : i32} : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x6xf32>
  %1 = tosa.const_shape {values = dense<[0, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %2 = tosa.const_shape {values = dense<[2, -1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %3 = tosa.slice %0, %1, %2 : (tensor<2x6xf32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<2x5xf32>
  return %3 : tensor<2x5xf32>
}

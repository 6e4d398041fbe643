// RUN: %check_values %s

// TOSA means what its specification says, also where upstream's folders or
// lowerings say otherwise.

// GIVEN f32(3, 4), i1(0)
// GIVES f32(3, 4), i1(1)
func.func @casts_of_constants(%x: tensor<2xf32>, %flag: tensor<1xi1>) -> (tensor<2xf32>, tensor<1xi1>) {
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %true = "tosa.const"() <{values = dense<true> : tensor<2xi1>}> : () -> tensor<2xi1>
  %mask = tosa.cast %true : (tensor<2xi1>) -> tensor<2xf32>
  %y = tosa.mul %x, %mask, %shift : (tensor<2xf32>, tensor<2xf32>, tensor<1xi8>) -> tensor<2xf32>
  %quarter = "tosa.const"() <{values = dense<0.25> : tensor<1xf32>}> : () -> tensor<1xf32>
  %not_zero = tosa.cast %quarter : (tensor<1xf32>) -> tensor<1xi1>
  %z = tosa.logical_or %not_zero, %flag : (tensor<1xi1>, tensor<1xi1>) -> tensor<1xi1>
  return %y, %z : tensor<2xf32>, tensor<1xi1>
}

// GIVEN f32(nan, inf, 2)
// GIVES f32(nan, nan, 0), i32(-6)
func.func @products_with_constants(%x: tensor<3xf32>) -> (tensor<3xf32>, tensor<1xi32>) {
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<3xf32>}> : () -> tensor<3xf32>
  %y = tosa.mul %x, %zero, %shift : (tensor<3xf32>, tensor<3xf32>, tensor<1xi8>) -> tensor<3xf32>
  %a = "tosa.const"() <{values = dense<2> : tensor<1xi8>}> : () -> tensor<1xi8>
  %b = "tosa.const"() <{values = dense<-3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %z = tosa.mul %a, %b, %shift : (tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1xi32>
  return %y, %z : tensor<3xf32>, tensor<1xi32>
}

// GIVEN i8(-128, 5)
// GIVES i8(-127, 5)
func.func @negation_saturates(%x: tensor<2xi8>) -> tensor<2xi8> {
  %zero = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %once = tosa.negate %x, %zero, %zero : (tensor<2xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2xi8>
  %y = tosa.negate %once, %zero, %zero : (tensor<2xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2xi8>
  return %y : tensor<2xi8>
}

// GIVEN f32(nan, 1)
// GIVES f32(-inf, 1)
func.func @clamp_ignores_nan(%x: tensor<2xf32>) -> tensor<2xf32> {
  %y = tosa.clamp %x {min_val = 0xFF800000 : f32, max_val = 0x7F800000 : f32, nan_mode = IGNORE} : (tensor<2xf32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// GIVEN f32([-inf, -inf], [inf, inf], [nan, -inf], [1, nan], [nan, nan])
// GIVES f32(-inf, inf, nan, nan, nan), f32(-inf, inf, -inf, 1, nan),
//   f32(-inf, inf, nan, nan, nan), f32(-inf, inf, -inf, 1, nan),
//   i32(0, 0, 0, 1, 0), i32(0, 0, 1, 0, 0)
func.func @extremes(%x: tensor<5x2xf32>)
    -> (tensor<5x1xf32>, tensor<5x1xf32>, tensor<5x1xf32>, tensor<5x1xf32>, tensor<5xi32>, tensor<5xi32>) {
  %0 = tosa.reduce_max %x {axis = 1 : i32} : (tensor<5x2xf32>) -> tensor<5x1xf32>
  %1 = tosa.reduce_max %x {axis = 1 : i32, nan_mode = IGNORE} : (tensor<5x2xf32>) -> tensor<5x1xf32>
  %2 = tosa.reduce_min %x {axis = 1 : i32} : (tensor<5x2xf32>) -> tensor<5x1xf32>
  %3 = tosa.reduce_min %x {axis = 1 : i32, nan_mode = IGNORE} : (tensor<5x2xf32>) -> tensor<5x1xf32>
  %4 = tosa.argmax %x {axis = 1 : i32} : (tensor<5x2xf32>) -> tensor<5xi32>
  %5 = tosa.argmax %x {axis = 1 : i32, nan_mode = IGNORE} : (tensor<5x2xf32>) -> tensor<5xi32>
  return %0, %1, %2, %3, %4, %5 : tensor<5x1xf32>, tensor<5x1xf32>, tensor<5x1xf32>, tensor<5x1xf32>, tensor<5xi32>, tensor<5xi32>
}

// GIVEN f32(nan, nan, -inf, -inf, 2)
// GIVES f32(nan, nan, nan, -inf, 2), f32(nan, nan, -inf, -inf, 2)
func.func @max_pools(%x: tensor<1x1x5x1xf32>) -> (tensor<1x1x5x1xf32>, tensor<1x1x5x1xf32>) {
  %y = tosa.max_pool2d %x {kernel = array<i64: 1, 2>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 1, 0>} : (tensor<1x1x5x1xf32>) -> tensor<1x1x5x1xf32>
  %z = tosa.max_pool2d %x {kernel = array<i64: 1, 2>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 1, 0>, nan_mode = IGNORE} : (tensor<1x1x5x1xf32>) -> tensor<1x1x5x1xf32>
  return %y, %z : tensor<1x1x5x1xf32>, tensor<1x1x5x1xf32>
}

// A position before the first column repeats that column.
// GIVEN i8(0, 100)
// GIVES i32([0, 400, 1200, 1600], [0, 400, 1200, 1600])
func.func @resize_of_one_row(%x: tensor<1x1x2x1xi8>) -> tensor<1x2x4x1xi32> {
  %scale = tosa.const_shape {values = dense<[4, 2, 4, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %offset = tosa.const_shape {values = dense<-1> : tensor<2xindex>} : () -> !tosa.shape<2>
  %border = tosa.const_shape {values = dense<1> : tensor<2xindex>} : () -> !tosa.shape<2>
  %y = tosa.resize %x, %scale, %offset, %border {mode = BILINEAR} : (tensor<1x1x2x1xi8>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x2x4x1xi32>
  return %y : tensor<1x2x4x1xi32>
}

// GIVEN i16(-30000)
// GIVES i64(*[-180000] * 6)
func.func @resize_of_one_pixel(%x: tensor<1x1x1x1xi16>) -> tensor<1x3x2x1xi48> {
  %scale = tosa.const_shape {values = dense<[3, 1, 2, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %offset = tosa.const_shape {values = dense<0> : tensor<2xindex>} : () -> !tosa.shape<2>
  %border = tosa.const_shape {values = dense<[2, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %y = tosa.resize %x, %scale, %offset, %border {mode = BILINEAR} : (tensor<1x1x1x1xi16>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x3x2x1xi48>
  return %y : tensor<1x3x2x1xi48>
}

// 511 / 1023 is less than a half, although no bf16 lies between them.
// GIVEN f32(10, 20)
// GIVES f32(10, 20)
func.func @nearest_of_bf16(%x: tensor<1x1x2x1xf32>) -> tensor<1x1x2x1xf32> {
  %scale = tosa.const_shape {values = dense<[1, 1, 1023, 512]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %offset = tosa.const_shape {values = dense<[0, 511]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %border = tosa.const_shape {values = dense<0> : tensor<2xindex>} : () -> !tosa.shape<2>
  %narrow = tosa.cast %x : (tensor<1x1x2x1xf32>) -> tensor<1x1x2x1xbf16>
  %resized = tosa.resize %narrow, %scale, %offset, %border {mode = NEAREST_NEIGHBOR} : (tensor<1x1x2x1xbf16>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x1x2x1xbf16>
  %y = tosa.cast %resized : (tensor<1x1x2x1xbf16>) -> tensor<1x1x2x1xf32>
  return %y : tensor<1x1x2x1xf32>
}

// A size of -1 takes the rest of the dimension.
// GIVEN f32(1, 2), f32(3, 4)
// GIVES f32(2, 3, 4)
func.func @slice_to_the_end(%x: tensor<2xf32>, %more: tensor<2xf32>) -> tensor<3xf32> {
  %all = tosa.concat %x, %more {axis = 0 : i32} : (tensor<2xf32>, tensor<2xf32>) -> tensor<4xf32>
  %start = tosa.const_shape {values = dense<1> : tensor<1xindex>} : () -> !tosa.shape<1>
  %size = tosa.const_shape {values = dense<-1> : tensor<1xindex>} : () -> !tosa.shape<1>
  %y = tosa.slice %all, %start, %size : (tensor<4xf32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<3xf32>
  return %y : tensor<3xf32>
}

// GIVEN f32(1, 2)
// GIVES f32(0, 0, 1, 10, 2, 20)
func.func @pad_then_transposed_convolution(%x: tensor<1x2x1x1xf32>) -> tensor<1x6x1x1xf32> {
  %zero = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %w = "tosa.const"() {values = dense<[[[[1.0]], [[10.0]]]]> : tensor<1x2x1x1xf32>} : () -> tensor<1x2x1x1xf32>
  %amounts = tosa.const_shape {values = dense<[0, 0, 1, 0, 0, 0, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %padded = tosa.pad %x, %amounts, %zero : (tensor<1x2x1x1xf32>, !tosa.shape<8>, tensor<1xf32>) -> tensor<1x3x1x1xf32>
  %y = tosa.transpose_conv2d %padded, %w, %zero, %zero, %zero {acc_type = f32, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 1>} : (tensor<1x3x1x1xf32>, tensor<1x2x1x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x6x1x1xf32>
  return %y : tensor<1x6x1x1xf32>
}

// GIVEN i1(0), i32(3)
// GIVES i32(-3), i32(24)
func.func @conditions_of_rank_one(%flag: tensor<1xi1>, %x: tensor<1xi32>) -> (tensor<1xi32>, tensor<1xi32>) {
  %y = "tosa.cond_if"(%flag, %x) ({
  ^bb0(%v: tensor<1xi32>):
    tosa.yield %v : tensor<1xi32>
  }, {
  ^bb0(%v: tensor<1xi32>):
    %zero = "tosa.const"() {values = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
    %negated = tosa.sub %zero, %v : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
    tosa.yield %negated : tensor<1xi32>
  }) : (tensor<1xi1>, tensor<1xi32>) -> tensor<1xi32>
  %z = "tosa.while_loop"(%x) ({
  ^bb0(%v: tensor<1xi32>):
    %limit = "tosa.const"() {values = dense<20> : tensor<1xi32>} : () -> tensor<1xi32>
    %more = tosa.greater %limit, %v : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi1>
    tosa.yield %more : tensor<1xi1>
  }, {
  ^bb0(%v: tensor<1xi32>):
    %twice = tosa.add %v, %v : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
    tosa.yield %twice : tensor<1xi32>
  }) : (tensor<1xi32>) -> tensor<1xi32>
  return %y, %z : tensor<1xi32>, tensor<1xi32>
}

// GIVEN i32([100, -7], [3, 1]), i8([10, -128], [0, 127]), i8(2)
// GIVES i32(2500, 12, 2, 0), i8(-7, 127, 3, -124)
func.func @parameters_at_run_time(%x: tensor<2x2xi32>, %bytes: tensor<2x2xi8>, %two: tensor<1xi8>) -> (tensor<2x2xi32>, tensor<2x2xi8>) {
  %y = tosa.mul %x, %x, %two : (tensor<2x2xi32>, tensor<2x2xi32>, tensor<1xi8>) -> tensor<2x2xi32>
  %one = "tosa.const"() <{values = dense<1> : tensor<1xi8>}> : () -> tensor<1xi8>
  %z = tosa.negate %bytes, %one, %two : (tensor<2x2xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2x2xi8>
  return %y, %z : tensor<2x2xi32>, tensor<2x2xi8>
}

// The zero point of unsigned numbers is unsigned: -56 stands for 200.
// GIVEN i8(0, -1, -46), i8(-56)
// GIVES i8(-100, 28, 5), i8(-56, -57, -79)
func.func @unsigned_zero_point(%x: tensor<3xi8>, %zero_point: tensor<1xi8>) -> (tensor<3xi8>, tensor<3xi8>) {
  %half = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %shift = "tosa.const"() <{values = dense<31> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zero = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %one = "tosa.const"() <{values = dense<1> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.rescale %x, %half, %shift, %zero_point, %zero {scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = false, input_unsigned = true, output_unsigned = false} : (tensor<3xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<3xi8>
  %z = tosa.rescale %x, %half, %shift, %one, %zero_point {scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = true} : (tensor<3xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<3xi8>
  return %y, %z : tensor<3xi8>, tensor<3xi8>
}

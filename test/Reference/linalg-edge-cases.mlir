// RUN: npu-print-reference %s | FileCheck %s

// Upstream's folds or its lowering get each of these wrong. The expected values
// are from arithmetic.

// CHECK-LABEL: @copy_of_fill_casts
// CHECK-NEXT: tensor<2xi32> [255, 255]
func.func @copy_of_fill_casts() -> tensor<2xi32> {
  %a = arith.constant dense<[10.0, 20.0]> : tensor<2xf32>
  %c = arith.constant -1 : i8
  %e = tensor.empty() : tensor<2xi8>
  %f = linalg.fill ins(%c : i8) outs(%e : tensor<2xi8>) -> tensor<2xi8>
  %g = tensor.empty() : tensor<2xi32>
  %r = linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%f : tensor<2xi8>) outs(%g : tensor<2xi32>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}

// CHECK-LABEL: @f64_to_f16
// CHECK-NEXT: tensor<8xf16> [0, 1.5, -2.25, 0.0010004, 65504, 3.14062, -1.01328e-06, 7]
func.func @f64_to_f16() -> tensor<8xf16> {
  %a = arith.constant dense<[0.0, 1.5, -2.25, 0.001, 65504.0, 3.14159, -1.0e-06, 7.0]> : tensor<8xf64>
  %r = arith.truncf %a : tensor<8xf64> to tensor<8xf16>
  return %r : tensor<8xf16>
}

// The cast to i8 keeps only eight bits.
// CHECK-LABEL: @index_cast_chain
// CHECK-NEXT: tensor<3xi64> [44, -44, 5]
func.func @index_cast_chain() -> tensor<3xi64> {
  %x0 = arith.constant dense<[300, -300, 8589934597]> : tensor<3xi64>
  %e = tensor.empty() : tensor<3xi64>
  %y0 = linalg.map ins(%x0 : tensor<3xi64>) outs(%e : tensor<3xi64>) (%v: i64, %o: i64) {
    %i = arith.index_cast %v : i64 to index
    %n = arith.index_cast %i : index to i8
    %j = arith.index_cast %n : i8 to index
    %w = arith.index_cast %j : index to i64
    linalg.yield %w : i64
  }
  return %y0 : tensor<3xi64>
}

// CHECK-LABEL: @index_cmp_of_difference
// CHECK-NEXT: tensor<3xi1> [1, 0, 1]
func.func @index_cmp_of_difference() -> tensor<3xi1> {
  %a = arith.constant dense<[1, 5, 9]> : tensor<3xi64>
  %e = tensor.empty() : tensor<3xi1>
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]} ins(%a : tensor<3xi64>) outs(%e : tensor<3xi1>) {
  ^bb0(%x: i64, %o: i1):
    %i = arith.index_cast %x : i64 to index
    %k = arith.constant 5 : index
    %z = arith.constant 0 : index
    %d = index.sub %i, %k
    %v = index.cmp ugt(%d, %z)
    linalg.yield %v : i1
  } -> tensor<3xi1>
  return %r : tensor<3xi1>
}

// CHECK-LABEL: @insert_adds_middle_dimension
// CHECK-NEXT: tensor<2x3x2x8xf32> [0.511536, -0.420857, -0.228535, 0.879161, 0.914467, -1.24875, 0.0541023, -0.982188, 0.891167, -0.81823, -0.50144, -1.07179, -0.0200635, -0.313899, 0.272791, -1.10737, 0.425149, 0.282416, -1.1593, 1.22465, -0.810815, 0.253447, -0.345216, -0.110011, -0.46675, 0.75952, 0.254388, -0.297527, 0.752244, 0.895883, -1.48182, -0.445828, 0.775324, -1.63085, 0.883789, -0.640243, 0.445574, 0.876242, -0.0948283, 1.05574, 0.193633, -1.19516, 0.679765, -0.0010488, 0.468404, 0.256486, -0.258848, -2.25085, -0.138655, -1.42535, -0.651281, -0.125592, 1.21884, -0.875721, 1.75338, -0.688565, 0.0330001, 0.332814, 0.862445, 0.669153, 0.38293, -1.51432, -0.111292, 0.144257, -0.191411, 0.0339282, -0.71458, -1.03387, 1.52394, -2.46623, 2.5479, -1.2507, 0.852142, 0.0137496, 0.469568, 0.665889, -1.52469, 0.616879, -1.00092, 0.588969, -0.840722, -0.348117, -0.405302, -0.176533, -0.319826, 0.00651499, -1.09289, -0.0531842, -0.506025, 0.532002, 0.277883, -0.844671, -0.9504, -1.12387, 1.45696, -0.053902]
func.func @insert_adds_middle_dimension() -> tensor<2x3x2x8xf32> {
  %x0 = arith.constant dense<[[[[0.5937481, 0.32084832, 0.73165226, 0.87916064, 0.9144672, -1.2487489, 0.05410228, -0.9821881], [0.8911669, -0.8182302, -0.50144005, -1.0717874, -0.020063454, -0.31389946, 0.27279133, -1.107373]], [[0.19958453, 0.23550561, -1.6487874, 1.2246469, -0.81081456, 0.25344652, -0.3452157, -0.110010765], [-0.4667496, 0.7595195, 0.25438812, -0.29752684, 0.7522438, 0.8958831, -1.4818183, -0.44582814]], [[0.7753238, -1.6308492, 0.88378906, -0.64024335, 0.44557357, 0.8762422, -0.09482834, 1.0557429], [0.19363284, -1.1951631, 0.67976505, -0.0010487966, 0.46840432, 0.25648564, -0.25884807, -2.2508543]]], [[[-0.13865532, -1.425349, -0.651281, -0.12559208, 1.2188436, -0.87572116, 1.7533841, -0.68856496], [0.033000104, 0.33281362, 0.8624448, 0.6691532, 0.3829296, -1.5143186, -0.11129219, 0.14425708]], [[-0.19141133, 0.033928182, -0.7145797, -1.0338668, 1.5239375, -2.4662292, 2.5478978, -1.2506957], [0.8521423, 0.013749584, 0.4695681, 0.66588944, -1.524686, 0.61687875, -1.0009248, 0.58896893]], [[-0.8407216, -0.34811747, -0.40530238, -0.17653325, -0.31982625, 0.006514986, -1.0928943, -0.05318422], [-0.5060255, 0.5320021, 0.27788284, -0.84467113, -0.95039964, -1.1238662, 1.4569619, -0.053902026]]]]> : tensor<2x3x2x8xf32>
  %x1 = arith.constant dense<[[[0.5115364, -0.420857, -0.22853537], [0.42514873, 0.28241584, -1.1592968]]]> : tensor<1x2x3xf32>
  %two = arith.constant 2 : index
  %three = arith.constant 3 : index
  %d = tensor.cast %x1 : tensor<1x2x3xf32> to tensor<1x?x?xf32>
  %y0 = tensor.insert_slice %d into %x0[0, 0, 0, 0] [1, %two, 1, %three] [1, 1, 1, 1] : tensor<1x?x?xf32> into tensor<2x3x2x8xf32>
  return %y0 : tensor<2x3x2x8xf32>
}

// exp(-90) is a denormal, not zero, so its logarithm is finite.
// CHECK-LABEL: @log_of_small_exp
// CHECK-NEXT: tensor<4xf32> [-1, -80, -90, -95]
func.func @log_of_small_exp() -> tensor<4xf32> {
  %x = arith.constant dense<[-1.0, -80.0, -90.0, -95.0]> : tensor<4xf32>
  %e = math.exp %x : tensor<4xf32>
  %y = math.log %e : tensor<4xf32>
  return %y : tensor<4xf32>
}

// [1, 2] is padded to [0, 1, 2] and written to every second element of zeros: the right result is [0, 0, 1, 0, 2, 0].
// CHECK-LABEL: @pad_then_strided_insert
// CHECK-NEXT: tensor<6xf32> [0, 0, 1, 0, 2, 0]
func.func @pad_then_strided_insert() -> tensor<6xf32> {
  %x = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %zero = arith.constant 0.0 : f32
  %p = tensor.pad %x low[1] high[0] { ^bb0(%i: index): tensor.yield %zero : f32 } : tensor<2xf32> to tensor<3xf32>
  %e = tensor.empty() : tensor<6xf32>
  %f = linalg.fill ins(%zero : f32) outs(%e : tensor<6xf32>) -> tensor<6xf32>
  %y = tensor.insert_slice %p into %f[0] [3] [2] : tensor<3xf32> into tensor<6xf32>
  return %y : tensor<6xf32>
}

// CHECK-LABEL: @sin_of_large
// CHECK-NEXT: tensor<4xf32> [0.841471, 0.968876, 0.656577, 0.874905]
func.func @sin_of_large() -> tensor<4xf32> {
  %x = arith.constant dense<[1.0, 1.0e+13, 1.0e+20, 3.0e+38]> : tensor<4xf32>
  %y = math.sin %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

// Rows 2 to 5 of column 1.
// CHECK-LABEL: @slice_column
// CHECK-NEXT: tensor<1x4xf32> [17, 25, 33, 41]
func.func @slice_column() -> tensor<1x4xf32> {
  %x0 = arith.constant dense<[[[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0], [8.0, 9.0, 10.0, 11.0, 12.0, 13.0, 14.0, 15.0], [16.0, 17.0, 18.0, 19.0, 20.0, 21.0, 22.0, 23.0], [24.0, 25.0, 26.0, 27.0, 28.0, 29.0, 30.0, 31.0], [32.0, 33.0, 34.0, 35.0, 36.0, 37.0, 38.0, 39.0], [40.0, 41.0, 42.0, 43.0, 44.0, 45.0, 46.0, 47.0], [48.0, 49.0, 50.0, 51.0, 52.0, 53.0, 54.0, 55.0], [56.0, 57.0, 58.0, 59.0, 60.0, 61.0, 62.0, 63.0]]]> : tensor<1x8x8xf32>
  %two = arith.constant 2 : index
  %y0 = tensor.extract_slice %x0[0, %two, 1] [1, 4, 1] [1, 1, 1] : tensor<1x8x8xf32> to tensor<1x4xf32>
  return %y0 : tensor<1x4xf32>
}

// CHECK-LABEL: @slice_drops_last_dimension
// CHECK-NEXT: tensor<1x4xf32> [0.277883, -0.844671, -0.9504, -1.12387]
func.func @slice_drops_last_dimension() -> tensor<1x4xf32> {
  %x0 = arith.constant dense<[[[[0.5937481, 0.8911669], [0.32084832, -0.8182302], [0.73165226, -0.50144005], [0.87916064, -1.0717874], [0.9144672, -0.020063454], [-1.2487489, -0.31389946], [0.05410228, 0.27279133], [-0.9821881, -1.107373]], [[0.19958453, -0.4667496], [0.23550561, 0.7595195], [-1.6487874, 0.25438812], [1.2246469, -0.29752684], [-0.81081456, 0.7522438], [0.25344652, 0.8958831], [-0.3452157, -1.4818183], [-0.110010765, -0.44582814]], [[0.7753238, 0.19363284], [-1.6308492, -1.1951631], [0.88378906, 0.67976505], [-0.64024335, -0.0010487966], [0.44557357, 0.46840432], [0.8762422, 0.25648564], [-0.09482834, -0.25884807], [1.0557429, -2.2508543]]], [[[-0.13865532, 0.033000104], [-1.425349, 0.33281362], [-0.651281, 0.8624448], [-0.12559208, 0.6691532], [1.2188436, 0.3829296], [-0.87572116, -1.5143186], [1.7533841, -0.11129219], [-0.68856496, 0.14425708]], [[-0.19141133, 0.8521423], [0.033928182, 0.013749584], [-0.7145797, 0.4695681], [-1.0338668, 0.66588944], [1.5239375, -1.524686], [-2.4662292, 0.61687875], [2.5478978, -1.0009248], [-1.2506957, 0.58896893]], [[-0.8407216, -0.5060255], [-0.34811747, 0.5320021], [-0.40530238, 0.27788284], [-0.17653325, -0.84467113], [-0.31982625, -0.95039964], [0.006514986, -1.1238662], [-1.0928943, 1.4569619], [-0.05318422, -0.053902026]]]]> : tensor<2x3x8x2xf32>
  %two = arith.constant 2 : index
  %y0 = tensor.extract_slice %x0[1, 2, %two, 1] [1, 1, 4, 1] [1, 1, 1, 1] : tensor<2x3x8x2xf32> to tensor<1x4xf32>
  return %y0 : tensor<1x4xf32>
}

// CHECK-LABEL: @slice_of_unpack_outer
// CHECK-NEXT: tensor<4x8xf32> [0.345584, 0.821618, 0.330437, -1.30316, 0.905356, 0.446375, -0.536953, 0.581118, 0.364572, 0.294133, 0.0284222, 0.546713, -0.736454, -0.16291, -0.482119, 0.598846, 0.0397221, -0.292457, -0.781908, -0.257192, 0.00814218, -0.275603, 1.29406, 1.00672, -2.71116, -1.88901, -0.174772, -0.42219, 0.213643, 0.217322, 2.11784, -1.11202]
func.func @slice_of_unpack_outer() -> tensor<4x8xf32> {
  %x0 = arith.constant dense<[[[0.34558418, 0.82161814, 0.33043706, -1.3031572], [0.9053559, 0.44637457, -0.5369532, 0.5811181]], [[0.3645724, 0.2941325, 0.028422242, 0.546713], [-0.73645407, -0.16290995, -0.48211932, 0.5988462]], [[0.039722107, -0.29245675, -0.78190845, -0.25719225], [0.008142181, -0.2756029, 1.2940638, 1.0067244]], [[-2.7111626, -1.8890133, -0.1747721, -0.4221904], [0.213643, 0.21732193, 2.1178389, -1.1120207]], [[-0.37760502, 2.0427716, 0.646703, 0.66306335], [-0.5140064, -1.6480752, 0.16746475, 0.10901409]], [[-1.227352, -0.68322664, -0.07204368, -0.9447516], [-0.09826997, 0.09548303, 0.035586238, -0.5062917]]]> : tensor<6x2x4xf32>
  %e = tensor.empty() : tensor<6x8xf32>
  %u = linalg.unpack %x0 inner_dims_pos = [1] inner_tiles = [4] into %e : tensor<6x2x4xf32> -> tensor<6x8xf32>
  %y0 = tensor.extract_slice %u[0, 0] [4, 8] [1, 1] : tensor<6x8xf32> to tensor<4x8xf32>
  return %y0 : tensor<4x8xf32>
}

// The first region runs four times, and doubles the tensor each time.
// CHECK-LABEL: @while_passes_value_twice
// CHECK-NEXT: tensor<4xf32> [16, 32, 48, 64]
func.func @while_passes_value_twice() -> tensor<4xf32> {
  %x0 = arith.constant dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %three = arith.constant 3 : i32
  %r:4 = scf.while (%i = %zero, %v = %x0) : (i32, tensor<4xf32>) -> (i32, i32, tensor<4xf32>, i32) {
    %more = arith.cmpi slt, %i, %three : i32
    %twice = arith.addf %v, %v : tensor<4xf32>
    %next = scf.if %more -> i32 {
      %n = arith.addi %i, %one : i32
      scf.yield %n : i32
    } else {
      scf.yield %three : i32
    }
    scf.condition(%more) %next, %next, %twice, %i : i32, i32, tensor<4xf32>, i32
  } do {
  ^bb0(%a: i32, %b: i32, %w: tensor<4xf32>, %c: i32):
    scf.yield %b, %w : i32, tensor<4xf32>
  }
  %y0 = tensor.cast %r#2 : tensor<4xf32> to tensor<4xf32>
  return %y0 : tensor<4xf32>
}

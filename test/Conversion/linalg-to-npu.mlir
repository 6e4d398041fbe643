// RUN: npu-opt %s --convert-linalg-to-npu --verify-diagnostics | FileCheck %s

// Each op becomes a command of the engine that suits it, with what that can absorb.

#id = affine_map<(n, h, w, c) -> (n, h, w, c)>
!image = tensor<1x8x8x4xf32>
!padded = tensor<1x10x10x4xf32>

// CHECK-LABEL: @padded_convolution_with_epilogue
// CHECK-SAME: -> memref<1x8x8x4xf32>
// CHECK:      npu.layer
// CHECK-NEXT:   %[[SUMS:.+]] = npu.alloc
// CHECK-NEXT:   npu.conv <hwc, rscf -> hwf> {{.*}} into %[[SUMS]] pad [1, 1]
// CHECK-NEXT:   npu.map <hwf -> hwf> %[[SUMS]] into
// CHECK:          math.absf
// CHECK-NOT:  npu.layer
func.func @padded_convolution_with_epilogue(%x: !image, %w: tensor<3x3x4x4xf32>) -> !image {
  %zero = arith.constant 0.0 : f32
  %padded = tensor.pad %x low[0, 1, 1, 0] high[0, 1, 1, 0] {
  ^bb0(%n: index, %h: index, %v: index, %c: index):
    tensor.yield %zero : f32
  } : !image to !padded
  %empty = tensor.empty() : !image
  %init = linalg.fill ins(%zero : f32) outs(%empty : !image) -> !image
  %sums = linalg.conv_2d_nhwc_hwcf ins(%padded, %w : !padded, tensor<3x3x4x4xf32>) outs(%init : !image) -> !image
  %y = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%sums : !image) outs(%empty : !image) {
  ^bb0(%sum: f32, %out: f32):
    %0 = math.absf %sum : f32
    linalg.yield %0 : f32
  } -> !image
  return %y : !image
}

// CHECK-LABEL: @depthwise
// CHECK: npu.depthwise <hw[[C:.]], rs[[C]], hw[[C]] -> hw[[C]]>
func.func @depthwise(%x: !padded, %w: tensor<3x3x4xf32>, %init: !image) -> !image {
  %y = linalg.depthwise_conv_2d_nhwc_hwc ins(%x, %w : !padded, tensor<3x3x4xf32>) outs(%init : !image) -> !image
  return %y : !image
}

// CHECK-LABEL: @pool
// CHECK: npu.pool max {{.*}} kernel [3, 3]
func.func @pool(%x: !padded, %init: !image) -> !image {
  %window = tensor.empty() : tensor<3x3xf32>
  %y = linalg.pooling_nhwc_max ins(%x, %window : !padded, tensor<3x3xf32>) outs(%init : !image) -> !image
  return %y : !image
}

// CHECK-LABEL: @product_by_its_maps
// CHECK: npu.matmul <[[M:.]][[K:.]], [[N:.]][[K]], [[M]][[N]] -> [[M]][[N]]>
func.func @product_by_its_maps(%a: tensor<3x5xf32>, %b: tensor<7x5xf32>, %c: tensor<3x7xf32>) -> tensor<3x7xf32> {
  %y = linalg.generic {
      indexing_maps = [affine_map<(k, m, n) -> (m, k)>, affine_map<(k, m, n) -> (n, k)>, affine_map<(k, m, n) -> (m, n)>],
      iterator_types = ["reduction", "parallel", "parallel"]}
      ins(%a, %b : tensor<3x5xf32>, tensor<7x5xf32>) outs(%c : tensor<3x7xf32>) {
  ^bb0(%lhs: f32, %rhs: f32, %sum: f32):
    %0 = arith.mulf %rhs, %lhs : f32
    %1 = arith.addf %0, %sum : f32
    linalg.yield %1 : f32
  } -> tensor<3x7xf32>
  return %y : tensor<3x7xf32>
}

// CHECK-LABEL: @reduction
// CHECK: npu.reduce
// CHECK: arith.xori
func.func @reduction(%x: tensor<8x4xi32>, %init: tensor<4xi32>) -> tensor<4xi32> {
  %y = linalg.reduce {arith.xori} ins(%x : tensor<8x4xi32>) outs(%init : tensor<4xi32>) dimensions = [0]
  return %y : tensor<4xi32>
}

// CHECK-LABEL: @slice_is_a_view
// CHECK: npu.view %arg0[4] : memref<16xf32> to memref<4xf32, strided<[3]>>
func.func @slice_is_a_view(%x: tensor<16xf32>) -> tensor<4xf32> {
  %y = tensor.extract_slice %x[1][4][3] : tensor<16xf32> to tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @host
// CHECK: npu.host {{.*}} points 8 ops 1 because "{{.+}}"
func.func @host(%x: tensor<64xf32>, %init: tensor<8xf32>) -> tensor<8xf32> {
  // expected-remark @below {{'linalg.generic' runs on the host}}
  %y = linalg.generic {indexing_maps = [affine_map<(i) -> (i * 7 mod 5)>, affine_map<(i) -> (i)>],
                       iterator_types = ["parallel"]}
      ins(%x : tensor<64xf32>) outs(%init : tensor<8xf32>) {
  ^bb0(%element: f32, %out: f32):
    linalg.yield %element : f32
  } -> tensor<8xf32>
  return %y : tensor<8xf32>
}

// A scalar that is computed from constants needs no host op.
// CHECK-LABEL: @padding_value_from_constants
// CHECK-NOT: npu.host
// CHECK: -3.000000e+00
// CHECK-NOT: npu.host
func.func @padding_value_from_constants(%x: tensor<8xf32>) -> tensor<10xf32> {
  %constant = arith.constant dense<3.0> : tensor<f32>
  %element = tensor.extract %constant[] : tensor<f32>
  %value = arith.negf %element : f32
  %y = tensor.pad %x low[1] high[1] {
  ^bb0(%i: index):
    tensor.yield %value : f32
  } : tensor<8xf32> to tensor<10xf32>
  return %y : tensor<10xf32>
}

// CHECK-LABEL: @constant_filter_of_bytes
// CHECK: npu.constant dense<{{\[}}[1, 3], [2, 4]]> : tensor<2x2xi8>
// CHECK: npu.conv <cw, sc, w -> w>
func.func @constant_filter_of_bytes(%x: tensor<1x2x8xi8>, %init: tensor<1x1x7xi32>) -> tensor<1x1x7xi32> {
  %filter = arith.constant dense<[[[1, 2], [3, 4]]]> : tensor<1x2x2xi8>
  %y = linalg.conv_1d_ncw_fcw ins(%x, %filter : tensor<1x2x8xi8>, tensor<1x2x2xi8>)
      outs(%init : tensor<1x1x7xi32>) -> tensor<1x1x7xi32>
  return %y : tensor<1x1x7xi32>
}

// RUN: npu-opt %s --npu-clamp-indices --canonicalize | FileCheck %s

// CHECK-LABEL: @negative_index
// CHECK: tensor.extract %arg0[%c3]
func.func @negative_index(%table: tensor<4xf32>) -> f32 {
  %at = arith.constant -1 : index
  %0 = tensor.extract %table[%at] : tensor<4xf32>
  return %0 : f32
}

// A clamp of poison would be poison.
// CHECK-LABEL: @frozen_first
// CHECK: %[[FROZEN:.+]] = llvm.freeze
// CHECK: %[[INDEX:.+]] = arith.index_cast %[[FROZEN]]
// CHECK: %[[CLAMPED:.+]] = arith.minui %[[INDEX]], %c3
// CHECK: tensor.extract %arg0[%[[CLAMPED]]]
func.func @frozen_first(%table: tensor<4xf32>, %at: index) -> f32 {
  %0 = tensor.extract %table[%at] : tensor<4xf32>
  return %0 : f32
}

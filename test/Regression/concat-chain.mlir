// RUN: npu-run %s --check --host-fallback=false
// RUN: npu-opt %s --npu-prepare --npu-fuse-elementwise --convert-linalg-to-npu | FileCheck %s

// TOSA's concatenation is a chain of insertions, and copies each part once.

// CHECK-COUNT-3: npu.layer
// CHECK-NOT: npu.layer
func.func @main(%a: tensor<2x3xi8>, %b: tensor<2x1xi8>, %c: tensor<2x2xi8>) -> tensor<2x6xi8> {
  %y = tosa.concat %a, %b, %c {axis = 1 : i32} : (tensor<2x3xi8>, tensor<2x1xi8>, tensor<2x2xi8>) -> tensor<2x6xi8>
  return %y : tensor<2x6xi8>
}

// RUN: npu-opt %s --npu-pipeline > %t.mlir
// RUN: mlir-runner %t.mlir --shared-libs=%build/lib/libNpuRuntimeShared.so | FileCheck %s
// RUN: grep -q 'llvm.func @_mlir_ciface_main' %t.mlir

// Without marks, the entry function goes to the NPU, and is called as it would be
// after upstream's lowering.

// CHECK: 1.100000e+01
func.func @main() -> f32 {
  %a = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %b = arith.constant dense<[3.0, 4.0]> : tensor<2xf32>
  %zero = arith.constant dense<0.0> : tensor<f32>
  %sum = linalg.dot ins(%a, %b : tensor<2xf32>, tensor<2xf32>) outs(%zero : tensor<f32>) -> tensor<f32>
  %y = tensor.extract %sum[] : tensor<f32>
  return %y : f32
}

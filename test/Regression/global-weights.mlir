// RUN: npu-run %s --check --host-fallback=false | FileCheck %s

// A global that cannot change is a constant, however it is loaded.

// CHECK: the results match the reference
ml_program.global private @bias(dense<[1, 2]> : tensor<2xi32>) : tensor<2xi32>
func.func @main(%x: tensor<2xi32>) -> tensor<2xi32> {
  %first = ml_program.global_load_const @bias : tensor<2xi32>
  %second = ml_program.global_load @bias : tensor<2xi32>
  %sum = arith.addi %x, %first : tensor<2xi32>
  %y = arith.muli %sum, %second : tensor<2xi32>
  return %y : tensor<2xi32>
}

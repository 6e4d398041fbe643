// An object returns a status for a failed assertion, and can run again.

// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: npu-compile %s -o model.o --header=model.h
// RUN: %cc -std=c23 -I. -I%root/include %S/Inputs/assertion.c model.o -o main \
// RUN:   -L%build/lib -lNpuSimulator -lNpuMachine -lNpuRuntime -lhwy -lstdc++ -lm
// RUN: ./main | FileCheck %s --match-full-lines

func.func @main(%x: tensor<2xi32>) -> tensor<2xi32> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %two = arith.constant 2 : i32
  %first = tensor.extract %x[%c0] : tensor<2xi32>
  %is_set = arith.cmpi ne, %first, %zero : i32
  // CHECK: assertion.mlir:[[@LINE+1]]:3: assertion failed: on the host
  cf.assert %is_set, "on the host"
  %y = linalg.map ins(%x : tensor<2xi32>) outs(%x : tensor<2xi32>) (%a: i32, %out: i32) {
    %fits = arith.cmpi slt, %a, %two : i32
    // CHECK-NEXT: assertion.mlir:[[@LINE+1]]:5: assertion failed: in a kernel
    cf.assert %fits, "in a kernel"
    linalg.yield %a : i32
  }
  // CHECK-NEXT: success
  return %y : tensor<2xi32>
}

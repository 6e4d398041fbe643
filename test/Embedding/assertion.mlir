// A failed assertion of an offloaded function reaches `npu_release`, which reports it.

// RUN: npu-opt %s --npu-pipeline > %t.mlir
// RUN: %refused mlir-runner %t.mlir --entry-point-result=void --shared-libs=%build/lib/libNpuRuntimeShared.so \
// RUN:   | FileCheck %s

func.func private @check(%a: i32, %b: i32) -> i32 attributes {npu.offload} {
  %is_less = arith.cmpi slt, %a, %b : i32
  // CHECK: error: assertion.mlir:[[@LINE+1]]:3: assertion failed: out of order
  cf.assert %is_less, "out of order"
  return %a : i32
}

func.func @main() {
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %least = call @check(%two, %one) : (i32, i32) -> i32
  return
}

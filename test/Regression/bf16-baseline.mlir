// RUN: npu-opt %s --npu-pipeline | FileCheck %s

// A processor without bf16 instructions needs a routine that the program brings.

// CHECK: llvm.func weak @__truncsfbf2
func.func @main(%x: tensor<9xbf16>) -> tensor<9xbf16> {
  %y = arith.addf %x, %x : tensor<9xbf16>
  return %y : tensor<9xbf16>
}

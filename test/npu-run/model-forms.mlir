// Bytecode loads from a file or a pipe, however its resources are aligned.
// RUN: npu-opt %s --emit-bytecode -o %t.mlirbc
// RUN: npu-run %t.mlirbc --check | FileCheck %s
// RUN: cat %t.mlirbc | npu-run - --check | FileCheck %s
// RUN: npu-opt %t.mlirbc | npu-run - --check | FileCheck %s

// Text may start with a byte order mark.
// RUN: %python -c "import sys; sys.stdout.buffer.write(bytes([0xEF, 0xBB, 0xBF]))" > %t.mlir
// RUN: cat %s >> %t.mlir
// RUN: npu-run %t.mlir --check | FileCheck %s

// CHECK: the results match the reference
func.func @main(%x: tensor<2xi32>) -> tensor<2xi32> {
  %bias = arith.constant dense_resource<bias> : tensor<2xi32>
  %y = linalg.add ins(%x, %bias : tensor<2xi32>, tensor<2xi32>) outs(%x : tensor<2xi32>) -> tensor<2xi32>
  return %y : tensor<2xi32>
}

{-# dialect_resources: {builtin: {bias: "0x000400000100000002000000"}} #-}

// DEFINE: %{run} = mlir-runner --entry-point-result=void --shared-libs=%build/lib/libNpuRuntimeShared.so \
// DEFINE:   --shared-libs=%llvm_libs/libmlir_runner_utils.so --shared-libs=%llvm_libs/libmlir_c_runner_utils.so
// RUN: npu-opt %s --npu-pipeline | %{run} | FileCheck %s

// Stock mlir-opt does the same with the plugin.
// RUN: mlir-opt %s --load-dialect-plugin=%build/lib/libNpuPlugin.so --load-pass-plugin=%build/lib/libNpuPlugin.so \
// RUN:   --pass-pipeline='builtin.module(npu-pipeline{target=strict})' | %{run} | FileCheck %s

// The host calls two programs by turns, from its own loop: with a slice that is
// not dense, with scalars, and with an op that the second leaves to the host.

func.func private @scale(%x: tensor<2x2xi32>, %factor: i32) -> (tensor<2x2xi32>, i32) attributes {npu.offload} {
  %factors = tensor.splat %factor : tensor<2x2xi32>
  %y = arith.muli %x, %factors : tensor<2x2xi32>
  %c1 = arith.constant 1 : index
  %last = tensor.extract %y[%c1, %c1] : tensor<2x2xi32>
  return %y, %last : tensor<2x2xi32>, i32
}

func.func private @add_square(%x: tensor<2x2xi32>) -> tensor<2x2xi32> attributes {npu.offload} {
  %wide = arith.extsi %x : tensor<2x2xi32> to tensor<2x2xi64>
  %ones = arith.constant dense<[[1, 0], [1, 1]]> : tensor<2x2xi64>
  %sums = linalg.matmul ins(%ones, %wide : tensor<2x2xi64>, tensor<2x2xi64>) outs(%wide : tensor<2x2xi64>) -> tensor<2x2xi64>
  %y = arith.trunci %sums : tensor<2x2xi64> to tensor<2x2xi32>
  return %y : tensor<2x2xi32>
}

func.func private @printMemrefI32(tensor<*xi32>)
func.func private @npu_get_total_cycles() -> i64

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %three = arith.constant 3 : i32
  %all = arith.constant dense<[[1, 9, 2, 9], [3, 9, 4, 9]]> : tensor<2x4xi32>
  %slice = tensor.extract_slice %all[0, 0] [2, 2] [1, 2] : tensor<2x4xi32> to tensor<2x2xi32>
  %start = call @add_square(%slice) : (tensor<2x2xi32>) -> tensor<2x2xi32>
  // CHECK:      30
  // CHECK-NEXT: 216
  %end = scf.for %i = %c0 to %c2 step %c1 iter_args(%x = %start) -> tensor<2x2xi32> {
    %scaled, %last = func.call @scale(%x, %three) : (tensor<2x2xi32>, i32) -> (tensor<2x2xi32>, i32)
    vector.print %last : i32
    %next = func.call @add_square(%scaled) : (tensor<2x2xi32>) -> tensor<2x2xi32>
    scf.yield %next : tensor<2x2xi32>
  }
  // CHECK:      [72, 144]
  // CHECK-NEXT: [324, 504]
  %shown = tensor.cast %end : tensor<2x2xi32> to tensor<*xi32>
  call @printMemrefI32(%shown) : (tensor<*xi32>) -> ()
  // CHECK-NEXT: {{[1-9][0-9]+}}
  %cycles = call @npu_get_total_cycles() : () -> i64
  vector.print %cycles : i64
  return
}

// RUN: npu-opt %s --convert-npu-to-runtime | FileCheck %s --implicit-check-not=npu.dma --implicit-check-not=npu.map

// The program becomes a table, a vectorised kernel and one call. It takes the
// driver, the scratch area, its argument and its result.

// CHECK-DAG: llvm.mlir.global internal constant @main.table
// CHECK-DAG: llvm.mlir.global internal constant @main.constants
// CHECK-DAG: arith.addi {{.*}} : vector<{{[0-9]+}}xi32>
// CHECK-DAG: llvm.func @main.run(%{{[^:]+}}: !llvm.ptr, %{{[^:]+}}: !llvm.ptr, %{{[^:]+}}: !llvm.ptr, %{{[^:]+}}: !llvm.ptr) -> i32
// CHECK-DAG: llvm.call @npu_run(%arg0,
// CHECK-DAG: main.constants: "0x{{.*}}01000000020000000300000004000000

!dram = memref<4xi32>
!tile = memref<4xi32, #npu.sram>

func.func private @add(%a: i32, %b: i32) -> i32 {
  %0 = arith.addi %a, %b : i32
  return %0 : i32
}

func.func @main(%x: !dram) -> !dram {
  %bias = npu.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %y = npu.alloc : !dram
  %a = npu.alloc at 0 : !tile
  %b = npu.alloc at 16 : !tile
  npu.dma_1d %x[0] to %a[0] size [4] : !dram, !tile
  npu.dma_1d %bias[0] to %b[0] size [4] : !dram, !tile
  npu.map <c, c -> c> %a, %b into %a kernel @add : !tile, !tile, !tile
  npu.dma_1d %a[0] to %y[0] size [4] : !tile, !dram
  return %y : !dram
}

// RUN: npu-run %s --trace=%t.json
// RUN: FileCheck %s < %t.json

// The lanes follow the output as it lies in SRAM, in rows of 2, whatever the order of its letters.
// CHECK: "inner":2,

!dram = memref<256x2xf32>
!tile = memref<256x2xf32, #npu.sram>
!columns = memref<2x256xf32, strided<[1, 2]>, #npu.sram>
!row = memref<256xf32, #npu.sram>

func.func @main(%x: memref<256xf32>) -> !dram {
  %y = npu.alloc : !dram
  %in = npu.alloc : !row
  %out = npu.alloc : !tile
  %columns = npu.view %out[0] : !tile to !columns
  npu.copy %x to %in : memref<256xf32>, !row
  npu.map <w -> cw> %in into %columns : !row, !columns {
  ^bb0(%element: f32):
    npu.yield %element : f32
  }
  npu.copy %out to %y : !tile, !dram
  return %y : !dram
}

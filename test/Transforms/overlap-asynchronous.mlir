// RUN: npu-opt %s --npu-overlap | FileCheck %s
// RUN: %refused npu-opt %s --npu-overlap=serial=true | FileCheck %s --check-prefix=SERIAL

// A program that orders its commands itself stays as it is, and so cannot be made serial.

!dram = memref<128x64xf32>
!tile = memref<64x64xf32, #npu.sram>

// CHECK:      npu.dma_1d async %arg0[0]
// CHECK-NEXT: npu.dma_1d %arg0[1]
// SERIAL:     error: {{.*}} comes too late: the commands are already asynchronous
func.func @main(%x: !dram) {
  %a = npu.alloc at 0 : !tile
  %0 = npu.dma_1d async %x[0] to %a[0] size [4096] : !dram, !tile
  npu.dma_1d %x[1] to %a[0] size [4096] : !dram, !tile
  return
}

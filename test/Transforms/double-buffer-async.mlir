// RUN: npu-opt %s --npu-double-buffer --npu-verify | FileCheck %s

// Sharing slots would make the steps of this program race, so each keeps its own buffer.

// CHECK:      npu.tile
// CHECK-NEXT:   npu.alloc : memref<64xi8, #npu.sram>
// CHECK-NOT:    npu.pingpong
func.func @main(%x: memref<256xi8>) -> memref<256xi8> {
  %y = npu.alloc : memref<256xi8>
  npu.tile %n = [%i][%size] in [256] by [64] {
    %tile = npu.alloc : memref<64xi8, #npu.sram>
    %0 = npu.copy async %x[%i][64] to %tile : memref<256xi8>, memref<64xi8, #npu.sram>
    %1 = npu.copy async after(%0) %tile to %y[%i][64] : memref<64xi8, #npu.sram>, memref<256xi8>
  }
  return %y : memref<256xi8>
}

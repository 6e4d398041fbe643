// RUN: npu-opt %s --convert-npu-to-runtime --verify-diagnostics

// A constant whose bytes were elided is an error, not zeros.

func.func @main() {
  // expected-error @below {{the constant's resource does not hold its bytes}}
  %weights = npu.constant dense_resource<__elided__> : tensor<4xi32>
  %tile = npu.alloc at 0 : memref<4xi32, #npu.sram>
  npu.dma_1d %weights[0] to %tile[0] size [4] : memref<4xi32>, memref<4xi32, #npu.sram>
  return
}

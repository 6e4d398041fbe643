// RUN: npu-opt %s --npu-overlap --split-input-file --verify-diagnostics

// A pass that needs the flat form says which pass to run first.

func.func @loop() {
  // expected-error @below {{is not part of a flat program; run 'npu-unroll' first}}
  npu.tile %n = [%at][%size] in [8] by [4] {}
  return
}

// -----

func.func @dynamic_amount(%x: memref<64x64xi8>, %n: index) {
  %b = npu.alloc : memref<64x64xi8, #npu.sram>
  // expected-error @below {{has amounts that are not constants; run 'npu-unroll' first}}
  npu.dma_1d %x[%n] to %b[0] size [8] : memref<64x64xi8>, memref<64x64xi8, #npu.sram>
  return
}

// -----

func.func @copy(%x: memref<64x64xi8>) {
  %b = npu.alloc : memref<64x64xi8, #npu.sram>
  // expected-error @below {{the copy is not a descriptor yet; run 'npu-legalize-dma' first}}
  npu.copy %x to %b : memref<64x64xi8>, memref<64x64xi8, #npu.sram>
  return
}

// -----

func.func @no_address(%x: memref<64x64xi8>) {
  // expected-error @below {{the buffer has no address; run 'npu-allocate' first}}
  %b = npu.alloc : memref<64x64xi8, #npu.sram>
  npu.dma_1d %x[0] to %b[0] size [8] : memref<64x64xi8>, memref<64x64xi8, #npu.sram>
  return
}

// RUN: npu-opt %s --npu-verify --split-input-file --verify-diagnostics

// A race names both commands, and any order between them removes it.

func.func @read_after_write(%x: memref<64x64xi8>) -> memref<64x64xi8> {
  %b = npu.alloc : memref<64x64xi8, #npu.sram>
  %y = npu.alloc : memref<64x64xi8>
  // expected-note @below {{the load that writes them}}
  %0 = npu.copy async %x to %b : memref<64x64xi8>, memref<64x64xi8, #npu.sram>
  // expected-error @below {{race: this store reads bytes [0, 4096) of SRAM}}
  npu.copy %b to %y : memref<64x64xi8, #npu.sram>, memref<64x64xi8>
  return %y : memref<64x64xi8>
}

// -----

func.func @write_after_read(%x: memref<64x64xi8>) -> memref<64x64xi8> {
  %b = npu.alloc : memref<64x64xi8, #npu.sram>
  %y = npu.alloc : memref<64x64xi8>
  npu.copy %x to %b : memref<64x64xi8>, memref<64x64xi8, #npu.sram>
  // expected-note @below {{the store that reads them}}
  %0 = npu.copy async %b to %y : memref<64x64xi8, #npu.sram>, memref<64x64xi8>
  // expected-error @below {{race: this load writes bytes [4095, 4096) of SRAM}}
  npu.dma_1d %x[0] to %b[4095] size [1] : memref<64x64xi8>, memref<64x64xi8, #npu.sram>
  return %y : memref<64x64xi8>
}

// -----

func.func @write_after_write(%x: memref<64x64xi8>) {
  %b = npu.alloc : memref<64x64xi8, #npu.sram>
  // expected-note @below {{the load that writes them}}
  %0 = npu.copy async %x to %b : memref<64x64xi8>, memref<64x64xi8, #npu.sram>
  // expected-error @below {{race: this vector command writes}}
  npu.map <-> hw> into %b : memref<64x64xi8, #npu.sram> {
    %zero = arith.constant 0 : i8
    npu.yield %zero : i8
  }
  return
}

// -----

func.func @through_dram(%x: memref<64x64xi8>) {
  %b = npu.alloc : memref<64x64xi8, #npu.sram>
  %c = npu.alloc : memref<64x64xi8, #npu.sram>
  %spill = npu.alloc : memref<64x64xi8>
  npu.copy %x to %b : memref<64x64xi8>, memref<64x64xi8, #npu.sram>
  // expected-note @below {{the store that writes them}}
  %0 = npu.copy async %b to %spill : memref<64x64xi8, #npu.sram>, memref<64x64xi8>
  // expected-error @below {{race: this load reads bytes [0, 4096) of DRAM scratch}}
  npu.copy %spill to %c : memref<64x64xi8>, memref<64x64xi8, #npu.sram>
  return
}

// -----

// Addresses conflict, not values.
func.func @aliased_buffers(%x: memref<64x64xi8>) -> memref<64x64xi8> {
  %b = npu.alloc at 0 : memref<64x64xi8, #npu.sram>
  %c = npu.alloc at 4000 : memref<64x64xi8, #npu.sram>
  %y = npu.alloc : memref<64x64xi8>
  npu.copy %x to %b : memref<64x64xi8>, memref<64x64xi8, #npu.sram>
  // expected-note @below {{the store that reads them}}
  %0 = npu.copy async %b to %y : memref<64x64xi8, #npu.sram>, memref<64x64xi8>
  // expected-error @below {{race: this load writes bytes [4000, 4096) of SRAM}}
  npu.copy %x to %c : memref<64x64xi8>, memref<64x64xi8, #npu.sram>
  return %y : memref<64x64xi8>
}

// -----

// The halves of each row interleave, but share no byte.
func.func @interleaved(%x: memref<64x64xi8>) {
  %b = npu.alloc : memref<64x64xi8, #npu.sram>
  %y = npu.alloc : memref<64x64xi8>
  npu.copy %x to %b : memref<64x64xi8>, memref<64x64xi8, #npu.sram>
  %0 = npu.copy async %b[0, 0][64, 32] to %y[0, 0][64, 32] : memref<64x64xi8, #npu.sram>, memref<64x64xi8>
  %1 = npu.copy async %x[0, 0][64, 32] to %b[0, 32][64, 32] : memref<64x64xi8>, memref<64x64xi8, #npu.sram>
  return
}

// -----

func.func @ordered_by_a_wait(%x: memref<64x64xi8>) -> memref<64x64xi8> {
  %b = npu.alloc : memref<64x64xi8, #npu.sram>
  %y = npu.alloc : memref<64x64xi8>
  %0 = npu.copy async %x to %b : memref<64x64xi8>, memref<64x64xi8, #npu.sram>
  npu.wait %0
  %1 = npu.copy async %b to %y : memref<64x64xi8, #npu.sram>, memref<64x64xi8>
  return %y : memref<64x64xi8>
}

// -----

func.func @ordered_by_a_later_command_of_the_queue(%x: memref<64x64xi8>) -> memref<64x64xi8> {
  %b = npu.alloc : memref<64x64xi8, #npu.sram>
  %y = npu.alloc : memref<64x64xi8>
  %0 = npu.dma_1d async %x[0] to %b[0] size [4096] : memref<64x64xi8>, memref<64x64xi8, #npu.sram>
  %1 = npu.dma_1d async %x[0] to %b[0] size [1] : memref<64x64xi8>, memref<64x64xi8, #npu.sram>
  %2 = npu.copy async after(%1) %b to %y : memref<64x64xi8, #npu.sram>, memref<64x64xi8>
  return %y : memref<64x64xi8>
}

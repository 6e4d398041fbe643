// RUN: npu-opt %s --npu-verify --split-input-file --verify-diagnostics

// Each rule that one command can break by itself.

func.func @capacity(%x: memref<260097xi8>) {
  // expected-note @+2 {{set 'sram_bytes' to at least}}
  // expected-error @below {{bytes of SRAM, but the target has 260096 free}}
  %b = npu.alloc : memref<260097xi8, #npu.sram>
  npu.copy %x to %b : memref<260097xi8>, memref<260097xi8, #npu.sram>
  return
}

// -----

// All that the descriptors leave is usable.
func.func @exact_fit(%x: memref<260096xi8>) {
  %b = npu.alloc : memref<260096xi8, #npu.sram>
  npu.copy %x to %b : memref<260096xi8>, memref<260096xi8, #npu.sram>
  return
}

// -----

module attributes {npu.target = #npu.target<"micro">} {
  func.func @rank(%x: memref<64x64xi8>) {
    %b = npu.alloc : memref<64x64xi8, #npu.sram>
    // expected-error @below {{it has 3 levels, but 'dma_max_rank' is 2}}
    npu.dma_3d %x[0] to %b[0] size [4, 2, 2] stride [8, 64] to [8, 64]
        : memref<64x64xi8>, memref<64x64xi8, #npu.sram>
    return
  }
}

// -----

module attributes {npu.target = #npu.target<"t", dma_max_extent = 15>} {
  func.func @extent(%x: memref<64x64xi8>) {
    %b = npu.alloc : memref<64x64xi8, #npu.sram>
    // expected-error @below {{its extent of 16 exceeds 'dma_max_extent', 15}}
    npu.dma_2d %x[0] to %b[0] size [32, 16] stride [64] to [64]
        : memref<64x64xi8>, memref<64x64xi8, #npu.sram>
    return
  }
}

// -----

module attributes {npu.target = #npu.target<"t", dma_align_bytes = 16>} {
  func.func @address(%x: memref<64x64xi8>) {
    %b = npu.alloc : memref<64x64xi8, #npu.sram>
    // expected-error @below {{its DRAM offset of 8 bytes is no multiple of 'dma_align_bytes', 16}}
    npu.dma_2d %x[8] to %b[0] size [32, 16] stride [64] to [64]
        : memref<64x64xi8>, memref<64x64xi8, #npu.sram>
    return
  }
}

// -----

module attributes {npu.target = #npu.target<"t", dma_align_bytes = 16>} {
  func.func @stride(%x: memref<64x64xi8>) {
    %b = npu.alloc : memref<64x64xi8, #npu.sram>
    // expected-error @below {{its stride of 40 bytes is no multiple of 'dma_align_bytes', 16}}
    npu.dma_2d %x[0] to %b[0] size [32, 16] stride [64] to [40]
        : memref<64x64xi8>, memref<64x64xi8, #npu.sram>
    return
  }
}

// -----

module attributes {npu.target = #npu.target<"t", dma_pow2_extents = true>} {
  func.func @power_of_two(%x: memref<64x64xi8>) {
    %b = npu.alloc : memref<64x64xi8, #npu.sram>
    // expected-error @below {{its extent of 12 is no power of two}}
    npu.dma_2d %x[0] to %b[0] size [32, 12] stride [64] to [64]
        : memref<64x64xi8>, memref<64x64xi8, #npu.sram>
    return
  }
}

// -----

module attributes {npu.target = #npu.target<"t", dma_even_strides = true>} {
  func.func @odd_stride(%x: memref<64x64xi8>) {
    %b = npu.alloc : memref<64x64xi8, #npu.sram>
    // expected-error @below {{its stride of 33 elements is odd}}
    npu.dma_2d %x[0] to %b[0] size [32, 16] stride [33] to [64]
        : memref<64x64xi8>, memref<64x64xi8, #npu.sram>
    return
  }
}

// -----

// No limit binds a 1-D descriptor, or a copy.
module attributes {npu.target = #npu.target<"strict">} {
  func.func @unbound(%x: memref<64x64xi8>) {
    %b = npu.alloc : memref<64x64xi8, #npu.sram>
    npu.dma_1d %x[1] to %b[3] size [77] : memref<64x64xi8>, memref<64x64xi8, #npu.sram>
    npu.copy %x[1, 1][7, 9] to %b[0, 3][7, 9] : memref<64x64xi8>, memref<64x64xi8, #npu.sram>
    return
  }
}

// -----

module attributes {npu.target = #npu.target<"t", descriptor_slots = 1>} {
  func.func @long_chain(%x: memref<64x64xi8>) {
    %b = npu.alloc : memref<64x64xi8, #npu.sram>
    npu.dma_chain {
      // expected-error @below {{the chain has 2 descriptors, but 'descriptor_slots' is 1}}
      %0 = npu.dma_1d async %x[0] to %b[0] size [8] : memref<64x64xi8>, memref<64x64xi8, #npu.sram>
      %1 = npu.dma_1d async %x[8] to %b[8] size [8] : memref<64x64xi8>, memref<64x64xi8, #npu.sram>
    }
    return
  }
}

// -----

func.func @overlapping_rows(%x: memref<64x64xi8>) {
  %b = npu.alloc : memref<64x64xi8, #npu.sram>
  // expected-error @below {{the command writes a byte of SRAM twice}}
  npu.dma_2d %x[0] to %b[0] size [32, 2] stride [64] to [31]
      : memref<64x64xi8>, memref<64x64xi8, #npu.sram>
  return
}

// -----

func.func @same_row(%x: memref<64x64xi8>) {
  %b = npu.alloc : memref<64x64xi8, #npu.sram>
  // expected-error @below {{the descriptor writes a byte twice}}
  npu.dma_2d %x[0] to %b[0] size [32, 2] stride [64] to [0]
      : memref<64x64xi8>, memref<64x64xi8, #npu.sram>
  return
}

// -----

func.func @prefetch_past_the_end(%x: memref<64x64xi8>) {
  %b = npu.alloc : memref<64x64xi8, #npu.sram>
  npu.tile %n = [%at][%size] in [4096] by [1024] {
    %next = arith.addi %at, %size : index
    // expected-error @below {{is out of bounds: it reads up to element 5120 of a buffer of 4096}}
    npu.dma_1d %x[%next] to %b[0] size [1024] : memref<64x64xi8>, memref<64x64xi8, #npu.sram>
  }
  return
}

// -----

func.func @unwritten(%x: memref<64x64xi8>) -> memref<64x64xi8> {
  %b = npu.alloc : memref<64x64xi8, #npu.sram>
  %y = npu.alloc : memref<64x64xi8>
  npu.dma_1d %x[0] to %b[0] size [4000] : memref<64x64xi8>, memref<64x64xi8, #npu.sram>
  // expected-error @below {{of SRAM, which nothing has written}}
  npu.copy %b to %y : memref<64x64xi8, #npu.sram>, memref<64x64xi8>
  return %y : memref<64x64xi8>
}

// -----

func.func @writes_an_argument(%x: memref<64x64xi8>) {
  %b = npu.alloc : memref<64x64xi8, #npu.sram>
  npu.copy %x to %b : memref<64x64xi8>, memref<64x64xi8, #npu.sram>
  // expected-error @below {{a store may not write argument 0}}
  npu.copy %b to %x : memref<64x64xi8, #npu.sram>, memref<64x64xi8>
  return
}

// -----

func.func @transposes_in_place(%x: memref<64x64xi8>) {
  %b = npu.alloc : memref<64x64xi8, #npu.sram>
  npu.copy %x to %b : memref<64x64xi8>, memref<64x64xi8, #npu.sram>
  // expected-error @below {{it may only coincide with an input that is read element for element}}
  npu.map <wh -> hw> %b into %b : memref<64x64xi8, #npu.sram>, memref<64x64xi8, #npu.sram> {
  ^bb0(%e: i8):
    npu.yield %e : i8
  }
  return
}

// -----

func.func @huge_kernel(%x: memref<64x64xi8>) {
  %b = npu.alloc : memref<64x64xi8, #npu.sram>
  %c = npu.alloc : memref<64x64xi8, #npu.sram>
  npu.copy %x to %b : memref<64x64xi8>, memref<64x64xi8, #npu.sram>
  // expected-error @below {{the kernel has more positions than SRAM has bytes}}
  npu.pool max <wc -> wc> %b into %c kernel [1000000] : memref<64x64xi8, #npu.sram>, memref<64x64xi8, #npu.sram>
  return
}

// -----

func.func @returns_an_argument(%x: memref<64x64xi8>) -> memref<64x64xi8> {
  // expected-error @below {{result 0 must be a dense buffer in DRAM that the function allocates}}
  return %x : memref<64x64xi8>
}

// -----

// expected-error @below {{argument 0 must be a dense buffer in DRAM}}
func.func @argument_in_sram(%x: memref<64x64xi8, #npu.sram>) {
  return
}

// -----

// expected-error @below {{bytes of DRAM, but the limit is 17179869184}}
func.func @dram(%a: memref<4294967296xi8>, %b: memref<4294967296xi8>, %c: memref<4294967296xi8>,
                %d: memref<4294967296xi8>, %e: memref<1xi8>) {
  return
}

// -----

!empty = memref<4x0xf32, strided<[0, 0]>, #npu.sram>
func.func @empty_sum() {
  %a = npu.alloc : !empty
  %c = npu.alloc : memref<4x4xf32, #npu.sram>
  // expected-error @below {{the command has a loop without steps}}
  npu.matmul <mk, nk -> mn> %a, %a into %c : !empty, !empty, memref<4x4xf32, #npu.sram>
  return
}

// -----

!square = memref<4x4xf32, #npu.sram>
func.func @broadcast_output() {
  %a = npu.alloc : !square
  %c = npu.alloc : memref<4x4xf32, strided<[0, 1]>, #npu.sram>
  // expected-error @below {{a stride of its output is 0}}
  npu.matmul <mk, nk -> mn> %a, %a into %c : !square, !square, memref<4x4xf32, strided<[0, 1]>, #npu.sram>
  return
}

// -----

// A ring takes no time for the slots that are never used.
func.func @long_ring() {
  %step = arith.constant 0 : index
  %ring = npu.alloc : memref<2000000000x1xi8, #npu.sram>
  %slot = npu.pingpong %ring[%step] : memref<2000000000x1xi8, #npu.sram>
  return
}

// RUN: npu-opt %s --split-input-file --verify-diagnostics

// The messages of the ops around the commands.

func.func @offset_in_type() {
  // expected-error @below {{needs a type without an offset}}
  %0 = npu.alloc : memref<8xf32, strided<[1], offset: 4>>
  return
}

// -----

func.func @slots_in_dram() {
  // expected-error @below {{can have slots only in SRAM, and only without an address}}
  %0 = npu.alloc slots 2 : memref<8xf32>
  return
}

// -----

func.func @slots_with_address() {
  // expected-error @below {{can have slots only in SRAM, and only without an address}}
  %0 = npu.alloc slots 2 at 0 : memref<8xf32, #npu.sram>
  return
}

// -----

func.func @misaligned_address() {
  // expected-error @below {{needs an address that is a multiple of the element size}}
  %0 = npu.alloc at 2 : memref<8xf32, #npu.sram>
  return
}

// -----

func.func @wide_constant() {
  // expected-error @below {{has the unsupported element type 'i128'}}
  %0 = npu.constant dense<1> : tensor<2xi128>
  return
}

// -----

func.func @view_in_sram(%x: memref<8xf32>) {
  // expected-error @below {{cannot change the memory space}}
  %0 = npu.view %x[0] : memref<8xf32> to memref<8xf32, #npu.sram>
  return
}

// -----

func.func @misaligned_view(%x: memref<8xf32>) {
  // expected-error @below {{needs an offset that is a multiple of the element size}}
  %0 = npu.view %x[2] : memref<8xf32> to memref<4xf32>
  return
}

// -----

func.func @long_view(%x: memref<8xf32>) {
  // expected-error @below {{it ends at byte 36 of a buffer of 32}}
  %0 = npu.view %x[4] : memref<8xf32> to memref<8xf32>
  return
}

// -----

func.func @no_slots(%r: memref<0x8xf32>, %n: index) {
  // expected-error @below {{expected a static memref with at least one slot}}
  %0 = npu.pingpong %r[%n] : memref<0x8xf32>
  return
}

// -----

func.func @slot_type(%r: memref<2x8xf32>, %n: index) {
  // expected-error @below {{returns the type of the ring without its first dimension}}
  %0 = "npu.pingpong"(%r, %n) : (memref<2x8xf32>, index) -> memref<4xf32>
  return
}

// -----

func.func @copy_in_layer(%x: memref<8x8xi8>, %y: memref<8x8xi8, #npu.sram>) {
  npu.layer "l" {
    // expected-error @below {{cannot be in a layer}}
    npu.copy %x to %y : memref<8x8xi8>, memref<8x8xi8, #npu.sram>
  }
  return
}

// -----

func.func @async_in_layer(%a: memref<8x8xf32>) {
  npu.layer "l" {
    // expected-error @below {{must block, and take whole buffers and constants, in a layer}}
    %0 = npu.matmul async <mk, kn -> mn> %a, %a into %a : memref<8x8xf32>, memref<8x8xf32>, memref<8x8xf32>
  }
  return
}

// -----

func.func @step_in_layer(%a: memref<8x8xf32>) {
  npu.layer "l" {
    // expected-error @below {{cannot have a step in a layer}}
    npu.matmul <mk, kn -> mn> %a, %a into %a step 1 : memref<8x8xf32>, memref<8x8xf32>, memref<8x8xf32>
  }
  return
}

// -----

func.func @empty_layer() {
  // expected-error @below {{needs a command, and may have only one that is not a map}}
  npu.layer "l" {
    %0 = npu.alloc : memref<8xf32>
  }
  return
}

// -----

func.func @two_products(%a: memref<8x8xf32>) {
  // expected-error @below {{needs a command, and may have only one that is not a map}}
  npu.layer "l" {
    npu.matmul <mk, kn -> mn> %a, %a into %a : memref<8x8xf32>, memref<8x8xf32>, memref<8x8xf32>
    npu.matmul <mk, kn -> mn> %a, %a into %a : memref<8x8xf32>, memref<8x8xf32>, memref<8x8xf32>
  }
  return
}

// -----

func.func @copy_in_group(%x: memref<8x8xi8>, %y: memref<8x8xi8, #npu.sram>) {
  npu.group steps [1] {
    // expected-error @below {{cannot be in a group}}
    npu.copy %x to %y : memref<8x8xi8>, memref<8x8xi8, #npu.sram>
  }
  return
}

// -----

func.func @empty_group() {
  // expected-error @below {{needs a layer, and a positive 32-bit number of steps}}
  npu.group steps [1] {
    %0 = npu.alloc : memref<8xf32, #npu.sram>
  }
  return
}

// -----

func.func @tile_rank() {
  // expected-error @below {{needs a tile size, an offset and a size for each of its 2 extents}}
  npu.tile %n = [%h][%rows] in [8, 8] by [4, 4] {}
  return
}

// -----

func.func @zero_tile() {
  // expected-error @below {{needs extents that are not negative, and positive tile sizes}}
  npu.tile %n = [%h][%rows] in [8] by [0] {}
  return
}

// -----

func.func @halo_stride() {
  // expected-error @below {{needs a positive stride and dilation below 2^30}}
  %0:3 = npu.halo 0[4] stride 0 in 8
  return
}

// -----

func.func @halo_amounts() {
  // expected-error @below {{has amounts that do not match its operands}}
  %0:3 = "npu.halo"() <{amounts = array<i64: 0>, stride = 1, dilation = 1, pad = 0, extent = 8}>
      : () -> (index, index, index)
  return
}

// -----

func.func @blocking_in_chain(%x: memref<8x8xi8>, %y: memref<8x8xi8, #npu.sram>) {
  npu.dma_chain {
    // expected-error @below {{cannot be in a chain, which holds asynchronous descriptors}}
    npu.dma_1d %x[0] to %y[0] size [8] : memref<8x8xi8>, memref<8x8xi8, #npu.sram>
  }
  return
}

// -----

func.func @chain_results(%x: memref<8x8xi8>, %y: memref<8x8xi8, #npu.sram>) {
  // expected-error @below {{must yield a token for each of its results}}
  %0 = npu.dma_chain -> !npu.token {
    %1 = npu.dma_1d async %x[0] to %y[0] size [8] : memref<8x8xi8>, memref<8x8xi8, #npu.sram>
  }
  return
}

// -----

func.func @host_in_sram(%x: memref<8xf32, #npu.sram>) {
  // expected-error @below {{needs dense buffers in DRAM}}
  npu.host "h" %x into %x : memref<8xf32, #npu.sram> -> memref<8xf32, #npu.sram> points 8 ops 1 because "" {
  ^bb0(%t: tensor<8xf32>):
    npu.yield %t : tensor<8xf32>
  }
  return
}

// -----

func.func @host_body(%x: memref<8xf32>) {
  // expected-error @below {{needs a body that takes the contents of its inputs}}
  npu.host "h" %x into %x : memref<8xf32> -> memref<8xf32> points 8 ops 1 because "" {
  ^bb0(%e: f32):
    npu.yield %e : f32
  }
  return
}

// -----

func.func @host_without_outputs() {
  // expected-error @below {{needs an output}}
  "npu.host"() <{name = "h", operandSegmentSizes = array<i32: 0, 0>, ops = 1, points = 1, reason = ""}> ({
    npu.yield
  }) : () -> ()
  return
}

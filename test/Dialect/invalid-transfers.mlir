// RUN: npu-opt %s --split-input-file --verify-diagnostics

// The messages of windows, copies and descriptors.

func.func @element_type(%x: memref<8xcomplex<f32>>, %y: memref<8xcomplex<f32>, #npu.sram>) {
  // expected-error @below {{has the unsupported element type 'complex<f32>'}}
  npu.copy %x to %y : memref<8xcomplex<f32>>, memref<8xcomplex<f32>, #npu.sram>
  return
}

// -----

func.func @memory_space(%x: memref<8xi8, 3>, %y: memref<8xi8, #npu.sram>) {
  // expected-error @below {{needs buffers in DRAM or #npu.sram}}
  npu.copy %x to %y : memref<8xi8, 3>, memref<8xi8, #npu.sram>
  return
}

// -----

func.func @negative_stride(%x: memref<8xi8, strided<[-1]>>, %y: memref<8xi8, #npu.sram>) {
  // expected-error @below {{needs static strides that are not negative}}
  npu.copy %x to %y : memref<8xi8, strided<[-1]>>, memref<8xi8, #npu.sram>
  return
}

// -----

func.func @huge_buffer(%x: memref<4294967297xi8>, %y: memref<8xi8, #npu.sram>) {
  // expected-error @below {{has a buffer of 4294967297 bytes, but the limit is 4294967296}}
  npu.copy %x[0][8] to %y : memref<4294967297xi8>, memref<8xi8, #npu.sram>
  return
}

// -----

func.func @dynamic_shape(%x: memref<?xi8>, %y: memref<8xi8, #npu.sram>) {
  // expected-error @below {{expected a memref of static shape}}
  npu.copy %x to %y : memref<?xi8>, memref<8xi8, #npu.sram>
  return
}

// -----

func.func @window_rank(%x: memref<8x8xi8>, %y: memref<8x8xi8, #npu.sram>) {
  // expected-error @below {{the window has 1 dimensions, but its buffer has 2}}
  npu.copy %x[0][8] to %y : memref<8x8xi8>, memref<8x8xi8, #npu.sram>
  return
}

// -----

func.func @window_sizes(%x: memref<8x8xi8>, %y: memref<8x8xi8, #npu.sram>) {
  // expected-error @below {{expected a list of 2, but got 1}}
  npu.copy %x[0, 0][8] to %y : memref<8x8xi8>, memref<8x8xi8, #npu.sram>
  return
}

// -----

func.func @wrapped_dimension(%x: memref<8x8xi8>, %y: memref<8x8xi8, #npu.sram>) {
  // expected-error @below {{wraps dimension 2 of operand 1, which has 2}}
  npu.copy %x to %y[0, 0][8, 8] wrap 2 : memref<8x8xi8>, memref<8x8xi8, #npu.sram>
  return
}

// -----

func.func @past_the_end(%x: memref<8x8xi8>, %y: memref<8x8xi8, #npu.sram>) {
  // expected-error @below {{the window of operand 0 takes 8 from 1 along dimension 1, which has 8}}
  npu.copy %x[0, 1][8, 8] to %y : memref<8x8xi8>, memref<8x8xi8, #npu.sram>
  return
}

// -----

func.func @negative_offset(%x: memref<8x8xi8>, %y: memref<8x8xi8, #npu.sram>, %n: index) {
  // expected-error @below {{the window of operand 0 takes ? from -1 along dimension 0}}
  npu.copy %x[-1, 0][%n, 8] to %y : memref<8x8xi8>, memref<8x8xi8, #npu.sram>
  return
}

// -----

func.func @same_memory(%x: memref<8x8xi8>) {
  // expected-error @below {{needs one buffer in DRAM and the other in SRAM}}
  npu.copy %x to %x : memref<8x8xi8>, memref<8x8xi8>
  return
}

// -----

func.func @conversion(%x: memref<8xi8>, %y: memref<8xi16, #npu.sram>) {
  // expected-error @below {{cannot change the element type}}
  npu.copy %x to %y : memref<8xi8>, memref<8xi16, #npu.sram>
  return
}

// -----

func.func @sizes_differ(%x: memref<8x8xi8>, %y: memref<8x8xi8, #npu.sram>) {
  // expected-error @below {{needs windows of the same sizes}}
  npu.copy %x[0, 0][4, 8] to %y : memref<8x8xi8>, memref<8x8xi8, #npu.sram>
  return
}

// -----

func.func @too_many_dimensions(%x: memref<1x1x1x1x1x1x1x1x1x1x1xi8>, %y: memref<1x1x1x1x1x1x1x1x1x1x1xi8, #npu.sram>) {
  // expected-error @below {{has more than 10 dimensions}}
  npu.copy %x to %y : memref<1x1x1x1x1x1x1x1x1x1x1xi8>, memref<1x1x1x1x1x1x1x1x1x1x1xi8, #npu.sram>
  return
}

// -----

func.func @negative_amount(%x: memref<8x8xi8>, %y: memref<8x8xi8, #npu.sram>) {
  // expected-error @below {{has the amount -8, but each must be between 0 and 4294967296}}
  npu.dma_2d %x[56] to %y[0] size [8, 8] stride [-8] to [8] : memref<8x8xi8>, memref<8x8xi8, #npu.sram>
  return
}

// -----

func.func @reads_too_far(%x: memref<8x8xi8>, %y: memref<8x8xi8, #npu.sram>) {
  // expected-error @below {{it reads up to element 65 of a buffer of 64}}
  npu.dma_1d %x[1] to %y[0] size [64] : memref<8x8xi8>, memref<8x8xi8, #npu.sram>
  return
}

// -----

func.func @repeats_too_far(%x: memref<8x8xi8>, %y: memref<8x8xi8, #npu.sram>) {
  // expected-error @below {{it writes up to element 68 of a buffer of 64}}
  npu.dma_3d %x[0] to %y[0] size [4, 2, 2] stride [4, 8] to [4, 8] repeat 2 by [16, 52]
      : memref<8x8xi8>, memref<8x8xi8, #npu.sram>
  return
}

// -----

func.func @too_few_amounts(%x: memref<8x8xi8>, %y: memref<8x8xi8, #npu.sram>) {
  // expected-error @below {{has amounts that do not match its operands}}
  "npu.copy"(%x, %y) <{amounts = array<i64: 0>, operandSegmentSizes = array<i32: 2, 0, 0>}>
      : (memref<8x8xi8>, memref<8x8xi8, #npu.sram>) -> ()
  return
}

// -----

func.func @extra_amounts(%x: memref<8x8xi8>, %y: memref<8x8xi8, #npu.sram>) {
  // expected-error @below {{has 4 extra amounts, but needs 3}}
  "npu.dma_1d"(%x, %y) <{amounts = array<i64: 0, 0, 8, 8>, operandSegmentSizes = array<i32: 2, 0, 0>}>
      : (memref<8x8xi8>, memref<8x8xi8, #npu.sram>) -> ()
  return
}

// -----

func.func @one_buffer(%x: memref<8x8xi8>) {
  // expected-error @below {{needs a source and a destination}}
  "npu.dma_1d"(%x) <{amounts = array<i64: 0, 0, 8>, operandSegmentSizes = array<i32: 1, 0, 0>}>
      : (memref<8x8xi8>) -> ()
  return
}

// -----

func.func @broadcast_past_32_bits() {
  // expected-error @below {{needs sizes and strides of at most 2147483647 elements}}
  %y = npu.alloc : memref<4000000000xi8, strided<[0]>, #npu.sram>
  return
}

// -----

func.func @stride_that_overflows() {
  // expected-error @below {{needs sizes and strides of at most 1073741824 elements}}
  %y = npu.alloc : memref<1xf32, strided<[9223372036854775807]>>
  return
}

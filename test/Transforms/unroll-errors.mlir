// RUN: npu-opt %s --npu-unroll --split-input-file --verify-diagnostics

// Programs that have no static meaning.

func.func @out_of_bounds_at_the_last_step(%x: memref<8xf32>) {
  %y = npu.alloc : memref<8xf32, #npu.sram>
  npu.tile %n = [%at][%size] in [10] by [4] {
    // expected-error @below {{the window of operand 0 takes 2 from 8 along dimension 0, which has 8}}
    npu.copy %x[%at][%size] to %y[0][%size] : memref<8xf32>, memref<8xf32, #npu.sram>
  }
  return
}

// -----

func.func @too_many_steps() {
  // expected-error @below {{the program runs for more than the limit of 16777216 steps}}
  npu.tile %n = [%at][%size] in [1000000000000] by [1] {}
  return
}

// -----

func.func @endless() {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %step = arith.subi %c0, %c8 : index
  // expected-error @below {{runs from 0 to 8 by -8, which has no end}}
  scf.for %i = %c0 to %c8 step %step {}
  return
}

// -----

func.func @negative_halo() {
  %at = arith.constant -1 : index
  // expected-error @below {{has an amount that is negative or exceeds 31 bits}}
  %0:3 = npu.halo %at[4] in 8
  return
}

// -----

func.func @untiled(%a: memref<8x8xf32>) {
  // expected-error @below {{the layer has not been tiled; run 'npu-tile' first}}
  npu.layer "l" {
    npu.matmul <mk, kn -> mn> %a, %a into %a : memref<8x8xf32>, memref<8x8xf32>, memref<8x8xf32>
  }
  return
}

// -----

func.func @reads_data(%x: memref<8xf32>) {
  %c0 = arith.constant 0 : index
  // expected-error @below {{cannot be part of an npu program}}
  %0 = memref.load %x[%c0] : memref<8xf32>
  return
}

// -----

func.func @divides_by_zero() {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  // expected-error @below {{does not evaluate to a constant}}
  %0 = arith.divui %c8, %c0 : index
  return
}

// -----

func.func @dynamic_buffer() {
  %c8 = arith.constant 8 : index
  // expected-error @below {{needs a static shape}}
  %0 = memref.alloc(%c8) : memref<?xf32>
  return
}

// -----

func.func @dynamic_subview(%x: memref<8xf32>) {
  %c4 = arith.constant 4 : index
  // expected-error @below {{needs static sizes and strides; put sizes that vary in the command}}
  %0 = memref.subview %x[0][%c4][1] : memref<8xf32> to memref<?xf32, strided<[1]>>
  return
}

// -----

func.func @subview_outside(%x: memref<8xf32>) {
  %c9 = arith.constant 9 : index
  // expected-error @below {{is out of bounds: it starts at 9 of 8}}
  %0 = memref.subview %x[%c9][4][1] : memref<8xf32> to memref<4xf32, strided<[1], offset: ?>>
  return
}

// -----

memref.global "private" @variable : memref<8xf32>
func.func @mutable_global() {
  // expected-error @below {{needs a dense constant in DRAM}}
  %0 = memref.get_global @variable : memref<8xf32>
  return
}

// -----

func.func @empty_descriptor(%x: memref<8xf32>) {
  %y = npu.alloc : memref<8xf32, #npu.sram>
  %0 = npu.copy async %x to %y : memref<8xf32>, memref<8xf32, #npu.sram>
  %1 = npu.copy async %x to %y : memref<8xf32>, memref<8xf32, #npu.sram>
  // expected-error @below {{has an empty descriptor with several dependencies}}
  npu.dma_chain {
    %2 = npu.dma_1d async after(%0, %1) %x[0] to %y[0] size [0] : memref<8xf32>, memref<8xf32, #npu.sram>
  }
  return
}

// -----

func.func @returns_a_number() -> index {
  %c0 = arith.constant 0 : index
  // expected-error @below {{needs buffers, but got 'index'}}
  return %c0 : index
}

// -----

// expected-error @below {{an npu program has one block}}
func.func @branches() {
  cf.br ^next
^next:
  return
}

// -----

// expected-error @below {{argument 0 is 'tensor<8xf32>', but an npu program takes buffers}}
func.func @tensors(%x: tensor<8xf32>) {
  return
}

// RUN: npu-opt %s --split-input-file --verify-diagnostics

// Hand-written IR cannot give work to an engine that would charge too little for it.

!square = memref<8x8xf32, #npu.sram>
func.func @product_on_the_vector_engine(%a: !square, %b: !square, %c: !square) {
  // expected-error @below {{is a convolution or a matrix product of operands 0 and 1}}
  npu.reduce <mk, kn -> mn> %a, %b into %c : !square, !square, !square {
  ^bb0(%x: f32, %y: f32, %sum: f32):
    %0 = math.fma %x, %y, %sum : f32
    npu.yield %0 : f32
  }
  return
}

// -----

!patches = memref<8x4x32xi8, #npu.sram>
// The filter has the letter p, but does not step along it.
!filter = memref<8x4x32xi8, strided<[0, 32, 1]>, #npu.sram>
!sums = memref<8x32xi32, #npu.sram>
func.func @depthwise_on_the_vector_engine(%a: !patches, %b: !filter, %c: !sums) {
  // expected-error @below {{is a convolution or a matrix product of operands 0 and 1}}
  npu.reduce <pkc, pkc -> pc> %a, %b into %c : !patches, !filter, !sums {
  ^bb0(%x: i8, %y: i8, %sum: i32):
    %0 = arith.extsi %x : i8 to i32
    %1 = arith.extsi %y : i8 to i32
    %2 = arith.muli %0, %1 : i32
    %3 = arith.addi %2, %sum : i32
    npu.yield %3 : i32
  }
  return
}

// -----

!square = memref<8x8xf32, #npu.sram>
!transposed = memref<8x8xf32, strided<[1, 8]>, #npu.sram>
func.func @transposed_by_strides(%a: !transposed, %b: !square, %c: !square) {
  // expected-error @below {{needs its input and output in the same layout, but they are 'km' and 'mn'}}
  npu.matmul <mk, kn -> mn> %a, %b into %c : !transposed, !square, !square
  return
}

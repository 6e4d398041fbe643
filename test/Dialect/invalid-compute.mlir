// RUN: npu-opt %s --split-input-file --verify-diagnostics

// The messages of the matrix and vector commands.

func.func @from_dram(%a: memref<8x8xf32, #npu.sram>, %b: memref<8x8xf32>) {
  // expected-error @below {{computes from SRAM only, but operand 1 is in DRAM}}
  npu.matmul <mk, kn -> mn> %a, %b into %a : memref<8x8xf32, #npu.sram>, memref<8x8xf32>, memref<8x8xf32, #npu.sram>
  return
}

// -----

func.func @rank(%a: memref<8x8xf32, #npu.sram>) {
  // expected-error @below {{has the letters 'bmk' for operand 0, whose rank is 2}}
  npu.matmul <bmk, kn -> mn> %a, %a into %a : memref<8x8xf32, #npu.sram>, memref<8x8xf32, #npu.sram>, memref<8x8xf32, #npu.sram>
  return
}

// -----

func.func @extents(%a: memref<8x8xf32, #npu.sram>) {
  // expected-error @below {{has both 4 and 8 as the extent of 'k'}}
  npu.matmul <mk, kn -> mn> %a[0, 0][8, 4], %a into %a
      : memref<8x8xf32, #npu.sram>, memref<8x8xf32, #npu.sram>, memref<8x8xf32, #npu.sram>
  return
}

// -----

func.func @letters_without_operands(%a: memref<f32, #npu.sram>) {
  // expected-error @below {{has letters for 2 operands, but has 1}}
  "npu.map"(%a) <{amounts = array<i64: -1>, dims = #npu.dims<"" -> "">,
                  operandSegmentSizes = array<i32: 1, 0, 0>}> ({}) : (memref<f32, #npu.sram>) -> ()
  return
}

// -----

func.func @doubles(%a: memref<8x8xf64, #npu.sram>) {
  // expected-error @below {{cannot take 'f64' for operand 0}}
  npu.matmul <mk, kn -> mn> %a, %a into %a : memref<8x8xf64, #npu.sram>, memref<8x8xf64, #npu.sram>, memref<8x8xf64, #npu.sram>
  return
}

// -----

func.func @mixed(%a: memref<8x8xf32, #npu.sram>, %b: memref<8x8xi8, #npu.sram>) {
  // expected-error @below {{cannot take 'i8' for operand 1}}
  npu.matmul <mk, kn -> mn> %a, %b into %a
      : memref<8x8xf32, #npu.sram>, memref<8x8xi8, #npu.sram>, memref<8x8xf32, #npu.sram>
  return
}

// -----

func.func @pad_value(%x: memref<8x8x8xf32, #npu.sram>, %w: memref<3x3x8x8xf32, #npu.sram>) {
  // expected-error @below {{needs a 'pad_value' of type 'f32'}}
  npu.conv <hwc, rscf -> hwf> %x, %w into %x {pad_value = 0 : i8}
      : memref<8x8x8xf32, #npu.sram>, memref<3x3x8x8xf32, #npu.sram>, memref<8x8x8xf32, #npu.sram>
  return
}

// -----

func.func @zero_point(%x: memref<8x8x8xf32, #npu.sram>, %w: memref<3x3x8x8xf32, #npu.sram>) {
  // expected-error @below {{has zero points, which only integer products take}}
  npu.conv <hwc, rscf -> hwf> %x, %w into %x {input_zero_point = 1 : i32}
      : memref<8x8x8xf32, #npu.sram>, memref<3x3x8x8xf32, #npu.sram>, memref<8x8x8xf32, #npu.sram>
  return
}

// -----

func.func @unsigned(%x: memref<8x8x8xf32, #npu.sram>, %w: memref<3x3x8x8xf32, #npu.sram>) {
  // expected-error @below {{has an unsigned operand that is neither i8 nor i16}}
  npu.conv <hwc, rscf -> hwf> %x, %w into %x {unsigned_filter}
      : memref<8x8x8xf32, #npu.sram>, memref<3x3x8x8xf32, #npu.sram>, memref<8x8x8xf32, #npu.sram>
  return
}

// -----

func.func @no_filter(%a: memref<8x8xf32, #npu.sram>) {
  // expected-error @below {{takes an input, a filter, an optional start value and one output}}
  npu.matmul <mn -> mn> %a into %a : memref<8x8xf32, #npu.sram>, memref<8x8xf32, #npu.sram>
  return
}

// -----

func.func @zero_stride(%x: memref<8x8x8xf32, #npu.sram>, %w: memref<3x3x8x8xf32, #npu.sram>) {
  // expected-error @below {{needs a positive stride and dilation for each of its 2 axes}}
  npu.conv <hwc, rscf -> hwf> %x, %w into %x stride [1, 0]
      : memref<8x8x8xf32, #npu.sram>, memref<3x3x8x8xf32, #npu.sram>, memref<8x8x8xf32, #npu.sram>
  return
}

// -----

func.func @one_dilation(%x: memref<8x8x8xf32, #npu.sram>, %w: memref<3x3x8x8xf32, #npu.sram>) {
  // expected-error @below {{needs a positive stride and dilation for each of its 2 axes}}
  npu.conv <hwc, rscf -> hwf> %x, %w into %x dilation [2]
      : memref<8x8x8xf32, #npu.sram>, memref<3x3x8x8xf32, #npu.sram>, memref<8x8x8xf32, #npu.sram>
  return
}

// -----

func.func @zero_kernel(%a: memref<8x8xf32, #npu.sram>) {
  // expected-error @below {{needs padding and a positive kernel size within 32 bits}}
  npu.pool max <wc -> wc> %a into %a kernel [0] : memref<8x8xf32, #npu.sram>, memref<8x8xf32, #npu.sram>
  return
}

// -----

func.func @pool_kind(%a: memref<8x8xf32, #npu.sram>) {
  // expected-error @below {{expected 'sum', 'max' or 'min'}}
  npu.pool mean <wc -> wc> %a into %a kernel [2] : memref<8x8xf32, #npu.sram>, memref<8x8xf32, #npu.sram>
  return
}

// -----

func.func @depthwise_sum(%x: memref<8x8x8xf32, #npu.sram>, %w: memref<3x3x8x8xf32, #npu.sram>) {
  // expected-error @below {{does not compute #npu.dims<hwc, rscf -> hwf>}}
  npu.depthwise <hwc, rscf -> hwf> %x, %w into %x
      : memref<8x8x8xf32, #npu.sram>, memref<3x3x8x8xf32, #npu.sram>, memref<8x8x8xf32, #npu.sram>
  return
}

// -----

func.func @layouts(%x: memref<8x8x8xf32, #npu.sram>, %w: memref<3x3x8x8xf32, #npu.sram>) {
  // expected-error @below {{needs its input and output in the same layout, but they are 'hwc' and 'fhw'}}
  npu.conv <hwc, rscf -> fhw> %x, %w into %x
      : memref<8x8x8xf32, #npu.sram>, memref<3x3x8x8xf32, #npu.sram>, memref<8x8x8xf32, #npu.sram>
  return
}

// -----

func.func @transposed_start(%a: memref<8x8xf32, #npu.sram>) {
  // expected-error @below {{starts from a vector along one letter of the output}}
  npu.matmul <mk, kn, nm -> mn> %a, %a, %a into %a
      : memref<8x8xf32, #npu.sram>, memref<8x8xf32, #npu.sram>, memref<8x8xf32, #npu.sram>, memref<8x8xf32, #npu.sram>
  return
}

// -----

func.func @five_outputs(%v: memref<8xf32, #npu.sram>) {
  // expected-error @below {{may have at most 4 outputs, 8 letters, and 16 operands and indices}}
  npu.map <-> c, c, c, c, c> into %v, %v, %v, %v, %v kernel @f
      : memref<8xf32, #npu.sram>, memref<8xf32, #npu.sram>, memref<8xf32, #npu.sram>, memref<8xf32, #npu.sram>, memref<8xf32, #npu.sram>
  return
}

// -----

func.func @part_of_a_table(%v: memref<8xf32, #npu.sram>) {
  // expected-error @below {{needs each table to be a whole, dense buffer}}
  npu.map <* -> c> %v[0][4] into %v kernel @f : memref<8xf32, #npu.sram>, memref<8xf32, #npu.sram>
  return
}

// -----

func.func @outputs_differ(%a: memref<8x8xf32, #npu.sram>, %v: memref<8xf32, #npu.sram>) {
  // expected-error @below {{needs the same letters in all of its outputs}}
  npu.map <-> hw, h> into %a, %v kernel @f : memref<8x8xf32, #npu.sram>, memref<8xf32, #npu.sram>
  return
}

// -----

func.func @map_reduces(%a: memref<8x8xf32, #npu.sram>, %v: memref<8xf32, #npu.sram>) {
  // expected-error @below {{has letters in 'hw' that its output lacks; use 'npu.reduce'}}
  npu.map <hw -> h> %a into %v kernel @f : memref<8x8xf32, #npu.sram>, memref<8xf32, #npu.sram>
  return
}

// -----

func.func @unknown_index(%a: memref<8x8xf32, #npu.sram>) {
  // expected-error @below {{indexes 'c', but its letters are}}
  npu.map <-> hw> into %a index c from [0] kernel @f : memref<8x8xf32, #npu.sram>
  return
}

// -----

func.func @no_body(%a: memref<8x8xf32, #npu.sram>) {
  // expected-error @below {{needs either a body or a kernel}}
  npu.map <-> hw> into %a : memref<8x8xf32, #npu.sram>
  return
}

// -----

func.func @no_kernel(%a: memref<8x8xf32, #npu.sram>) {
  // expected-error @below {{needs @absent to be a function of one block}}
  npu.map <-> hw> into %a kernel @absent : memref<8x8xf32, #npu.sram>
  return
}

// -----

func.func @kernel_type(%a: memref<8x8xf32, #npu.sram>) {
  // expected-error @below {{needs a body of type '() -> f32'}}
  npu.map <-> hw> into %a kernel @kernel_type : memref<8x8xf32, #npu.sram>
  return
}

// -----

func.func @no_accumulator(%a: memref<8x8xf32, #npu.sram>, %v: memref<8xf32, #npu.sram>) {
  // expected-error @below {{needs a body of type '(f32, f32) -> f32'}}
  npu.reduce <hw -> h> %a into %v : memref<8x8xf32, #npu.sram>, memref<8xf32, #npu.sram> {
  ^bb0(%e: f32):
    npu.yield %e : f32
  }
  return
}

// -----

func.func @tensor_in_body(%a: memref<8x8xf32, #npu.sram>) {
  npu.map <hw -> hw> %a into %a : memref<8x8xf32, #npu.sram>, memref<8x8xf32, #npu.sram> {
  ^bb0(%e: f32):
    // expected-error @below {{cannot run on the vector engine}}
    %t = tensor.from_elements %e : tensor<f32>
    npu.yield %e : f32
  }
  return
}

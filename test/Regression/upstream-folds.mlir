// RUN: %check_values %s

// Upstream's canonicaliser, or the folder of one of the ops, changes what each
// of these functions gives.

// A slice with a constant offset reads the column that it names, and not a row.
// GIVEN f32(*range(64))
// GIVES f32(17, 25, 33, 41)
func.func @column(%x: tensor<1x8x8xf32>) -> tensor<1x4xf32> {
  %two = arith.constant 2 : index
  %y = tensor.extract_slice %x[0, %two, 1] [1, 4, 1] [1, 1, 1] : tensor<1x8x8xf32> to tensor<1x4xf32>
  return %y : tensor<1x4xf32>
}

// The same holds on the host, where the data gives the offset.
// GIVEN f32(*range(64)), i32(3)
// GIVES f32(25, 33, 41, 49)
func.func @column_on_host(%x: tensor<1x8x8xf32>, %row: tensor<i32>) -> tensor<1x4xf32> {
  %one = arith.constant 1 : index
  %first = tensor.extract %row[] : tensor<i32>
  %offset = arith.index_cast %first : i32 to index
  %y = tensor.extract_slice %x[0, %offset, %one] [1, 4, 1] [1, 1, 1] : tensor<1x8x8xf32> to tensor<1x4xf32>
  return %y : tensor<1x4xf32>
}

// Slices on the host may have steps along the dimensions that they drop.
// GIVEN i1(1), i8(*range(12))
// GIVES i8(6, 1, 8, 3, 10, 5, 6, 7, 8, 9, 10, 11)
func.func @steps_of_dropped_dimensions(%flag: tensor<i1>, %x: tensor<2x1x6xi8>) -> tensor<2x1x6xi8> {
  %condition = tensor.extract %flag[] : tensor<i1>
  %y = scf.if %condition -> tensor<2x1x6xi8> {
    %row = tensor.extract_slice %x[1, 0, 0] [1, 1, 3] [3, 2, 2] : tensor<2x1x6xi8> to tensor<1x3xi8>
    %moved = tensor.insert_slice %row into %x[0, 0, 0] [1, 1, 3] [2, 3, 2] : tensor<1x3xi8> into tensor<2x1x6xi8>
    scf.yield %moved : tensor<2x1x6xi8>
  } else {
    scf.yield %x : tensor<2x1x6xi8>
  }
  return %y : tensor<2x1x6xi8>
}

// GIVEN f32(1, 2, 3)
// GIVES f32(1, 2)
func.func @unpack_of_one_padded_tile(%x: tensor<1x1x3xf32>) -> tensor<2x1xf32> {
  %empty = tensor.empty() : tensor<2x1xf32>
  %y = linalg.unpack %x inner_dims_pos = [0] inner_tiles = [3] into %empty : tensor<1x1x3xf32> -> tensor<2x1xf32>
  return %y : tensor<2x1xf32>
}

// GIVEN f32(*[0] * 12), f32(1, 2, 3, 4)
// GIVES f32(1, 2, 0, 0, 0, 0, 3, 4, 0, 0, 0, 0)
func.func @insertion_adds_a_middle_dimension(%x: tensor<1x2x2x3xf32>, %part: tensor<1x2x2xf32>) -> tensor<1x2x2x3xf32> {
  %two = arith.constant 2 : index
  %any = tensor.cast %part : tensor<1x2x2xf32> to tensor<1x?x?xf32>
  %y = tensor.insert_slice %any into %x[0, 0, 0, 0] [1, %two, 1, %two] [1, 1, 1, 1] : tensor<1x?x?xf32> into tensor<1x2x2x3xf32>
  return %y : tensor<1x2x2x3xf32>
}

// GIVEN f32(1, 2)
// GIVES f32(0, 0, 1, 0, 2, 0)
func.func @pad_then_strided_insertion(%x: tensor<2xf32>) -> tensor<6xf32> {
  %zero = arith.constant 0.0 : f32
  %padded = tensor.pad %x low[1] high[0] {
  ^bb0(%i: index):
    tensor.yield %zero : f32
  } : tensor<2xf32> to tensor<3xf32>
  %empty = tensor.empty() : tensor<6xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<6xf32>) -> tensor<6xf32>
  %y = tensor.insert_slice %padded into %zeros[0] [3] [2] : tensor<3xf32> into tensor<6xf32>
  return %y : tensor<6xf32>
}

// GIVEN f32(*range(12))
// GIVES f32(*range(8))
func.func @slice_of_unpack(%x: tensor<3x2x2xf32>) -> tensor<2x4xf32> {
  %empty = tensor.empty() : tensor<3x4xf32>
  %all = linalg.unpack %x inner_dims_pos = [1] inner_tiles = [2] into %empty : tensor<3x2x2xf32> -> tensor<3x4xf32>
  %y = tensor.extract_slice %all[0, 0] [2, 4] [1, 1] : tensor<3x4xf32> to tensor<2x4xf32>
  return %y : tensor<2x4xf32>
}

// The padding of a tensor of one value counts although it is no constant.
// GIVEN f32(9)
// GIVES f32(1, 1, 1, 9)
func.func @pack_of_splat(%x: tensor<f32>) -> tensor<2x2xf32> {
  %ones = arith.constant dense<1.0> : tensor<3xf32>
  %padding = tensor.extract %x[] : tensor<f32>
  %empty = tensor.empty() : tensor<2x2xf32>
  %y = linalg.pack %ones padding_value(%padding : f32) inner_dims_pos = [0] inner_tiles = [2] into %empty : tensor<3xf32> -> tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

// GIVEN
// GIVES i32(255, 255)
func.func @copy_of_fill_casts() -> tensor<2xi32> {
  %bits = arith.constant -1 : i8
  %narrow = tensor.empty() : tensor<2xi8>
  %bytes = linalg.fill ins(%bits : i8) outs(%narrow : tensor<2xi8>) -> tensor<2xi8>
  %wide = tensor.empty() : tensor<2xi32>
  %y = linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%bytes : tensor<2xi8>) outs(%wide : tensor<2xi32>) -> tensor<2xi32>
  return %y : tensor<2xi32>
}

// GIVEN i64(5, 300, -200)
// GIVES i64(5, 44, 56)
func.func @index_through_a_byte(%x: tensor<3xi64>) -> tensor<3xi64> {
  %y = linalg.map ins(%x : tensor<3xi64>) outs(%x : tensor<3xi64>) (%v: i64, %unused: i64) {
    %i = arith.index_cast %v : i64 to index
    %byte = arith.index_cast %i : index to i8
    %j = arith.index_cast %byte : i8 to index
    %w = arith.index_cast %j : index to i64
    linalg.yield %w : i64
  }
  return %y : tensor<3xi64>
}

// An unsigned difference is above zero unless its operands are equal.
// GIVEN i64(4, 5, 6)
// GIVES i1(1, 0, 1)
func.func @comparison_of_difference(%x: tensor<3xi64>) -> tensor<3xi1> {
  %empty = tensor.empty() : tensor<3xi1>
  %y = linalg.map ins(%x : tensor<3xi64>) outs(%empty : tensor<3xi1>) (%v: i64, %unused: i1) {
    %i = arith.index_cast %v : i64 to index
    %five = arith.constant 5 : index
    %zero = arith.constant 0 : index
    %difference = index.sub %i, %five
    %above = index.cmp ugt(%difference, %zero)
    linalg.yield %above : i1
  }
  return %y : tensor<3xi1>
}

// GIVEN i64(-2**63, -7)
// GIVES i64(-2**61, -1)
func.func @lowest_index_divided(%x: tensor<2xi64>) -> tensor<2xi64> {
  %y = linalg.map ins(%x : tensor<2xi64>) outs(%x : tensor<2xi64>) (%v: i64, %unused: i64) {
    %i = arith.index_cast %v : i64 to index
    %four = arith.constant 4 : index
    %quotient = index.ceildivs %i, %four
    %w = arith.index_cast %quotient : index to i64
    linalg.yield %w : i64
  }
  return %y : tensor<2xi64>
}

// The first rounding makes a tie of this number, which the second rounds down.
// GIVEN i64(2**60 + 2**36 + 1)
// GIVES i64(2**60)
func.func @rounded_twice(%x: tensor<1xi64>) -> tensor<1xi64> {
  %y = linalg.map ins(%x : tensor<1xi64>) outs(%x : tensor<1xi64>) (%v: i64, %unused: i64) {
    %double = arith.sitofp %v : i64 to f64
    %single = arith.truncf %double : f64 to f32
    %w = arith.fptosi %single : f32 to i64
    linalg.yield %w : i64
  }
  return %y : tensor<1xi64>
}

// A promise that does not hold changes nothing.
// GIVEN i8(100, 3), f32(inf, 2)
// GIVES i8(-28, 3), f32(nan, 0)
func.func @broken_promises(%x: tensor<2xi8>, %reals: tensor<2xf32>) -> (tensor<2xi8>, tensor<2xf32>) {
  %two = arith.constant dense<2> : tensor<2xi8>
  %twice = arith.muli %x, %two overflow<nsw> : tensor<2xi8>
  %y = arith.divsi %twice, %two : tensor<2xi8>
  %zero = arith.constant dense<0.0> : tensor<2xf32>
  %z = arith.mulf %reals, %zero fastmath<fast> : tensor<2xf32>
  return %y, %z : tensor<2xi8>, tensor<2xf32>
}

// The input stays what it was, although the op also accumulates into it.
// GIVEN i32(1, 2), i32(1, 1, 1, 1, 1, 1)
// GIVES i32(4, 8)
func.func @input_is_also_the_init(%x: tensor<2xi32>, %w: tensor<2x3xi32>) -> tensor<2xi32> {
  %y = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
                       iterator_types = ["parallel", "reduction"]}
      ins(%x, %w : tensor<2xi32>, tensor<2x3xi32>) outs(%x : tensor<2xi32>) {
  ^bb0(%a: i32, %b: i32, %sum: i32):
    %larger = arith.maxsi %a, %b : i32
    %next = arith.addi %sum, %larger : i32
    linalg.yield %next : i32
  } -> tensor<2xi32>
  %zero = arith.constant dense<0> : tensor<2xi32>
  %same = arith.addi %y, %zero : tensor<2xi32>
  return %same : tensor<2xi32>
}

// The bounds are further apart than an i8 can count.
// GIVEN i32(0)
// GIVES i32(200)
func.func @wide_loop(%x: tensor<1xi32>) -> tensor<1xi32> {
  %first = arith.constant -100 : i8
  %end = arith.constant 100 : i8
  %step = arith.constant 1 : i8
  %one = arith.constant dense<1> : tensor<1xi32>
  %y = scf.for %i = %first to %end step %step iter_args(%count = %x) -> tensor<1xi32> : i8 {
    %next = arith.addi %count, %one : tensor<1xi32>
    scf.yield %next : tensor<1xi32>
  }
  return %y : tensor<1xi32>
}

// The first region runs four times, and doubles the tensor each time.
// GIVEN f32(1, 3)
// GIVES f32(16, 48)
func.func @while_passes_a_value_twice(%x: tensor<2xf32>) -> tensor<2xf32> {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %three = arith.constant 3 : i32
  %y:4 = scf.while (%i = %zero, %v = %x) : (i32, tensor<2xf32>) -> (i32, i32, tensor<2xf32>, i32) {
    %more = arith.cmpi slt, %i, %three : i32
    %twice = arith.addf %v, %v : tensor<2xf32>
    %next = scf.if %more -> i32 {
      %n = arith.addi %i, %one : i32
      scf.yield %n : i32
    } else {
      scf.yield %three : i32
    }
    scf.condition(%more) %next, %next, %twice, %i : i32, i32, tensor<2xf32>, i32
  } do {
  ^bb0(%a: i32, %b: i32, %w: tensor<2xf32>, %c: i32):
    scf.yield %b, %w : i32, tensor<2xf32>
  }
  return %y#2 : tensor<2xf32>
}

func.func private @quadruple(%x: i32) -> i32 {
  %y = affine.for %i = 0 to 2 iter_args(%sum = %x) -> i32 {
    %twice = arith.addi %sum, %sum : i32
    affine.yield %twice : i32
  }
  return %y : i32
}

func.func private @magnitude(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %is_negative = arith.cmpi slt, %x, %zero : i32
  cf.cond_br %is_negative, ^negate, ^end(%x : i32)
^negate:
  %negated = arith.subi %zero, %x : i32
  cf.br ^end(%negated : i32)
^end(%y: i32):
  return %y : i32
}

// A body may call functions with affine loops and with branches.
// GIVEN i32(1, -2)
// GIVES i32(4, 8)
func.func @calls_in_a_body(%x: tensor<2xi32>) -> tensor<2xi32> {
  %y = linalg.map ins(%x : tensor<2xi32>) outs(%x : tensor<2xi32>) (%v: i32, %unused: i32) {
    %large = func.call @quadruple(%v) : (i32) -> i32
    %w = func.call @magnitude(%large) : (i32) -> i32
    linalg.yield %w : i32
  }
  return %y : tensor<2xi32>
}

// A loop that yields one tensor twice does not overwrite the one with the other.
// GIVEN i32(1, 2), i32(3, 5)
// GIVES i32(6, 10), i32(3, 5)
func.func @one_tensor_yielded_twice(%x: tensor<2xi32>, %y: tensor<2xi32>) -> (tensor<2xi32>, tensor<2xi32>) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %three = arith.constant 3 : i32
  %r:3 = scf.while (%i = %zero, %a = %x, %b = %y) : (i32, tensor<2xi32>, tensor<2xi32>) -> (i32, tensor<2xi32>, tensor<2xi32>) {
    %more = arith.cmpi slt, %i, %three : i32
    %twice = arith.addi %a, %a : tensor<2xi32>
    %next = arith.addi %i, %one : i32
    scf.condition(%more) %next, %twice, %b : i32, tensor<2xi32>, tensor<2xi32>
  } do {
  ^bb0(%i: i32, %a: tensor<2xi32>, %b: tensor<2xi32>):
    scf.yield %i, %b, %b : i32, tensor<2xi32>, tensor<2xi32>
  }
  return %r#1, %r#2 : tensor<2xi32>, tensor<2xi32>
}

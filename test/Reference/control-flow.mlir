// RUN: npu-print-reference %s | FileCheck %s

// An insertion leaves the tensor that it was given as it was.
// CHECK-LABEL: @running_sum
// CHECK-NEXT: tensor<4xi32> [1, 3, 6, 10]
// CHECK-NEXT: tensor<4xi32> [1, 2, 3, 4]
func.func @running_sum() -> (tensor<4xi32>, tensor<4xi32>) {
  %x = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %y = affine.for %i = 1 to 4 iter_args(%sums = %x) -> tensor<4xi32> {
    %before = affine.apply affine_map<(i) -> (i - 1)>(%i)
    %a = tensor.extract %sums[%before] : tensor<4xi32>
    %b = tensor.extract %sums[%i] : tensor<4xi32>
    %sum = arith.addi %a, %b : i32
    %next = tensor.insert %sum into %sums[%i] : tensor<4xi32>
    affine.yield %next : tensor<4xi32>
  }
  return %y, %x : tensor<4xi32>, tensor<4xi32>
}

// CHECK-LABEL: @unsigned_loop
// CHECK-NEXT: tensor<i32> [4]
func.func @unsigned_loop() -> i32 {
  %start = arith.constant 100 : i8
  %end = arith.constant 200 : i8
  %step = arith.constant 30 : i8
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %trips = scf.for unsigned %i = %start to %end step %step iter_args(%n = %zero) -> i32 : i8 {
    %next = arith.addi %n, %one : i32
    scf.yield %next : i32
  }
  return %trips : i32
}

// CHECK-LABEL: @parallel
// CHECK-NEXT: tensor<5xindex> [9, 1, 9, 3, 9]
// CHECK-NEXT: tensor<index> [14]
func.func @parallel() -> (tensor<5xindex>, index) {
  %init = arith.constant dense<9> : tensor<5xindex>
  %y = scf.forall (%i) = (1) to (5) step (2) shared_outs(%out = %init) -> tensor<5xindex> {
    %part = tensor.from_elements %i : tensor<1xindex>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %part into %out[%i] [1] [1] : tensor<1xindex> into tensor<5xindex>
    }
  }
  %one = index.constant 1
  %five = index.constant 5
  %four = index.constant 4
  %sum = scf.parallel (%i) = (%one) to (%five) step (%one) init (%four) -> index {
    scf.reduce(%i : index) {
    ^bb0(%a: index, %b: index):
      %c = index.add %a, %b
      scf.reduce.return %c : index
    }
  }
  return %y, %sum : tensor<5xindex>, index
}

// CHECK-LABEL: @affine_loops
// CHECK-NEXT: tensor<index> [24]
// CHECK-NEXT: tensor<index> [2]
// CHECK-NEXT: tensor<index> [4]
// CHECK-NEXT: tensor<index> [42]
func.func @affine_loops() -> (index, index, index, index) {
  %count = affine.parallel (%i) = (1) to (min(9, 5)) reduce ("muli") -> i32 {
    %factor = arith.index_cast %i : index to i32
    affine.yield %factor : i32
  }
  %product = arith.index_cast %count : i32 to index
  %tens, %ones = affine.delinearize_index %product into (10) : index, index
  %swapped = affine.if affine_set<(i) : (i - 24 == 0)>(%product) -> index {
    %linear = affine.linearize_index [%ones, %tens] by (10) : index
    affine.yield %linear : index
  } else {
    affine.yield %product : index
  }
  return %product, %tens, %ones, %swapped : index, index, index, index
}

ml_program.global private @weights(dense_resource<weights> : tensor<2xi16>) : tensor<2xi16>

func.func private @double(%x: tensor<2xi16>, %times: i32) -> tensor<2xi16> {
  cf.br ^test(%x, %times : tensor<2xi16>, i32)
^test(%v: tensor<2xi16>, %n: i32):
  cf.switch %n : i32, [default: ^again, 0: ^done(%v : tensor<2xi16>)]
^again:
  %one = arith.constant 1 : i32
  %twice = arith.addi %v, %v : tensor<2xi16>
  %left = arith.subi %n, %one : i32
  cf.br ^test(%twice, %left : tensor<2xi16>, i32)
^done(%y: tensor<2xi16>):
  return %y : tensor<2xi16>
}

// CHECK-LABEL: @calls
// CHECK-NEXT: tensor<2xi16> [64, -128]
func.func @calls() -> tensor<2xi16> {
  %w = ml_program.global_load_const @weights : tensor<2xi16>
  %three = arith.constant 3 : i32
  %a = call @double(%w, %three) : (tensor<2xi16>, i32) -> tensor<2xi16>
  %b = call @double(%a, %three) : (tensor<2xi16>, i32) -> tensor<2xi16>
  return %b : tensor<2xi16>
}

// A body with branches runs one point at a time.
// CHECK-LABEL: @branch_in_body
// CHECK-NEXT: tensor<4xindex> [0, 7, 1, 7]
func.func @branch_in_body() -> tensor<4xindex> {
  %y = tensor.generate {
  ^bb0(%i: index):
    %rest = affine.apply affine_map<(i) -> (i mod 2)>(%i)
    %element = scf.index_switch %rest -> index
    case 0 {
      %half = affine.apply affine_map<(i) -> (i floordiv 2)>(%i)
      scf.yield %half : index
    }
    default {
      %seven = index.constant 7
      scf.yield %seven : index
    }
    tensor.yield %element : index
  } : tensor<4xindex>
  return %y : tensor<4xindex>
}

{-#
  dialect_resources: {builtin: {weights: "0x020000000100FEFF"}}
#-}

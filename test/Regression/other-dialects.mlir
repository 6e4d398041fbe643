// RUN: npu-run %s --check --host-fallback=false --entry=constants
// RUN: npu-run %s --check --host-fallback=false --entry=clamp
// RUN: npu-run %s --check --entry=running_sum
// RUN: npu-run %s --check --entry=branches
// RUN: npu-run %s --check --entry=poison
// RUN: npu-run %s --check --entry=destination
// RUN: npu-run %s --check --entry=scatter

// Valid ops that front ends seldom write, and that upstream's passes alone would
// leave behind.

func.func @constants(%x: tensor<9xindex>) -> tensor<9xindex> {
  %five = index.constant 5
  %y = linalg.map ins(%x : tensor<9xindex>) outs(%x : tensor<9xindex>) (%e: index, %o: index) {
    %least = affine.min affine_map<(i) -> (i, 3)>(%e)
    %sum = arith.addi %least, %five : index
    linalg.yield %sum : index
  }
  return %y : tensor<9xindex>
}

func.func @clamp(%x: tensor<9xf32>) -> tensor<9xf32> {
  %low = arith.constant dense<-0.25> : tensor<9xf32>
  %high = arith.constant dense<0.5> : tensor<9xf32>
  %y = math.clampf %x to [%low, %high] : tensor<9xf32>
  return %y : tensor<9xf32>
}

func.func @running_sum(%x: tensor<9xi32>) -> tensor<9xi32> {
  %y = affine.for %i = 1 to 9 iter_args(%sums = %x) -> tensor<9xi32> {
    %before = affine.apply affine_map<(i) -> (i - 1)>(%i)
    %a = tensor.extract %sums[%before] : tensor<9xi32>
    %b = tensor.extract %sums[%i] : tensor<9xi32>
    %sum = arith.addi %a, %b : i32
    %next = tensor.insert %sum into %sums[%i] : tensor<9xi32>
    affine.yield %next : tensor<9xi32>
  }
  return %y : tensor<9xi32>
}

func.func @branches(%x: tensor<9xi32>, %p: i1) -> tensor<9xi32> {
  %y = scf.execute_region -> tensor<9xi32> {
    cf.cond_br %p, ^keep, ^double
  ^keep:
    scf.yield %x : tensor<9xi32>
  ^double:
    %twice = arith.addi %x, %x : tensor<9xi32>
    scf.yield %twice : tensor<9xi32>
  }
  return %y : tensor<9xi32>
}

func.func @poison(%x: tensor<9xi32>, %p: i1) -> tensor<9xi32> {
  %nothing = ub.poison : tensor<9xi32>
  %y = scf.if %p -> tensor<9xi32> {
    %twice = arith.addi %x, %x : tensor<9xi32>
    scf.yield %twice : tensor<9xi32>
  } else {
    scf.yield %nothing : tensor<9xi32>
  }
  return %y : tensor<9xi32>
}

func.func @destination(%x: tensor<9xi32>, %out: tensor<9xi32>) -> tensor<9xi32> {
  %y = bufferization.materialize_in_destination %x in %out : (tensor<9xi32>, tensor<9xi32>) -> tensor<9xi32>
  return %y : tensor<9xi32>
}

func.func @scatter(%x: tensor<2x6x3xf32>, %at: tensor<2x4xi32>, %rows: tensor<2x4x3xf32>) -> tensor<2x6x3xf32> {
  %y = tosa.scatter %x, %at, %rows : (tensor<2x6x3xf32>, tensor<2x4xi32>, tensor<2x4x3xf32>) -> tensor<2x6x3xf32>
  return %y : tensor<2x6x3xf32>
}

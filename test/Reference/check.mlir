// Results that are all NaN are not reported as a match.

// RUN: npu-run %s --entry=only_nan --check 2>&1 | FileCheck %s --check-prefix=NAN --implicit-check-not=match
// NAN: warning: every element of result 0 is NaN or infinite
// NAN: check nothing finite to compare
func.func @only_nan(%x: tensor<64xf32>) -> tensor<64xf32> {
  %k = arith.constant dense<100.0> : tensor<64xf32>
  %s = arith.subf %x, %k : tensor<64xf32>
  %y = math.sqrt %s : tensor<64xf32>
  return %y : tensor<64xf32>
}

// RUN: npu-run %s --entry=one_nan --check 2>&1 | FileCheck %s --check-prefix=ONE
// ONE-NOT: result 0
// ONE: warning: every element of result 1 is NaN or infinite
// ONE: check the results match the reference
func.func @one_nan(%x: tensor<64xf32>) -> (tensor<64xf32>, tensor<64xf32>) {
  %y = call @only_nan(%x) : (tensor<64xf32>) -> tensor<64xf32>
  return %x, %y : tensor<64xf32>, tensor<64xf32>
}

// Floats at the boundary of two integers are found in TOSA, in a function that
// is called, with dynamic shapes, and in IR that is prepared already.

// RUN: npu-run %s --entry=quantises --input-shape=1x64x32 --input-shape=1x32x64 --check | FileCheck %s --check-prefix=ROUNDS
// RUN: npu-opt %s --npu-prepare='entry=quantises input-shapes=1x64x32,1x32x64' -o %t.mlir
// RUN: npu-run %t.mlir --check | FileCheck %s --check-prefix=ROUNDS
// ROUNDS: the results match the reference, but for floats at the boundary of two integers
func.func private @quantise(%x: tensor<1x64x64xf32>) -> tensor<1x64x64xi32> {
  %scale = arith.constant dense<1.0e5> : tensor<1x64x64xf32>
  %scaled = arith.mulf %x, %scale : tensor<1x64x64xf32>
  %whole = tosa.floor %scaled : (tensor<1x64x64xf32>) -> tensor<1x64x64xf32>
  %y = tosa.cast %whole : (tensor<1x64x64xf32>) -> tensor<1x64x64xi32>
  return %y : tensor<1x64x64xi32>
}

func.func @quantises(%x: tensor<1x?x32xf32>, %w: tensor<1x32x64xf32>) -> tensor<1x64x64xi32> {
  %zero = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %sums = tosa.matmul %x, %w, %zero, %zero
      : (tensor<1x?x32xf32>, tensor<1x32x64xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x?x64xf32>
  %static = tensor.cast %sums : tensor<1x?x64xf32> to tensor<1x64x64xf32>
  %y = call @quantise(%static) : (tensor<1x64x64xf32>) -> tensor<1x64x64xi32>
  return %y : tensor<1x64x64xi32>
}

// RUN: rm -rf %t && split-file %s %t && cd %t

// One function is left, with static shapes, and without calls or TOSA.
// RUN: npu-opt calls.mlir --npu-prepare='target=micro entry=main input-shapes=3x8' \
// RUN:   | FileCheck %s --implicit-check-not=func.func --implicit-check-not=tosa --implicit-check-not=call
// CHECK: npu.target = #npu.target<"micro">
// CHECK: func.func @main(%{{.+}}: tensor<3x8xf32>) -> tensor<3x8xf32>
// CHECK: linalg.generic
// CHECK: math.absf

//--- calls.mlir
!rows = tensor<?x8xf32>
func.func private @magnitude(%x: !rows) -> !rows {
  %y = tosa.abs %x : (!rows) -> !rows
  return %y : !rows
}
func.func @main(%x: !rows) -> !rows {
  %y = call @magnitude(%x) : (!rows) -> !rows
  return %y : !rows
}
func.func @other() {
  return
}

//--- half.mlir
// Sums of 16-bit floats are kept in f32, and rounded once.
// RUN: npu-opt half.mlir --npu-prepare | FileCheck %s --check-prefix=HALF
// HALF: outs(%{{.+}} : tensor<8x8xf32>)
// HALF: arith.truncf
// HALF: return %{{.+}} : tensor<8x8xf16>
!half = tensor<8x8xf16>
func.func @main(%a: !half, %b: !half, %c: !half) -> !half {
  %y = linalg.matmul ins(%a, %b : !half, !half) outs(%c : !half) -> !half
  return %y : !half
}

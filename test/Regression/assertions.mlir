// A failed assertion stops the run with its message and place, wherever it is. Most functions take 37
// numbers, which leaves lanes past the end of the row, and assert that they are below 10.

// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %python -c "import numpy; x = numpy.ones(37, 'i4'); numpy.save('good.npy', x); x[36] = 10; numpy.save('bad.npy', x)"
// DEFINE: %{entry} =
// DEFINE: %{flags} = --host-fallback=false
// DEFINE: %{passes} = %run_audited %s --targets=edge --entry=%{entry} --input=good.npy --check %{flags}
// DEFINE: %{fails} = %refused npu-run %s --entry=%{entry} --input=bad.npy %{flags} | FileCheck %s --check-prefix=%{entry}

// REDEFINE: %{entry} = top
// RUN: %{passes} && %{fails}
func.func @top(%x: tensor<37xi32>) -> tensor<37xi32> {
  %last = arith.constant 36 : index
  %ten = arith.constant 10 : i32
  %a = tensor.extract %x[%last] : tensor<37xi32>
  %fits = arith.cmpi slt, %a, %ten : i32
  // top: assertions.mlir:[[@LINE+1]]:3: error: assertion failed: too large
  cf.assert %fits, "too large"
  return %x : tensor<37xi32>
}

// The assertions are free, and the lookup is fused with the sum as it is without them.
// REDEFINE: %{entry} = gather
// RUN: %{passes} --expect='len(layers) == 1' --expect='vector_cycles == 16 + 2' && %{fails}
// RUN: %refused npu-run %s --entry=gather --input=bad.npy --shuffle=1 | FileCheck %s --check-prefix=gather
func.func @gather(%x: tensor<37xi32>) -> tensor<37xi32> {
  %table = arith.constant dense<[9, 8, 7, 6, 5, 4, 3, 2, 1, 0]> : tensor<10xi32>
  %zero = arith.constant 0 : i32
  %ten = arith.constant 10 : i32
  %empty = tensor.empty() : tensor<37xi32>
  %found = linalg.map ins(%x : tensor<37xi32>) outs(%empty : tensor<37xi32>) (%a: i32, %out: i32) {
    %is_set = arith.cmpi ne, %a, %zero : i32
    cf.assert %is_set, "zero"
    %fits = arith.cmpi slt, %a, %ten : i32
    // gather: assertions.mlir:[[@LINE+1]]:5: error: assertion failed: too large
    cf.assert %fits, "too large"
    %index = arith.index_cast %a : i32 to index
    %element = tensor.extract %table[%index] : tensor<10xi32>
    linalg.yield %element : i32
  }
  %y = arith.addi %found, %x : tensor<37xi32>
  return %y : tensor<37xi32>
}

// A sum of products that the vector engine takes keeps its assertion, at no charge.
// REDEFINE: %{entry} = scaled
// RUN: %{passes} --expect='len(layers) == 1' && %{fails}
func.func @scaled(%x: tensor<37xi32>) -> tensor<i32> {
  %ten = arith.constant 10 : i32
  %start = arith.constant dense<0> : tensor<i32>
  %y = linalg.reduce ins(%x : tensor<37xi32>) outs(%start : tensor<i32>) dimensions = [0] (%a: i32, %sum: i32) {
    %fits = arith.cmpi slt, %a, %ten : i32
    // scaled: assertions.mlir:[[@LINE+1]]:5: error: assertion failed: too large
    cf.assert %fits, "too large"
    %term = arith.muli %a, %ten : i32
    %next = arith.addi %sum, %term : i32
    linalg.yield %next : i32
  }
  return %y : tensor<i32>
}

// Two ops have the same body, and nothing uses their results. Only the second sees the last number.
// REDEFINE: %{entry} = unused
// RUN: %{passes} && %{fails}
func.func @unused(%x: tensor<37xi32>) -> tensor<37xi32> {
  %ten = arith.constant 10 : i32
  %head = tensor.extract_slice %x[0] [30] [1] : tensor<37xi32> to tensor<30xi32>
  %tail = tensor.extract_slice %x[7] [30] [1] : tensor<37xi32> to tensor<30xi32>
  %first = linalg.map ins(%head : tensor<30xi32>) outs(%head : tensor<30xi32>) (%a: i32, %out: i32) {
    %fits = arith.cmpi slt, %a, %ten : i32
    cf.assert %fits, "too large"
    linalg.yield %a : i32
  }
  %second = linalg.map ins(%tail : tensor<30xi32>) outs(%tail : tensor<30xi32>) (%a: i32, %out: i32) {
    %fits = arith.cmpi slt, %a, %ten : i32
    // unused: assertions.mlir:[[@LINE+1]]:5: error: assertion failed: too large
    cf.assert %fits, "too large"
    linalg.yield %a : i32
  }
  return %x : tensor<37xi32>
}

// REDEFINE: %{entry} = product
// RUN: %{passes} --expect='macs == 37 * 2' && %{fails}
func.func @product(%x: tensor<37xi32>) -> tensor<2xi32> {
  %ten = arith.constant 10 : i32
  %start = arith.constant dense<0> : tensor<2xi32>
  %row = tensor.expand_shape %x [[0, 1]] output_shape [1, 37] : tensor<37xi32> into tensor<1x37xi32>
  %rows = tensor.concat dim(0) %row, %row : (tensor<1x37xi32>, tensor<1x37xi32>) -> tensor<2x37xi32>
  %y = linalg.generic {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>],
                       iterator_types = ["parallel", "reduction"]}
      ins(%rows, %x : tensor<2x37xi32>, tensor<37xi32>) outs(%start : tensor<2xi32>) {
  ^bb0(%a: i32, %b: i32, %sum: i32):
    %fits = arith.cmpi slt, %b, %ten : i32
    // product: assertions.mlir:[[@LINE+1]]:5: error: assertion failed: too large
    cf.assert %fits, "too large"
    %term = arith.muli %a, %b : i32
    %next = arith.addi %sum, %term : i32
    linalg.yield %next : i32
  } -> tensor<2xi32>
  return %y : tensor<2xi32>
}

// Constants show that this assertion holds, so the op is still only a view.
// REDEFINE: %{entry} = known
// RUN: %{passes} --expect='[layer.name[:4] for layer in layers] == ["copy"]'
func.func @known(%x: tensor<37xi32>) -> tensor<37xi32> {
  %size = arith.constant 37 : index
  %y = linalg.map outs(%x : tensor<37xi32>) (%out: i32) {
    %index = linalg.index 0 : index
    %fits = arith.cmpi slt, %index, %size : index
    cf.assert %fits, "too large"
    %element = tensor.extract %x[%index] : tensor<37xi32>
    linalg.yield %element : i32
  }
  return %y : tensor<37xi32>
}

// The loop would never end from 10. An assertion of false is no error in a branch that is not taken.
// REDEFINE: %{flags} =
// REDEFINE: %{entry} = loop
// RUN: %{passes} && %{fails}
func.func @loop(%x: tensor<37xi32>) -> i32 {
  %last = arith.constant 36 : index
  %false = arith.constant false
  %two = arith.constant 2 : i32
  %nine = arith.constant 9 : i32
  %start = tensor.extract %x[%last] : tensor<37xi32>
  %y = scf.while (%a = %start) : (i32) -> i32 {
    %goes_on = arith.cmpi ne, %a, %nine : i32
    scf.condition(%goes_on) %a : i32
  } do {
  ^bb0(%a: i32):
    %is_past = arith.cmpi sgt, %a, %nine : i32
    scf.if %is_past {
      // loop: assertions.mlir:[[@LINE+1]]:7: error: assertion failed: too large
      cf.assert %false, "too large"
    }
    %next = arith.addi %a, %two : i32
    scf.yield %next : i32
  }
  return %y : i32
}

// RUN: %refused npu-run %s --entry=gather | FileCheck %s --check-prefix=RANDOM
// RANDOM: note: the inputs were random; give real ones with --input

// Every stage prints, parses and still asserts.
// RUN: npu-opt %s --npu-prepare=entry=top --convert-linalg-to-npu --mlir-print-debuginfo -o layers.mlir
// RUN: %refused npu-run layers.mlir --input=bad.npy | FileCheck %s --check-prefix=top
// RUN: npu-opt %s --npu-pipeline=entry=gather --mlir-print-debuginfo -o llvm.mlir
// RUN: %refused npu-run llvm.mlir --input=bad.npy | FileCheck %s --check-prefix=gather

// The convolution skips every other column, but the layer before it must still visit them all.
// RUN: %python -c "import numpy; x = numpy.ones((1, 64, 200, 16), 'f4'); x[0, 0, 49] = 10; numpy.save('image.npy', x)"
// RUN: %refused npu-run %s --entry=strips --target=micro --input=image.npy | FileCheck %s --check-prefix=strips
!image = tensor<1x64x200x16xf32>
!half = tensor<1x32x100x16xf32>
func.func @strips(%x: !image) -> !half {
  %ten = arith.constant 10.0 : f32
  %squares = linalg.map ins(%x : !image) outs(%x : !image) (%a: f32, %out: f32) {
    %fits = arith.cmpf olt, %a, %ten : f32
    // strips: assertions.mlir:[[@LINE+1]]:5: error: assertion failed: too large
    cf.assert %fits, "too large"
    %square = arith.mulf %a, %a : f32
    linalg.yield %square : f32
  }
  %filter = arith.constant dense<0.5> : tensor<1x1x16x16xf32>
  %start = arith.constant dense<0.0> : !half
  %y = linalg.conv_2d_nhwc_hwcf {strides = dense<2> : tensor<2xi64>}
      ins(%squares, %filter : !image, tensor<1x1x16x16xf32>) outs(%start : !half) -> !half
  return %y : !half
}

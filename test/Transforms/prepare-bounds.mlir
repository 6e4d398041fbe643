// RUN: npu-opt %s --npu-prepare --split-input-file --verify-diagnostics

// Accesses that leave their tensors, and that upstream verifies all the same.

func.func @main(%x: tensor<1xf32>, %out: tensor<8x8xf32>) -> tensor<8x8xf32> {
  // expected-error @below {{leaves operand 0, 'tensor<1xf32>'}}
  %y = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i - j)>, affine_map<(i, j) -> (i, j)>],
                       iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<1xf32>) outs(%out : tensor<8x8xf32>) {
  ^bb0(%e: f32, %o: f32):
    linalg.yield %e : f32
  } -> tensor<8x8xf32>
  return %y : tensor<8x8xf32>
}

// -----

func.func @main(%x: tensor<8xf32>, %out: tensor<8x8xf32>) -> tensor<8x8xf32> {
  // expected-error @below {{leaves operand 0, 'tensor<8xf32>'}}
  %y = linalg.generic {indexing_maps = [affine_map<(i, j) -> ((i mod 7) * 1000 + j)>, affine_map<(i, j) -> (i, j)>],
                       iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<8xf32>) outs(%out : tensor<8x8xf32>) {
  ^bb0(%e: f32, %o: f32):
    linalg.yield %e : f32
  } -> tensor<8x8xf32>
  return %y : tensor<8x8xf32>
}

// -----

func.func @main(%x: tensor<5xf32>, %out: tensor<8x8xf32>) -> tensor<8x8xf32> {
  // Each index fits, although the ranges of its terms add up to more.
  %y = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i - (i floordiv 4) * 4 + j mod 2)>, affine_map<(i, j) -> (i, j)>],
                       iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<5xf32>) outs(%out : tensor<8x8xf32>) {
  ^bb0(%e: f32, %o: f32):
    linalg.yield %e : f32
  } -> tensor<8x8xf32>
  return %y : tensor<8x8xf32>
}

// -----

func.func @main(%x: tensor<8xf32>, %n: index) -> tensor<4xf32> {
  // expected-error @below {{the sizes and strides of the slice are not static}}
  %y = tensor.extract_slice %x[0][4][%n] : tensor<8xf32> to tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

func.func @main(%x: tensor<8xf32>, %n: index) -> tensor<4xf32> {
  // expected-error @below {{a slice of 4 elements with a stride of 3 fits nowhere in 8}}
  %y = tensor.extract_slice %x[%n][4][3] : tensor<8xf32> to tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

func.func @main(%x: tensor<8xf32>, %n: index) -> tensor<4xf32> {
  // expected-error @below {{with a stride of -3 fits nowhere in 8}}
  %y = tensor.extract_slice %x[%n][4][-3] : tensor<8xf32> to tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

func.func @main(%x: tensor<8xf32>) -> tensor<4xf32> {
  // expected-error @below {{runs past the start from offset 2; start it at 3 or later}}
  %y = tensor.extract_slice %x[2][4][-1] : tensor<8xf32> to tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

func.func @main(%x: tensor<8x8xf32>, %out: tensor<1xf32>) -> tensor<1xf32> {
  // expected-error @below {{leaves operand 1, 'tensor<1xf32>'}}
  %y = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i - j)>],
                       iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<8x8xf32>) outs(%out : tensor<1xf32>) {
  ^bb0(%e: f32, %o: f32):
    linalg.yield %e : f32
  } -> tensor<1xf32>
  return %y : tensor<1xf32>
}

// RUN: npu-run %s --check --host-fallback=false --target=micro --entry=resize
// RUN: npu-run %s --check --host-fallback=false --target=micro --entry=reverse
// RUN: npu-run %s --check --host-fallback=false --target=micro --entry=gather
// RUN: npu-run %s --check --host-fallback=false --target=micro --entry=mirror

// A resize and a reversal whose sources exceed the target's room for tables run
// in stripes.

func.func @resize(%x: tensor<2x20x20x8xf32>) -> tensor<2x40x40x8xf32> {
  %scale = tosa.const_shape {values = dense<[4, 2, 4, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %offset = tosa.const_shape {values = dense<[-1, -1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %border = tosa.const_shape {values = dense<[1, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %y = tosa.resize %x, %scale, %offset, %border {mode = BILINEAR}
      : (tensor<2x20x20x8xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<2x40x40x8xf32>
  return %y : tensor<2x40x40x8xf32>
}

func.func @reverse(%x: tensor<5000xf32>) -> tensor<5000xf32> {
  %y = tosa.reverse %x {axis = 0 : i32} : (tensor<5000xf32>) -> tensor<5000xf32>
  return %y : tensor<5000xf32>
}

// PyTorch's resizes and paddings take their indices from tensors that are
// computed from constants.
func.func @gather(%x: tensor<6x40x40xf32>) -> tensor<6x80x40xf32> {
  %two = arith.constant 2 : index
  %no_rows = tensor.empty() : tensor<80xindex>
  %rows = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%no_rows : tensor<80xindex>) {
  ^bb0(%out: index):
    %i = linalg.index 0 : index
    %0 = arith.divui %i, %two : index
    linalg.yield %0 : index
  } -> tensor<80xindex>
  %channels = arith.constant dense<[0, 1, 2, 3, 4, 5]> : tensor<6xindex>
  %empty = tensor.empty() : tensor<6x80x40xf32>
  %y = linalg.generic {
      indexing_maps = [affine_map<(c, h, w) -> (c)>, affine_map<(c, h, w) -> (h)>, affine_map<(c, h, w) -> (c, h, w)>],
      iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%channels, %rows : tensor<6xindex>, tensor<80xindex>) outs(%empty : tensor<6x80x40xf32>) {
  ^bb0(%c: index, %h: index, %out: f32):
    %w = linalg.index 2 : index
    %0 = tensor.extract %x[%c, %h, %w] : tensor<6x40x40xf32>
    linalg.yield %0 : f32
  } -> tensor<6x80x40xf32>
  return %y : tensor<6x80x40xf32>
}

// ONNX's reflected padding reverses a few rows with an indexing map.
func.func @mirror(%x: tensor<3x5000xf32>) -> tensor<3x5000xf32> {
  %y = linalg.generic {
      indexing_maps = [affine_map<(h, w) -> (2 - h, w)>, affine_map<(h, w) -> (h, w)>],
      iterator_types = ["parallel", "parallel"]} ins(%x : tensor<3x5000xf32>) outs(%x : tensor<3x5000xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<3x5000xf32>
  return %y : tensor<3x5000xf32>
}

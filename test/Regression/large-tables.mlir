// RUN: npu-run %s --check --host-fallback=false --target=micro --entry=resize
// RUN: npu-run %s --check --host-fallback=false --target=micro --entry=reverse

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

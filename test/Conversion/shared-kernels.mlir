// RUN: echo '{"sram_bytes": 2560}' > %t.json
// RUN: npu-opt %s --npu-pipeline=target=%t.json | FileCheck %s
// RUN: npu-run %s --target=%t.json --check --host-fallback=false

// The hundreds of slices of this resize differ only in where they start, so a
// few functions do the work of all their kernels.

// CHECK-COUNT-3: llvm.func @main.kernel{{[0-9]+}}.shared
// CHECK-NOT: llvm.func @main.kernel{{[0-9]+}}.shared
func.func @main(%x: tensor<1x20x20x8xf32>) -> tensor<1x40x40x8xf32> {
  %scale = tosa.const_shape {values = dense<[4, 2, 4, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %offset = tosa.const_shape {values = dense<[-1, -1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %border = tosa.const_shape {values = dense<[1, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %y = tosa.resize %x, %scale, %offset, %border {mode = BILINEAR}
      : (tensor<1x20x20x8xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x40x40x8xf32>
  return %y : tensor<1x40x40x8xf32>
}

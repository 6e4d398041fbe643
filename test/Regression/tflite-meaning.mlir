// RUN: npu-run %s --output=%t.quantised.npy --output=%t.resized.npy
// RUN: %python -c "import numpy, sys; [print(*numpy.load(f).flat) for f in sys.argv[1:]]" \
// RUN:   %t.quantised.npy %t.resized.npy | FileCheck %s

// What comes from TFLite means what it does there: a quantisation saturates, and
// a resize repeats its borders.

// CHECK:      -128 -125 105 127 127
// CHECK-NEXT: 0 0 0 0 400 400 400 400 1200 1200 1200 1200 1600 1600 1600 1600

module attributes {tfl.schema_version = 3 : i32} {
  func.func @main() -> (tensor<5xi8>, tensor<1x4x4x1xi32>) {
    %real = "tosa.const"() <{values = dense<[-200.0, -130.0, 100.2, 125.0, 1.0e20]> : tensor<5xf32>}> : () -> tensor<5xf32>
    %zero_point = "tosa.const"() <{values = dense<5> : tensor<1xi32>}> : () -> tensor<1xi32>
    %rounded = tosa.cast %real : (tensor<5xf32>) -> tensor<5xi32>
    %shifted = tosa.add %rounded, %zero_point : (tensor<5xi32>, tensor<1xi32>) -> tensor<5xi32>
    %quantised = tosa.cast %shifted : (tensor<5xi32>) -> tensor<5xi8>

    %image = "tosa.const"() <{values = dense<[[[[0], [0]], [[100], [100]]]]> : tensor<1x2x2x1xi8>}> : () -> tensor<1x2x2x1xi8>
    %scale = tosa.const_shape {values = dense<[4, 2, 4, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %offset = tosa.const_shape {values = dense<-1> : tensor<2xindex>} : () -> !tosa.shape<2>
    %border = tosa.const_shape {values = dense<1> : tensor<2xindex>} : () -> !tosa.shape<2>
    %resized = tosa.resize %image, %scale, %offset, %border {mode = BILINEAR}
        : (tensor<1x2x2x1xi8>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x4x4x1xi32>
    return %quantised, %resized : tensor<5xi8>, tensor<1x4x4x1xi32>
  }
}

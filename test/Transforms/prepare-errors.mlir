// RUN: npu-opt %s --npu-prepare --split-input-file --verify-diagnostics

// Valid IR that has no static meaning. Execution/Refusals has more.

func.func private @forever(%x: tensor<8xf32>) -> tensor<8xf32> attributes {no_inline} {
  %y = call @forever(%x) : (tensor<8xf32>) -> tensor<8xf32>
  return %y : tensor<8xf32>
}
func.func @main(%x: tensor<8xf32>) -> tensor<8xf32> {
  // expected-error @below {{@forever cannot be inlined}}
  %y = call @forever(%x) : (tensor<8xf32>) -> tensor<8xf32>
  return %y : tensor<8xf32>
}

// -----

func.func @main(%f: () -> f32) -> f32 {
  // expected-error @below {{the call cannot be inlined; call a function by name}}
  %y = func.call_indirect %f() : () -> f32
  return %y : f32
}

// -----

func.func @main(%x: tensor<8xf32>, %value: f32) -> tensor<9xf32> {
  // expected-error @below {{the padding of -1 is negative}}
  %y = tensor.pad %x low[-1] high[2] {
  ^bb0(%i: index):
    tensor.yield %value : f32
  } : tensor<8xf32> to tensor<9xf32>
  return %y : tensor<9xf32>
}

// -----

func.func @main() -> tensor<8xf32> {
  // expected-error @below {{the resource '__elided__' does not hold the 32 bytes of this constant}}
  %y = arith.constant dense_resource<__elided__> : tensor<8xf32>
  return %y : tensor<8xf32>
}

// -----

func.func @main(%size: index) -> tensor<?xf32> {
  // expected-error @below {{the result of 'tensor.empty' is 'tensor<?xf32>', but shapes must be static}}
  %y = tensor.empty(%size) : tensor<?xf32>
  return %y : tensor<?xf32>
}

// -----

func.func @main(%x: tensor<8xf32>, %value: f32, %before: index) -> tensor<9xf32> {
  // expected-error @below {{the amount of padding is not static}}
  %y = tensor.pad %x low[%before] high[0] {
  ^bb0(%i: index):
    tensor.yield %value : f32
  } : tensor<8xf32> to tensor<9xf32>
  return %y : tensor<9xf32>
}

// -----

func.func @main(%x: tensor<8xf32>) -> tensor<8xf32> {
  %false = arith.constant false
  // expected-error @below {{the assertion 'sizes differ' always fails}}
  cf.assert %false, "sizes differ"
  return %x : tensor<8xf32>
}

// -----

func.func @main(%x: tensor<8xui8>) -> tensor<8xui8> {
  // expected-error @below {{'tosa.maximum' computes on signed integers only}}
  %y = tosa.maximum %x, %x : (tensor<8xui8>, tensor<8xui8>) -> tensor<8xui8>
  return %y : tensor<8xui8>
}

// -----

ml_program.global private @weights(#ml_program.extern<tensor<4xf32>>) : tensor<4xf32>
func.func @main() -> tensor<4xf32> {
  // expected-error @below {{@weights has no value of type 'tensor<4xf32>'; give it one}}
  %weights = ml_program.global_load_const @weights : tensor<4xf32>
  return %weights : tensor<4xf32>
}

// -----

func.func @main(%x: f32) -> f16 {
  // expected-error @below {{the rounding mode 'upward' is unsupported}}
  %y = arith.truncf %x upward : f32 to f16
  return %y : f16
}

// -----

func.func @main(%x: tensor<4xi32>) -> tensor<4xi32> {
  // expected-error @below {{a softmax from 'i32' to 'i32' has no meaning}}
  %y = linalg.softmax dimension(0) ins(%x : tensor<4xi32>) outs(%x : tensor<4xi32>) -> tensor<4xi32>
  return %y : tensor<4xi32>
}

// -----

func.func @main(%x: tensor<4xui8>, %shift: tensor<1xi8>) -> tensor<4xi32> {
  // expected-error @below {{'tosa.mul' computes on signed integers only}}
  %y = tosa.mul %x, %x, %shift : (tensor<4xui8>, tensor<4xui8>, tensor<1xi8>) -> tensor<4xi32>
  return %y : tensor<4xi32>
}

// -----

func.func @main(%x: tensor<4xui8>, %table: tensor<256xi8>) -> tensor<4xi8> {
  // expected-error @below {{'tosa.table' computes on signed integers only}}
  %y = tosa.table %x, %table : (tensor<4xui8>, tensor<256xi8>) -> tensor<4xi8>
  return %y : tensor<4xi8>
}

// -----

func.func @main(%x: index) -> index {
  // expected-error @below {{'affine.apply' cannot be lowered}}
  // expected-error @below {{modulo by non-positive value}}
  %y = affine.apply affine_map<(i) -> (i mod -2)>(%x)
  return %y : index
}

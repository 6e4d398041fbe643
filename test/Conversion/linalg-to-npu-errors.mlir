// RUN: npu-opt %s --convert-linalg-to-npu --split-input-file --verify-diagnostics

// What not even the host can take.

// expected-error @below {{use only tensors and scalars, or only memrefs}}
func.func @mixed(%x: tensor<8xf32>, %y: memref<8xf32>) -> tensor<8xf32> {
  return %x : tensor<8xf32>
}

// -----

// expected-error @below {{the function has several blocks}}
func.func @branches(%x: tensor<8xf32>) -> tensor<8xf32> {
  cf.br ^next
^next:
  return %x : tensor<8xf32>
}

// -----

func.func @vectors(%x: f32) -> f32 {
  // expected-error @below {{works on 'vector<4xf32>', but only tensors and scalars can be compiled}}
  %0 = vector.broadcast %x : f32 to vector<4xf32>
  %1 = vector.reduction <add>, %0 : vector<4xf32> into f32
  return %1 : f32
}

// -----

func.func @endless(%x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %end = arith.constant 10000000000000 : index
  // expected-error @below {{'scf.for' would run on the host for}}
  %y = scf.for %i = %c0 to %end step %c1 iter_args(%sum = %x) -> f32 {
    %0 = arith.addf %sum, %x : f32
    scf.yield %0 : f32
  }
  return %y : f32
}

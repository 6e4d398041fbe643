// RUN: npu-opt %s --npu-offload --split-input-file --verify-diagnostics

// expected-error @below {{a function without a body cannot be offloaded}}
func.func private @declared(tensor<4xf32>) attributes {npu.offload}

// -----

func.func @bufferized(%x: memref<4xf32>, %y: memref<4xf32>) attributes {npu.offload} {
  // expected-error @below {{@bufferized computes on buffers; offload it before bufferization}}
  linalg.copy ins(%x : memref<4xf32>) outs(%y : memref<4xf32>)
  return
}

// -----

// expected-error @below {{shapes must be static}}
func.func @dynamic(%x: tensor<?xf32>) -> tensor<?xf32> attributes {npu.offload} {
  return %x : tensor<?xf32>
}

// -----

// expected-error @below {{@copy needs this name for a function of the C library or the runtime}}
func.func private @npu_run()

func.func @copy(%x: tensor<4xf32>) -> tensor<4xf32> attributes {npu.offload} {
  return %x : tensor<4xf32>
}

// -----

// expected-error @below {{'npu.offload' must be a unit attribute on a 'func.func'}}
module attributes {npu.offload} {}

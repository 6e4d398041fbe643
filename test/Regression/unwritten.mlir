// Reading DRAM that nothing wrote stops the run, and so does leaving a result unwritten.

// RUN: %refused npu-run %s --entry=scratch | FileCheck %s --check-prefix=SCRATCH
func.func @scratch() -> memref<32xf32> {
  %y = npu.alloc : memref<32xf32>
  %scratch = npu.alloc : memref<32xf32>
  %tile = npu.alloc : memref<32xf32, #npu.sram>
  // SCRATCH: unwritten.mlir:[[@LINE+1]]:3: error: this load reads bytes [0, 128) of DRAM scratch, which nothing has written
  npu.copy %scratch to %tile : memref<32xf32>, memref<32xf32, #npu.sram>
  npu.copy %tile to %y : memref<32xf32, #npu.sram>, memref<32xf32>
  return %y : memref<32xf32>
}

// RUN: %refused npu-run %s --entry=half --timing-only | FileCheck %s --check-prefix=HALF
// HALF: unwritten.mlir:[[@LINE+1]]:1: error: the program ends, but nothing has written bytes [128, 256) of result 0
func.func @half(%x: memref<32xf32>) -> memref<64xf32> {
  %y = npu.alloc : memref<64xf32>
  %tile = npu.alloc : memref<32xf32, #npu.sram>
  npu.copy %x to %tile : memref<32xf32>, memref<32xf32, #npu.sram>
  npu.copy %tile to %y[0][32] : memref<32xf32, #npu.sram>, memref<64xf32>
  return %y : memref<64xf32>
}

// RUN: %refused npu-run %s --entry=host | FileCheck %s --check-prefix=HOST
func.func @host() -> memref<f32> {
  %y = npu.alloc : memref<f32>
  %scratch = npu.alloc : memref<f32>
  // HOST: unwritten.mlir:[[@LINE+1]]:3: error: this host op reads bytes [0, 4) of DRAM scratch, which nothing has written
  npu.host "copy" %scratch into %y : memref<f32> -> memref<f32> points 1 ops 1 because "" {
  ^bb0(%value: f32):
    npu.yield %value : f32
  }
  return %y : memref<f32>
}

// A compiled program does neither: the elements of a tensor.empty are zeros, on the engines and on the host.
// RUN: npu-run %s --entry=empty --shuffle=1 --output=%t.0.npy --output=%t.1.npy --output=%t.2.npy
// RUN: %python -c "import numpy, sys; print([numpy.load(f'{sys.argv[1]}.{i}.npy').tolist()[-1] for i in range(3)])" %t \
// RUN:   | FileCheck %s --check-prefix=EMPTY
// EMPTY: [0, 0, 0]
func.func @empty(%x: tensor<4xi32>) -> (tensor<8xi32>, tensor<8xi32>, tensor<8xi32>) {
  %empty = tensor.empty() : tensor<8xi32>
  // These have eight elements between them, but they overlap.
  %first = tensor.insert_slice %x into %empty[0] [4] [1] : tensor<4xi32> into tensor<8xi32>
  %second = tensor.insert_slice %x into %first[2] [4] [1] : tensor<4xi32> into tensor<8xi32>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %last = scf.for %i = %c0 to %c4 step %c1 iter_args(%out = %second) -> tensor<8xi32> {
    %fresh = tensor.empty() : tensor<8xi32>
    %element = tensor.extract %out[%i] : tensor<8xi32>
    %next = tensor.insert %element into %fresh[%i] : tensor<8xi32>
    scf.yield %next : tensor<8xi32>
  }
  return %empty, %second, %last : tensor<8xi32>, tensor<8xi32>, tensor<8xi32>
}

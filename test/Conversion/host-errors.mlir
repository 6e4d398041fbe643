// RUN: npu-opt %s --convert-npu-to-runtime --split-input-file --verify-diagnostics

// A host op reaches memory only in ways that are checked or clamped.

func.func @main(%x: memref<i32>) {
  %y = npu.alloc at 0 : memref<i32>
  npu.host "op" %x into %y : memref<i32> -> memref<i32> points 1 ops 1 because "" {
  ^bb0(%e: i32):
    // expected-error @below {{'memref.alloca' could reach any memory}}
    %buffer = memref.alloca() : memref<8xi32>
    npu.yield %e : i32
  }
  return
}

// -----

func.func @main(%x: memref<i32>) {
  %y = npu.alloc at 0 : memref<i32>
  npu.host "op" %x into %y : memref<i32> -> memref<i32> points 1 ops 1 because "" {
  ^bb0(%e: i32):
    // expected-error @below {{'llvm.inttoptr' could reach any memory}}
    %pointer = llvm.inttoptr %e : i32 to !llvm.ptr
    npu.yield %e : i32
  }
  return
}

// -----

func.func @main(%x: memref<i32>) {
  %y = npu.alloc at 0 : memref<i32>
  npu.host "op" %x into %y : memref<i32> -> memref<i32> points 1 ops 1 because "" {
  ^bb0(%e: i32):
    %c0 = arith.constant 0 : index
    %t = tensor.empty() : tensor<2xi32>
    // expected-error @below {{'vector.transfer_read' could reach any memory}}
    %v = vector.transfer_read %t[%c0], %e {in_bounds = [true]} : tensor<2xi32>, vector<64xi32>
    npu.yield %e : i32
  }
  return
}

// -----

func.func @main(%x: memref<i32>) {
  %y = npu.alloc at 0 : memref<i32>
  npu.host "op" %x into %y : memref<i32> -> memref<i32> points 1 ops 1 because "" {
  ^bb0(%e: i32):
    %c0 = arith.constant 0 : index
    %t = tensor.empty() : tensor<0xi32>
    // expected-error @below {{'tensor.insert' indexes a tensor without elements}}
    %u = tensor.insert %e into %t[%c0] : tensor<0xi32>
    npu.yield %e : i32
  }
  return
}

// -----

func.func @main(%x: memref<i32>) {
  %y = npu.alloc at 0 : memref<i32>
  npu.host "op" %x into %y : memref<i32> -> memref<i32> points 1 ops 1 because "" {
  ^bb0(%e: i32):
    %t = tensor.empty() : tensor<4xi32>
    %at = tensor.empty() : tensor<2x1xindex>
    // expected-error @below {{'tensor.gather' has no lowering for the host in upstream MLIR; write it with}}
    %u = tensor.gather %t[%at] gather_dims([0]) : (tensor<4xi32>, tensor<2x1xindex>) -> tensor<2xi32>
    npu.yield %e : i32
  }
  return
}

// -----

func.func @main(%x: memref<i32>) {
  // expected-error @below {{output 0 of the host op is a constant or an argument}}
  npu.host "op"() into %x : () -> memref<i32> points 1 ops 1 because "" {
    %one = arith.constant 1 : i32
    npu.yield %one : i32
  }
  return
}

// -----

func.func @main(%x: memref<i32>) {
  %y = npu.constant dense<1> : tensor<i32>
  // expected-error @below {{output 0 of the host op is a constant or an argument}}
  npu.host "op" %x into %y : memref<i32> -> memref<i32> points 1 ops 1 because "" {
  ^bb0(%e: i32):
    npu.yield %e : i32
  }
  return
}

// -----

func.func @main() {
  %x = npu.alloc at 0 : memref<2xi32>
  %y = npu.alloc at 4 : memref<2xi32>
  // expected-error @below {{output 0 of the host op overlaps operand 0}}
  npu.host "op" %x into %y : memref<2xi32> -> memref<2xi32> points 1 ops 1 because "" {
  ^bb0(%t: tensor<2xi32>):
    npu.yield %t : tensor<2xi32>
  }
  return
}

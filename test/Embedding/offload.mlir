// RUN: npu-opt %s --npu-offload=target=micro | FileCheck %s

// A marked function keeps its name and type, and the rest is left as it was.

// CHECK: module attributes {npu.host_code}

// CHECK-LABEL: func.func private @helper
// CHECK-NEXT:    math.absf
func.func private @helper(%x: tensor<8xf32>) -> tensor<8xf32> {
  %y = math.absf %x : tensor<8xf32>
  return %y : tensor<8xf32>
}

// CHECK:       llvm.func @first.run({{.*}}micro
// CHECK:         llvm.call @npu_run
// CHECK:       func.func private @first.buffers({{.*}}) attributes {no_inline}
// CHECK:         llvm.call @npu_acquire
// CHECK:         llvm.call @first.run
// CHECK-NEXT:    llvm.call @npu_release
// CHECK-LABEL: func.func private @first(%arg0: tensor<8xf32>) -> tensor<?xf32> attributes {mine} {
// CHECK-NEXT:    %[[X:.+]] = bufferization.to_buffer %arg0 read_only
// CHECK-NEXT:    %[[Y:.+]] = memref.alloc() : memref<8xf32>
// CHECK-NEXT:    call @first.buffers(%[[X]], %[[Y]])
// CHECK-NEXT:    bufferization.to_tensor %[[Y]] restrict writable
// CHECK-NEXT:    tensor.cast
func.func private @first(%x: tensor<8xf32>) -> tensor<?xf32> attributes {npu.offload, mine} {
  %y = call @helper(%x) : (tensor<8xf32>) -> tensor<8xf32>
  %z = tensor.cast %y : tensor<8xf32> to tensor<?xf32>
  return %z : tensor<?xf32>
}

// A marked function that calls another is one program with it.

// CHECK-LABEL: func.func @second(
// CHECK-NOT:     @first
// CHECK:         call @second.buffers
func.func @second(%x: tensor<8xf32>) -> tensor<?xf32> attributes {npu.offload} {
  %y = call @first(%x) : (tensor<8xf32>) -> tensor<?xf32>
  return %y : tensor<?xf32>
}

// CHECK-LABEL: func.func @host
// CHECK-NEXT:    call @first
// CHECK-NEXT:    tosa.negate
func.func @host(%x: tensor<8xf32>, %zero: tensor<1xf32>) -> tensor<?xf32> {
  %y = call @first(%x) : (tensor<8xf32>) -> tensor<?xf32>
  %z = tosa.negate %y, %zero, %zero : (tensor<?xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?xf32>
  return %z : tensor<?xf32>
}

// npu-run takes one of them, before the pipeline or after it.

// RUN: npu-run %s --entry=first --check
// RUN: npu-opt %s --npu-offload | npu-run - --entry=second
// RUN: %refused npu-run %s | FileCheck %s --check-prefix=CHOOSE
// CHOOSE: error: choose one with --entry: first, second

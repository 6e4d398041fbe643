// A host op pays for every trip of every loop in it, however the loop is spelled.

// DEFINE: %{run} = %run_audited %s --targets=edge
// RUN: %{run} --entry=plain --check --expect='host_cycles == 3 * 4096' --expect='not cycles_are_lower_bound'
// RUN: %{run} --entry=forall --check --expect='host_cycles == 3 * 4096'
// RUN: %{run} --entry=slices --check --expect='host_cycles == 3 * 4096'
// RUN: %{run} --entry=parallel --check --expect='host_cycles == 64 * 64 * 3'
// RUN: %{run} --entry=loop_in_body --timing-only --expect='host_cycles == 1024 * 100001 * 4' --expect='not cycles_are_lower_bound'
// RUN: %{run} --entry=constant_start --check --expect='host_cycles == 1024 * (2 + 4)'
// RUN: %{run} --entry=outer_value --check --expect='host_cycles == 1024 * (4 + 10)'
// RUN: %{run} --entry=claims_nothing --expect='host_cycles == 32**3 * 2'

func.func @plain(%x: tensor<4096xi8>) -> tensor<4096xi8> {
  %empty = tensor.empty() : tensor<4096xi8>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %end = arith.constant 4096 : index
  %y = scf.for %i = %c0 to %end step %c1 iter_args(%out = %empty) -> tensor<4096xi8> {
    %a = tensor.extract %x[%i] : tensor<4096xi8>
    %b = arith.muli %a, %a : i8
    %next = tensor.insert %b into %out[%i] : tensor<4096xi8>
    scf.yield %next : tensor<4096xi8>
  }
  return %y : tensor<4096xi8>
}

func.func @forall(%x: tensor<4096xi8>) -> tensor<4096xi8> {
  %empty = tensor.empty() : tensor<4096xi8>
  %y = scf.forall (%i) in (4096) shared_outs(%out = %empty) -> tensor<4096xi8> {
    %a = tensor.extract %x[%i] : tensor<4096xi8>
    %b = arith.muli %a, %a : i8
    %one = tensor.from_elements %b : tensor<1xi8>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %one into %out[%i] [1] [1] : tensor<1xi8> into tensor<4096xi8>
    }
  }
  return %y : tensor<4096xi8>
}

func.func @slices(%x: tensor<4096xi8>) -> tensor<4096xi8> {
  %empty = tensor.empty() : tensor<4096xi8>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %end = arith.constant 4096 : index
  %y = scf.for %i = %c0 to %end step %c1 iter_args(%out = %empty) -> tensor<4096xi8> {
    %slice = tensor.extract_slice %x[%i] [1] [1] : tensor<4096xi8> to tensor<1xi8>
    %a = tensor.extract %slice[%c0] : tensor<1xi8>
    %b = arith.muli %a, %a : i8
    %one = tensor.from_elements %b : tensor<1xi8>
    %next = tensor.insert_slice %one into %out[%i] [1] [1] : tensor<1xi8> into tensor<4096xi8>
    scf.yield %next : tensor<4096xi8>
  }
  return %y : tensor<4096xi8>
}

func.func @parallel(%x: tensor<64x64xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %end = arith.constant 64 : index
  %zero = arith.constant 0 : i32
  %y = scf.parallel (%i, %j) = (%c0, %c0) to (%end, %end) step (%c1, %c1) init (%zero) -> i32 {
    %a = tensor.extract %x[%i, %j] : tensor<64x64xi32>
    %b = arith.muli %a, %a : i32
    scf.reduce(%b : i32) {
    ^bb0(%lhs: i32, %rhs: i32):
      %sum = arith.addi %lhs, %rhs : i32
      scf.reduce.return %sum : i32
    }
  }
  return %y : i32
}

func.func @loop_in_body(%x: tensor<1024xf32>) -> tensor<1024xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %end = arith.constant 100001 : index
  %y = linalg.map ins(%x : tensor<1024xf32>) outs(%x : tensor<1024xf32>) (%a: f32, %out: f32) {
    %last = scf.for %i = %c0 to %end step %c1 iter_args(%value = %a) -> f32 {
      %next = math.cos %value : f32
      scf.yield %next : f32
    }
    linalg.yield %last : f32
  }
  return %y : tensor<1024xf32>
}

// The loop has only constant operands, but its body reads %a. So neither it nor the tanh is invariant.
func.func @constant_start(%x: tensor<1024xf32>) -> tensor<1024xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %zero = arith.constant 0.0 : f32
  %y = linalg.map ins(%x : tensor<1024xf32>) outs(%x : tensor<1024xf32>) (%a: f32, %out: f32) {
    %last = scf.for %i = %c0 to %c2 step %c1 iter_args(%sum = %zero) -> f32 {
      %next = arith.addf %sum, %a : f32
      scf.yield %next : f32
    }
    %result = math.tanh %last : f32
    linalg.yield %result : f32
  }
  return %y : tensor<1024xf32>
}

// The inner loop does not change the tanh, which is paid once for each point.
func.func @outer_value(%x: tensor<1024xf32>) -> tensor<1024xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %end = arith.constant 10 : index
  %y = linalg.map ins(%x : tensor<1024xf32>) outs(%x : tensor<1024xf32>) (%a: f32, %out: f32) {
    %last = scf.for %i = %c0 to %end step %c1 iter_args(%sum = %a) -> f32 {
      %term = math.tanh %a : f32
      %next = arith.addf %sum, %term : f32
      scf.yield %next : f32
    }
    linalg.yield %last : f32
  }
  return %y : tensor<1024xf32>
}

// The number of trips does not fit in the counter's type.
// RUN: npu-opt %s --convert-linalg-to-npu | FileCheck %s
// CHECK-LABEL: @narrow_counter
// CHECK: npu.host {{.*}} points 200 ops 4
func.func @narrow_counter(%x: f32) -> f32 {
  %from = arith.constant -100 : i8
  %to = arith.constant 100 : i8
  %c1 = arith.constant 1 : i8
  %y = scf.for %i = %from to %to step %c1 iter_args(%value = %x) -> f32 : i8 {
    %next = math.cos %value : f32
    scf.yield %next : f32
  }
  return %y : f32
}

func.func @claims_nothing(%a: memref<32x32xf64>) -> memref<32x32xf64> {
  %y = npu.alloc : memref<32x32xf64>
  npu.host "product" %a into %y : memref<32x32xf64> -> memref<32x32xf64> points 0 ops 0 because "f64" {
  ^bb0(%t: tensor<32x32xf64>):
    %product = linalg.matmul ins(%t, %t : tensor<32x32xf64>, tensor<32x32xf64>)
        outs(%t : tensor<32x32xf64>) -> tensor<32x32xf64>
    npu.yield %product : tensor<32x32xf64>
  }
  return %y : memref<32x32xf64>
}

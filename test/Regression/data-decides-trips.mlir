// A run pays for the trips that it made. Without data, the total is marked as a lower bound.

// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %python -c "import numpy; [numpy.save(f'{n}.npy', numpy.int64(n)) for n in (0, 1000)]"
// DEFINE: %{run} = %run_audited %s --targets=edge

// RUN: %{run} --entry=while --input=1000.npy --check --expect='host_cycles == 1000 * 4 + 1' --expect='not cycles_are_lower_bound'
// RUN: %{run} --entry=for --input=1000.npy --repeat=2 --expect='host_cycles == 1000 * 10 * 2'
// RUN: %{run} --entry=branch --input=1000.npy --expect='host_cycles == 1 + 500 * 2'
// RUN: %{run} --entry=branch --input=0.npy --expect='host_cycles < 5'

// RUN: %{run} --entry=for --timing-only --expect='cycles_are_lower_bound'
// RUN: npu-run %s --entry=while --timing-only | FileCheck %s
// CHECK:      cycles {{.*}} on the host)
// CHECK-NEXT: a lower bound

func.func @while(%n: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %last:2 = scf.while (%i = %zero, %a = %n) : (i64, i64) -> (i64, i64) {
    %goes_on = arith.cmpi slt, %i, %n : i64
    scf.condition(%goes_on) %i, %a : i64, i64
  } do {
  ^bb0(%i: i64, %a: i64):
    %j = arith.addi %i, %one : i64
    %square = arith.muli %a, %a : i64
    %next = arith.xori %square, %j : i64
    scf.yield %j, %next : i64, i64
  }
  return %last#1 : i64
}

func.func @for(%n: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %ten = arith.constant 10 : i64
  %y = scf.for %i = %zero to %n step %one iter_args(%a = %n) -> i64 : i64 {
    %last = scf.for %j = %zero to %ten step %one iter_args(%b = %a) -> i64 : i64 {
      %square = arith.muli %b, %b : i64
      %next = arith.addi %square, %i : i64
      scf.yield %next : i64
    }
    scf.yield %last : i64
  }
  return %y : i64
}

// The loop's bounds are constants, but data decides whether it runs.
func.func @branch(%n: tensor<i64>) -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %end = arith.constant 500 : i64
  %false = arith.constant dense<0> : tensor<i64>
  %flags = arith.cmpi ne, %n, %false : tensor<i64>
  %flag = tensor.extract %flags[] : tensor<i1>
  %y = scf.if %flag -> i64 {
    %last = scf.for %i = %zero to %end step %one iter_args(%a = %one) -> i64 : i64 {
      %square = arith.muli %a, %a : i64
      %next = arith.addi %square, %i : i64
      scf.yield %next : i64
    }
    scf.yield %last : i64
  } else {
    scf.yield %zero : i64
  }
  return %y : i64
}

// RUN: npu-opt %s --npu-expand-math | FileCheck %s

// No transcendental of f32 is left for the C library. Those of f64 are.

// CHECK-LABEL: @single
// CHECK-NOT: math.{{exp|log|tanh|erf|sin}}
// CHECK: return
func.func @single(%x: vector<8xf32>) -> vector<8xf32> {
  %0 = math.exp %x : vector<8xf32>
  %1 = math.log %0 : vector<8xf32>
  %2 = math.tanh %1 : vector<8xf32>
  %3 = math.erf %2 : vector<8xf32>
  %4 = math.sin %3 : vector<8xf32>
  return %4 : vector<8xf32>
}

// CHECK-LABEL: @double
// CHECK-NEXT: math.exp
func.func @double(%x: f64) -> f64 {
  %0 = math.exp %x : f64
  return %0 : f64
}

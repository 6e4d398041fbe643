// RUN: npu-run %s --check --host-fallback=false --entry=small
// RUN: npu-run %s --check --host-fallback=false --entry=near_overflow
// RUN: npu-run %s --check --host-fallback=false --entry=large
// RUN: npu-run %s --check --host-fallback=false --entry=outside
// RUN: npu-run %s --check --host-fallback=false --entry=infinite
// RUN: npu-run %s --check --host-fallback=false --entry=denormal
// RUN: npu-run %s --check --host-fallback=false --entry=axes

// Transcendentals match the C library near 0, near overflow and at infinity.
// Their arguments depend on an input, so that nothing is folded.

func.func @small(%a: tensor<2xf32>) -> tensor<2xf32> {
  %one = arith.divf %a, %a : tensor<2xf32>
  %values = arith.constant dense<[1.0e-5, -3.0e-5]> : tensor<2xf32>
  %x = arith.mulf %values, %one : tensor<2xf32>
  %y = math.sinh %x : tensor<2xf32>
  return %y : tensor<2xf32>
}

func.func @near_overflow(%a: tensor<2xf32>) -> tensor<2xf32> {
  %one = arith.divf %a, %a : tensor<2xf32>
  %values = arith.constant dense<[89.3, -89.0]> : tensor<2xf32>
  %x = arith.mulf %values, %one : tensor<2xf32>
  %y = math.cosh %x : tensor<2xf32>
  return %y : tensor<2xf32>
}

func.func @large(%a: tensor<2xf32>) -> tensor<2xf32> {
  %one = arith.divf %a, %a : tensor<2xf32>
  %values = arith.constant dense<[1.0e30, -1.0e20]> : tensor<2xf32>
  %x = arith.mulf %values, %one : tensor<2xf32>
  %y = math.asinh %x : tensor<2xf32>
  return %y : tensor<2xf32>
}

func.func @outside(%a: tensor<2xf32>) -> tensor<2xf32> {
  %one = arith.divf %a, %a : tensor<2xf32>
  %values = arith.constant dense<[-4000.0, 1.0e30]> : tensor<2xf32>
  %x = arith.mulf %values, %one : tensor<2xf32>
  %y = math.acosh %x : tensor<2xf32>
  return %y : tensor<2xf32>
}

func.func @infinite(%a: tensor<2xf32>) -> tensor<2xf32> {
  %one = arith.divf %a, %a : tensor<2xf32>
  %values = arith.constant dense<[0x7F800000, -8.0]> : tensor<2xf32>
  %x = arith.mulf %values, %one : tensor<2xf32>
  %y = math.cbrt %x : tensor<2xf32>
  return %y : tensor<2xf32>
}

func.func @denormal(%a: tensor<2xf32>) -> tensor<2xf32> {
  %one = arith.divf %a, %a : tensor<2xf32>
  %values = arith.constant dense<[1.0e-42, 0.0]> : tensor<2xf32>
  %x = arith.mulf %values, %one : tensor<2xf32>
  %y = math.log %x : tensor<2xf32>
  return %y : tensor<2xf32>
}

func.func @axes(%a: tensor<3xf32>) -> tensor<3xf32> {
  %one = arith.divf %a, %a : tensor<3xf32>
  %values = arith.constant dense<[0.0, -0.0, 0x7F800000]> : tensor<3xf32>
  %x = arith.mulf %values, %one : tensor<3xf32>
  %z = arith.constant dense<[0.0, -1.0, 0x7F800000]> : tensor<3xf32>
  %y = math.atan2 %x, %z : tensor<3xf32>
  return %y : tensor<3xf32>
}

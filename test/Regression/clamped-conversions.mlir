// RUN: npu-run %s --output=%t.0.npy --output=%t.1.npy --output=%t.2.npy
// RUN: %python %S/../Tools/show.py %t.0.npy %t.1.npy %t.2.npy | FileCheck %s

// A conversion keeps the meaning of a clamp before it, and NaN still gives 0.
// CHECK:      [0, -100, 90, -100, 90, -3, 7]
// CHECK-NEXT: [0, 5, 90, 5, 90, 5, 7]
// CHECK-NEXT: [0, -2147483648, 2147483647, -2147483648, 300, -3, 7]

!reals = tensor<7xf32>

func.func private @clamp(%x: !reals, %low: f32, %high: f32) -> tensor<7xi32> {
  %init = tensor.empty() : tensor<7xi32>
  %y = linalg.map ins(%x : !reals) outs(%init : tensor<7xi32>) (%e: f32, %o: i32) {
    %above = arith.maximumf %e, %low : f32
    %within = arith.minimumf %above, %high : f32
    %integer = arith.fptosi %within : f32 to i32
    linalg.yield %integer : i32
  }
  return %y : tensor<7xi32>
}

func.func @main(%any: i1) -> (tensor<7xi32>, tensor<7xi32>, tensor<7xi32>) {
  // The choice hides the values from the folder.
  %values = arith.constant dense<[0x7FC00000, 0xFF800000, 0x7F800000, -1.0e15, 300.0, -3.5, 7.9]> : !reals
  %same = arith.constant dense<[0x7FC00000, 0xFF800000, 0x7F800000, -2.0e15, 300.5, -3.6, 7.8]> : !reals
  %x = arith.select %any, %values, %same : !reals
  %minus100 = arith.constant -100.0 : f32
  %five = arith.constant 5.0 : f32
  %ninety = arith.constant 90.0 : f32
  %tiny = arith.constant -1.0e20 : f32
  %huge = arith.constant 1.0e20 : f32
  %a = call @clamp(%x, %minus100, %ninety) : (!reals, f32, f32) -> tensor<7xi32>
  %b = call @clamp(%x, %five, %ninety) : (!reals, f32, f32) -> tensor<7xi32>
  %c = call @clamp(%x, %tiny, %huge) : (!reals, f32, f32) -> tensor<7xi32>
  return %a, %b, %c : tensor<7xi32>, tensor<7xi32>, tensor<7xi32>
}

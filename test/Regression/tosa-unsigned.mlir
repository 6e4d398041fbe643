// RUN: not npu-run %s 2>&1 | FileCheck %s

// The lowering drops signs, so an op that depends on one is refused instead of
// computed wrongly.

func.func @main(%x: tensor<9xui8>) -> tensor<9xf32> {
  // CHECK: :[[@LINE+1]]:8: error: 'tosa.cast' computes on signed integers only
  %y = tosa.cast %x : (tensor<9xui8>) -> tensor<9xf32>
  return %y : tensor<9xf32>
}

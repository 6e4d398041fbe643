// RUN: not npu-print-reference %s 2>&1 >/dev/null | FileCheck %s

func.func @unknown_op() -> tensor<1x1xi32> {
  %x = arith.constant dense<1> : tensor<4xi32>
  %at = arith.constant dense<0> : tensor<1x1xindex>
  // CHECK: :[[@LINE+1]]:8: error: --check cannot check 'tensor.gather', since the reference does not know this op
  %y = tensor.gather %x[%at] gather_dims([0]) : (tensor<4xi32>, tensor<1x1xindex>) -> tensor<1x1xi32>
  return %y : tensor<1x1xi32>
}

func.func @unknown_type() -> f8E5M2 {
  %x = arith.constant 1.0 : f32
  // CHECK: :[[@LINE+1]]:8: error: --check cannot check 'arith.truncf', since the reference does not know values of type 'f8E5M2'
  %y = arith.truncf %x : f32 to f8E5M2
  return %y : f8E5M2
}

func.func @assertion() {
  %no = arith.constant false
  // CHECK: :[[@LINE+1]]:3: error: the assertion 'x is small' fails in the reference
  cf.assert %no, "x is small"
  return
}

func.func @recursion() {
  // CHECK: :[[@LINE+1]]:3: error: --check cannot check the call of @recursion; remove its recursion
  call @recursion() : () -> ()
  return
}

func.func @elided() -> tensor<4xi32> {
  // CHECK: :[[@LINE+1]]:8: error: --check cannot check 'arith.constant', since it has no constant value
  %x = arith.constant dense_resource<__elided__> : tensor<4xi32>
  return %x : tensor<4xi32>
}

func.func @misfit() -> tensor<?xi32> {
  %two = index.constant 2
  %three = index.constant 3
  %a = tensor.empty(%two) : tensor<?xi32>
  %b = tensor.empty(%three) : tensor<?xi32>
  // CHECK: :[[@LINE+1]]:8: error: in the reference, the shapes [2] and [3] do not fit this op
  %y = linalg.copy ins(%a : tensor<?xi32>) outs(%b : tensor<?xi32>) -> tensor<?xi32>
  return %y : tensor<?xi32>
}

func.func @wrong_cast() -> tensor<3xi32> {
  %two = index.constant 2
  %a = tensor.empty(%two) : tensor<?xi32>
  // CHECK: :[[@LINE+1]]:8: error: in the reference, a value of type 'tensor<3xi32>' has the shape [2]
  %y = tensor.cast %a : tensor<?xi32> to tensor<3xi32>
  return %y : tensor<3xi32>
}

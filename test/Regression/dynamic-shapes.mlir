// RUN: npu-run %s --check --host-fallback=false --input-shape=3x4

// Static shapes spread through the ops for which upstream's canonicalisation
// infers none.

func.func @main(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %both = tensor.concat dim(0) %x, %x : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
  %soft = linalg.softmax dimension(1) ins(%both : tensor<?x?xf32>) outs(%both : tensor<?x?xf32>) -> tensor<?x?xf32>
  %shape = arith.constant dense<[2, 12]> : tensor<2xi64>
  %y = tensor.reshape %soft(%shape) : (tensor<?x?xf32>, tensor<2xi64>) -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// RUN: npu-run %s --check | FileCheck %s

// Whatever offsets the data gives, slices on the host stay in their tensors.

// CHECK: the results match the reference
func.func @main(%x: tensor<8xi32>, %at: index) -> (tensor<4xi32>, tensor<4xi32>, tensor<8xi32>) {
  %step = arith.constant 100000000000 : index
  %far = arith.muli %at, %step : index
  %backwards = tensor.extract_slice %x[%far][4][-2] : tensor<8xi32> to tensor<4xi32>
  %repeated = tensor.extract_slice %x[%far][4][0] : tensor<8xi32> to tensor<4xi32>
  %written = scf.forall (%i) in (2) shared_outs(%out = %x) -> tensor<8xi32> {
    %at_i = arith.muli %far, %i : index
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %backwards into %out[%at_i][4][1] : tensor<4xi32> into tensor<8xi32>
    }
  }
  return %backwards, %repeated, %written : tensor<4xi32>, tensor<4xi32>, tensor<8xi32>
}

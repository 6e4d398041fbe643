// RUN: npu-run %s --check --host-fallback=false

// Unsigned tensors at the boundary become signless ones on the vector engine.

func.func @main(%x: tensor<9xui8>) -> tensor<9xui8> {
  %signless = tensor.bitcast %x : tensor<9xui8> to tensor<9xi8>
  %twice = arith.addi %signless, %signless : tensor<9xi8>
  %y = builtin.unrealized_conversion_cast %twice : tensor<9xi8> to tensor<9xui8>
  return %y : tensor<9xui8>
}

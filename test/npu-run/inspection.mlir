// RUN: rm -rf %t && mkdir %t && cd %t

// A layer of the source is a run of ops with one name. Names are made safe for
// files, and kept whole in the index.

// RUN: npu-run %s --entry=named --dump-layers=named --output=y.npy
// RUN: ls named | FileCheck %s --check-prefix=NAMED
// RUN: FileCheck %s --check-prefix=INDEX < named/layers.json
// RUN: cmp y.npy named/0001_.._block_abs.npy
// NAMED:      0000_block_dense.npy
// NAMED-NEXT: 0001_.._block_abs.npy
// NAMED-NEXT: layers.json
// INDEX:      "file": "0000_block_dense.npy"
// INDEX-NEXT: "location": "net.py:3:4"
// INDEX-NEXT: "name": "block/dense"
func.func @named(%x: tensor<4x8xf32>, %w: tensor<8x8xf32>) -> tensor<4x8xf32> {
  %sums = linalg.matmul ins(%x, %w : tensor<4x8xf32>, tensor<8x8xf32>) outs(%x : tensor<4x8xf32>) -> tensor<4x8xf32>
      loc("block/dense"("net.py":3:4))
  %biased = arith.addf %sums, %x : tensor<4x8xf32> loc("block/dense"("net.py":3:4))
  %y = math.absf %biased : tensor<4x8xf32> loc("../block/abs")
  return %y : tensor<4x8xf32>
}

// Without names, the layers are the rows of the report.

// RUN: npu-run %S/../Inputs/two-layers.mlir --dump-layers=plain > plain.txt
// RUN: ls plain >> plain.txt && FileCheck %s --check-prefix=PLAIN < plain.txt
// PLAIN: {{^}}[[FIRST:[a-z]+_0]]{{ }}
// PLAIN: 0000_[[FIRST]].npy

// The matrix engine fuses each product with its sum, so the residue of one that
// cancels differs from the reference. The layers are dumped even so.

// RUN: %refused npu-run %s --entry=cancels --check --dump-layers=cancels --output=never.npy \
// RUN:   | FileCheck %s --check-prefix=CANCELS
// RUN: test -f cancels/0002_residue.npy && not test -f never.npy
// CANCELS: error: layer 'residue' is the first that does not match the reference: {{[0-9]+}} of 64 elements differ
// CANCELS: note: result 0 does not match the reference
func.func @cancels(%x: tensor<64x1xf32>) -> tensor<64x1xf32> {
  %w = arith.constant dense<-0.3> : tensor<1x1xf32>
  %factor = arith.constant dense<0.3> : tensor<64x1xf32>
  %a = math.absf %x : tensor<64x1xf32> loc("magnitude")
  %b = arith.mulf %a, %factor : tensor<64x1xf32> loc("product")
  %c = linalg.matmul ins(%a, %w : tensor<64x1xf32>, tensor<1x1xf32>) outs(%b : tensor<64x1xf32>) -> tensor<64x1xf32> loc("residue")
  %y = arith.negf %c : tensor<64x1xf32> loc("negation")
  return %y : tensor<64x1xf32>
}

// An integer may differ where its float is at a boundary, and with it all that
// follows.

// RUN: npu-run %s --entry=quantises --check | FileCheck %s --check-prefix=ROUNDS
// ROUNDS: the results match the reference, but for floats at the boundary of two integers
func.func @quantises(%x: tensor<64x32xf32>, %w: tensor<32x64xf32>) -> tensor<64x64xi32> {
  %zeros = arith.constant dense<0.0> : tensor<64x64xf32>
  %scale = arith.constant dense<1.0e5> : tensor<64x64xf32>
  %sums = linalg.matmul ins(%x, %w : tensor<64x32xf32>, tensor<32x64xf32>) outs(%zeros : tensor<64x64xf32>) -> tensor<64x64xf32>
  %scaled = arith.mulf %sums, %scale : tensor<64x64xf32>
  %rounded = arith.fptosi %scaled : tensor<64x64xf32> to tensor<64x64xi32>
  %y = arith.muli %rounded, %rounded : tensor<64x64xi32>
  return %y : tensor<64x64xi32>
}

// RUN: %refused npu-run %s --entry=named --timing-only --dump-layers=timed | FileCheck %s --check-prefix=TIMED
// TIMED: error: --timing-only computes no values for --check, --output or --dump-layers

// RUN: %refused npu-run %examples/pingpong.mlir --dump-layers=buffers | FileCheck %s --check-prefix=BUFFERS
// BUFFERS: error: only a function on tensors has layers to dump

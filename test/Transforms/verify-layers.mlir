// RUN: npu-opt %s --npu-verify --split-input-file --verify-diagnostics | FileCheck %s

// Layers are checked as they would be tiled, and stay as they are.

// CHECK: npu.layer "fits" {
!buffer = memref<1024x1024xf32>
func.func @main(%x: !buffer) -> !buffer {
  %y = npu.alloc : !buffer
  npu.layer "fits" {
    npu.map <ij -> ij> %x into %y : !buffer, !buffer {
    ^bb0(%a: f32):
      npu.yield %a : f32
    }
  }
  return %y : !buffer
}

// -----

!buffer = memref<1024x1024xf32>
func.func @main(%x: !buffer) -> !buffer {
  %y = npu.alloc : !buffer
  // expected-error @+2 {{layer 'large' needs 524288 bytes of SRAM}}
  // expected-note @+1 {{its buffers take input 2 x 131072, output 2 x 131072}}
  npu.layer "large" plan <loops [i = 32], buffers [2 per i, 2 per i]> {
    npu.map <ij -> ij> %x into %y : !buffer, !buffer {
    ^bb0(%a: f32):
      npu.yield %a : f32
    }
  }
  return %y : !buffer
}

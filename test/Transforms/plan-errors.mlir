// RUN: npu-opt %s --npu-plan=fuse=false --split-input-file --verify-diagnostics

// Layers that cannot be planned.

func.func @too_large(%a: memref<256x256xf32>, %b: memref<256x256xf32>, %c: memref<256x256xf32>) {
  // expected-note @+2 {{its buffers take input 1 x 262144}}
  // expected-error @below {{needs 786432 bytes of SRAM, but the target has 260096 free; use smaller tiles or fewer buffers, or set 'sram_bytes' to at least 788480}}
  npu.layer "l" plan <loops [], buffers [once, once, once]> {
    npu.matmul <mk, kn -> mn> %a, %b into %c : memref<256x256xf32>, memref<256x256xf32>, memref<256x256xf32>
  }
  return
}

// -----

func.func @overwrites_its_input(%a: memref<64x64xf32>) {
  npu.layer "l" {
    // expected-error @below {{uses a buffer that its layer writes, other than element for element}}
    npu.map <nm -> mn> %a into %a : memref<64x64xf32>, memref<64x64xf32> {
    ^bb0(%e: f32):
      npu.yield %e : f32
    }
  }
  return
}

// -----

func.func @unwritten(%a: memref<64x64xf32>) {
  npu.layer "l" {
    %t = npu.alloc : memref<64x64xf32>
    // expected-error @below {{reads a buffer of its layer that nothing has written}}
    npu.map <mn -> mn> %t into %a : memref<64x64xf32>, memref<64x64xf32> {
    ^bb0(%e: f32):
      npu.yield %e : f32
    }
  }
  return
}

// -----

func.func @empty(%a: memref<0x8xf32>, %b: memref<0x8xf32>) {
  npu.layer "l" {
    // expected-error @below {{has an empty operand, which a layer may not}}
    npu.map <mn -> mn> %a into %b : memref<0x8xf32>, memref<0x8xf32> {
    ^bb0(%e: f32):
      npu.yield %e : f32
    }
  }
  return
}

// -----

func.func @extents_differ(%a: memref<64x64xf32>, %b: memref<64x64xf32>, %c: memref<64x64xf32>, %d: memref<8x8xf32>, %e: memref<8x8xf32>) {
  npu.layer "l" {
    npu.matmul <mk, kn -> mn> %a, %b into %c : memref<64x64xf32>, memref<64x64xf32>, memref<64x64xf32>
    // expected-error @below {{does not agree with its layer on the letter 'm'}}
    npu.map <mn -> mn> %d into %e : memref<8x8xf32>, memref<8x8xf32> {
    ^bb0(%e: f32):
      npu.yield %e : f32
    }
  }
  return
}

// -----

func.func @map_over_the_reduction(%a: memref<64x64xf32>, %b: memref<64x64xf32>, %c: memref<64x64xf32>, %d: memref<64x64xf32>) {
  npu.layer "l" {
    npu.matmul <mk, kn -> mn> %a, %b into %c : memref<64x64xf32>, memref<64x64xf32>, memref<64x64xf32>
    // expected-error @below {{must have the letters of its layer's output}}
    npu.map <mk -> mk> %a into %d : memref<64x64xf32>, memref<64x64xf32> {
    ^bb0(%e: f32):
      npu.yield %e : f32
    }
  }
  return
}

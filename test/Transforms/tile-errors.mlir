// RUN: npu-opt %s --npu-tile --split-input-file --verify-diagnostics

// Plans that do not apply to their layers.

func.func @no_plan(%a: memref<64x64xf32>, %b: memref<64x64xf32>, %c: memref<64x64xf32>) {
  // expected-error @below {{the layer has no plan; run 'npu-plan' first}}
  npu.layer "l" {
    npu.matmul <mk, kn -> mn> %a, %b into %c : memref<64x64xf32>, memref<64x64xf32>, memref<64x64xf32>
  }
  return
}

// -----

func.func @unknown_loop(%a: memref<64x64xf32>, %b: memref<64x64xf32>, %c: memref<64x64xf32>) {
  // expected-error @below {{'h' is no loop of the layer, or is given twice}}
  npu.layer "l" plan <loops [h = 8], buffers [once, once, once]> {
    npu.matmul <mk, kn -> mn> %a, %b into %c : memref<64x64xf32>, memref<64x64xf32>, memref<64x64xf32>
  }
  return
}

// -----

func.func @reduction_outside(%a: memref<64x64xf32>, %b: memref<64x64xf32>, %c: memref<64x64xf32>) {
  // expected-error @below {{'m' is inside a reduction; list reductions last}}
  npu.layer "l" plan <loops [k = 8, m = 8], buffers [once, once, once]> {
    npu.matmul <mk, kn -> mn> %a, %b into %c : memref<64x64xf32>, memref<64x64xf32>, memref<64x64xf32>
  }
  return
}

// -----

func.func @too_few_buffers(%a: memref<64x64xf32>, %b: memref<64x64xf32>, %c: memref<64x64xf32>) {
  // expected-error @below {{it has 2 buffers, but the layer has 3 operands}}
  npu.layer "l" plan <loops [m = 8], buffers [once, once]> {
    npu.matmul <mk, kn -> mn> %a, %b into %c : memref<64x64xf32>, memref<64x64xf32>, memref<64x64xf32>
  }
  return
}

// -----

func.func @missing_buffer(%a: memref<64x64xf32>, %b: memref<64x64xf32>, %c: memref<64x64xf32>) {
  // expected-error @below {{buffer 1 is needed, but is 'none'}}
  npu.layer "l" plan <loops [m = 8], buffers [once, none, once]> {
    npu.matmul <mk, kn -> mn> %a, %b into %c : memref<64x64xf32>, memref<64x64xf32>, memref<64x64xf32>
  }
  return
}

// -----

func.func @needless_buffer(%a: memref<64x64xf32, #npu.sram>, %b: memref<64x64xf32>, %c: memref<64x64xf32>) {
  // expected-error @below {{buffer 0 is not needed; make it 'none'}}
  npu.layer "l" plan <loops [m = 8], buffers [once, once, once]> {
    npu.matmul <mk, kn -> mn> %a, %b into %c : memref<64x64xf32, #npu.sram>, memref<64x64xf32>, memref<64x64xf32>
  }
  return
}

// -----

func.func @untiled_loop(%a: memref<64x64xf32>, %b: memref<64x64xf32>, %c: memref<64x64xf32>) {
  // expected-error @below {{buffer 1 is per 'n', which is not a tiled loop}}
  npu.layer "l" plan <loops [m = 8], buffers [once, 2 per n, once]> {
    npu.matmul <mk, kn -> mn> %a, %b into %c : memref<64x64xf32>, memref<64x64xf32>, memref<64x64xf32>
  }
  return
}

// -----

func.func @short_lived_output(%a: memref<64x64xf32>, %b: memref<64x64xf32>, %c: memref<64x64xf32>) {
  // expected-error @below {{buffer 2 is per 'k', but must last through the reduction}}
  npu.layer "l" plan <loops [m = 8, k = 8], buffers [once, once, 2 per k]> {
    npu.matmul <mk, kn -> mn> %a, %b into %c : memref<64x64xf32>, memref<64x64xf32>, memref<64x64xf32>
  }
  return
}

// -----

func.func @no_halo(%a: memref<64x64xf32>, %b: memref<64x64xf32>, %c: memref<64x64xf32>) {
  // expected-error @below {{buffer 0 is rolling, but has no halo along 'm'}}
  npu.layer "l" plan <loops [m = 8], buffers [2 per m rolling, once, once]> {
    npu.matmul <mk, kn -> mn> %a, %b into %c : memref<64x64xf32>, memref<64x64xf32>, memref<64x64xf32>
  }
  return
}

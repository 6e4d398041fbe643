// Double buffering by hand: y = x * x, in 8 tiles of 8 rows.
//
//   npu-run examples/pingpong.mlir --trace=trace.json
//
// While the vector engine works on one slot of each ring, the DMA engine fills
// and empties the other. Without the `npu.wait` at the top of the loop, the run
// stops with a race that names both commands.

!matrix = memref<64x1024xf32>
!tile = memref<8x1024xf32, #npu.sram>
!ring = memref<2x8x1024xf32, #npu.sram>

func.func @main(%x: !matrix) -> !matrix {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = arith.constant 8 : index
  %steps = arith.constant 8 : index
  %y = npu.alloc : !matrix
  %inputs = npu.alloc : !ring
  %outputs = npu.alloc : !ring

  // Start the first load. No store is under way yet.
  %first = npu.pingpong %inputs[%c0] : !ring
  %first_loaded = npu.copy async %x[0, 0][8, 1024] to %first : !matrix, !tile
  %nothing = npu.ready

  scf.for %n = %c0 to %steps step %c1
      iter_args(%loaded = %first_loaded, %emptied = %nothing, %emptying = %nothing)
      -> (!npu.token, !npu.token, !npu.token) {
    // This step's input has arrived, and its output slot has been stored.
    npu.wait %loaded, %emptied

    // Start to load the next tile into the other slot, unless this is the last.
    %next = arith.addi %n, %c1 : index
    %has_next = arith.cmpi ult, %next, %steps : index
    %next_loaded = scf.if %has_next -> !npu.token {
      %next_row = arith.muli %next, %rows : index
      %other = npu.pingpong %inputs[%next] : !ring
      %token = npu.copy async %x[%next_row, 0][8, 1024] to %other : !matrix, !tile
      scf.yield %token : !npu.token
    } else {
      scf.yield %nothing : !npu.token
    }

    // Compute meanwhile. The command blocks, so its input slot is free after it.
    %in = npu.pingpong %inputs[%n] : !ring
    %out = npu.pingpong %outputs[%n] : !ring
    npu.map <hw -> hw> %in into %out : !tile, !tile {
    ^bb0(%element: f32):
      %square = arith.mulf %element, %element : f32
      npu.yield %square : f32
    }

    %row = arith.muli %n, %rows : index
    %stored = npu.copy async %out to %y[%row, 0][8, 1024] : !tile, !matrix

    // Swap: the next step takes the slots that this one did not.
    scf.yield %next_loaded, %emptying, %stored : !npu.token, !npu.token, !npu.token
  }
  return %y : !matrix
}

// RUN: npu-opt %s --npu-tile --split-input-file --verify-diagnostics

// Plans that each apply to their layer, but would give wrong results as a group.

!rows = memref<16x8xi32>
!taps = memref<3x8xi32>
!ring = memref<16x8xi32, #npu.sram>
func.func @too_few_shared_loops(%x: !rows, %f: !taps, %y: !rows) {
  // expected-error @below {{do not fit together: each needs a shared loop for each of its steps}}
  npu.group steps [2, 17] {
    %t = npu.alloc : !ring
    npu.layer "a" plan <loops [h = 1 every 1], buffers [2 per h, once, none]> {
      npu.depthwise <hc, rc -> hc> %x, %f into %t pad [1] : !rows, !taps, !ring
    }
    npu.layer "b" plan <loops [h = 1 every 1 from -1], buffers [none, once, 2 per h]> {
      npu.depthwise <hc, rc -> hc> %t, %f into %y pad [1] : !ring, !taps, !rows
    }
  }
  return
}

// -----

!rows = memref<16x8xi32>
!taps = memref<3x8xi32>
!ring = memref<16x8xi32, #npu.sram>
func.func @unwritten_ring(%x: !rows, %f: !taps, %y: !rows, %z: !rows) {
  // expected-error @below {{do not fit together: a layer reads a buffer of the group that nothing has written}}
  npu.group steps [17] {
    %t = npu.alloc : !ring
    npu.layer "a" plan <loops [h = 1 every 1], buffers [2 per h, once, 2 per h]> {
      npu.depthwise <hc, rc -> hc> %x, %f into %z pad [1] : !rows, !taps, !rows
    }
    npu.layer "b" plan <loops [h = 1 every 1 from -1], buffers [none, once, 2 per h]> {
      npu.depthwise <hc, rc -> hc> %t, %f into %y pad [1] : !ring, !taps, !rows
    }
  }
  return
}

// -----

!rows = memref<16x8xi32>
!taps = memref<3x8xi32>
func.func @readers_out_of_step(%x: !rows, %f: !taps, %y: !rows, %z: !rows) {
  // expected-error @below {{do not fit together: an input has no buffer, and no ring can serve all of its readers}}
  npu.group steps [17] {
    npu.layer "a" plan <loops [h = 2 every 2 from -2], buffers [none, once, 2 per h]> {
      npu.depthwise <hc, rc -> hc> %x, %f into %z pad [1] : !rows, !taps, !rows
    }
    npu.layer "b" plan <loops [h = 1 every 1 from -1], buffers [none, once, 2 per h]> {
      npu.depthwise <hc, rc -> hc> %x, %f into %y pad [1] : !rows, !taps, !rows
    }
  }
  return
}

// -----

!rows = memref<16x8xi32>
!taps = memref<3x8xi32>
!ring = memref<16x8xi32, #npu.sram>
func.func @other_step(%x: !rows, %f: !taps, %y: !rows) {
  // expected-error @below {{do not fit together: a layer steps through a tensor otherwise than the layer that writes it}}
  npu.group steps [17] {
    %t = npu.alloc : !ring
    npu.layer "a" plan <loops [h = 2 every 2], buffers [2 per h, once, none]> {
      npu.depthwise <hc, rc -> hc> %x, %f into %t pad [1] : !rows, !taps, !ring
    }
    npu.layer "b" plan <loops [h = 1 every 1 from -1], buffers [none, once, 2 per h]> {
      npu.depthwise <hc, rc -> hc> %t, %f into %y pad [1] : !ring, !taps, !rows
    }
  }
  return
}

// -----

!rows = memref<16x8xi32>
!taps = memref<3x8xi32>
!ring = memref<16x8xi32, #npu.sram>
func.func @no_lag_for_the_halo(%x: !rows, %f: !taps, %y: !rows) {
  // expected-error @below {{do not fit together: a layer reads rows that have not been written yet}}
  npu.group steps [16] {
    %t = npu.alloc : !ring
    npu.layer "a" plan <loops [h = 1 every 1], buffers [2 per h, once, none]> {
      npu.depthwise <hc, rc -> hc> %x, %f into %t pad [1] : !rows, !taps, !ring
    }
    npu.layer "b" plan <loops [h = 1 every 1], buffers [none, once, 2 per h]> {
      npu.depthwise <hc, rc -> hc> %t, %f into %y pad [1] : !ring, !taps, !rows
    }
  }
  return
}

// -----

!rows = memref<16x8xi32>
!taps = memref<3x8xi32>
func.func @overwritten_halo(%x: !rows, %f: !taps, %y: !rows, %z: !rows) {
  // expected-error @below {{do not fit together: a layer overwrites rows that another still needs}}
  npu.group steps [16] {
    npu.layer "a" plan <loops [h = 1 every 1], buffers [2 per h, once, 2 per h]> {
      npu.depthwise <hc, rc -> hc> %x, %f into %y pad [1] : !rows, !taps, !rows
    }
    npu.layer "b" plan <loops [h = 1 every 1], buffers [2 per h, once, 2 per h]> {
      npu.depthwise <hc, rc -> hc> %z, %f into %x pad [1] : !rows, !taps, !rows
    }
  }
  return
}

// -----

!rows = memref<16x8xi32>
!taps = memref<3x8xi32>
!ring = memref<16x8xi32, #npu.sram>
func.func @overlapping_stripes(%x: !rows, %f: !taps, %y: !rows) {
  // expected-error @below {{do not fit together: its innermost loop must step by its size in each layer}}
  npu.group steps [17] {
    %t = npu.alloc : !ring
    npu.layer "a" plan <loops [h = 2 every 1], buffers [2 per h, once, none]> {
      npu.depthwise <hc, rc -> hc> %x, %f into %t pad [1] : !rows, !taps, !ring
    }
    npu.layer "b" plan <loops [h = 1 every 1 from -1], buffers [none, once, 2 per h]> {
      npu.depthwise <hc, rc -> hc> %t, %f into %y pad [1] : !ring, !taps, !rows
    }
  }
  return
}

// -----

!rows = memref<16x8xi32>
!taps = memref<3x8xi32>
!ring = memref<16x8xi32, #npu.sram>
func.func @too_few_steps(%x: !rows, %f: !taps, %y: !rows) {
  // expected-error @below {{do not fit together: its steps do not cover the output of each layer}}
  npu.group steps [16] {
    %t = npu.alloc : !ring
    npu.layer "a" plan <loops [h = 1 every 1], buffers [2 per h, once, none]> {
      npu.depthwise <hc, rc -> hc> %x, %f into %t pad [1] : !rows, !taps, !ring
    }
    npu.layer "b" plan <loops [h = 1 every 1 from -1], buffers [none, once, 2 per h]> {
      npu.depthwise <hc, rc -> hc> %t, %f into %y pad [1] : !ring, !taps, !rows
    }
  }
  return
}

// -----

!rows = memref<16x8xi32>
!taps = memref<3x8xi32>
!ring = memref<16x8xi32, #npu.sram>
func.func @output_buffered_outside(%x: !rows, %f: !taps, %y: !rows) {
  // expected-error @below {{do not fit together: what the group computes must be buffered inside its shared loops}}
  npu.group steps [17] {
    %t = npu.alloc : !ring
    npu.layer "a" plan <loops [h = 1 every 1], buffers [2 per h, once, none]> {
      npu.depthwise <hc, rc -> hc> %x, %f into %t pad [1] : !rows, !taps, !ring
    }
    npu.layer "b" plan <loops [h = 1 every 1 from -1], buffers [none, once, once]> {
      npu.depthwise <hc, rc -> hc> %t, %f into %y pad [1] : !ring, !taps, !rows
    }
  }
  return
}

// -----

!rows = memref<16x8xi32>
!taps = memref<3x8xi32>
!ring = memref<16x8xi32, #npu.sram>
func.func @halo_of_a_strip(%x: !rows, %f: !taps, %y: !rows) {
  // expected-error @below {{do not fit together: only the innermost shared loop can keep a halo}}
  npu.group steps [17, 2] {
    %t = npu.alloc : !ring
    npu.layer "a" plan <loops [h = 1 every 1, c = 4 every 4], buffers [2 per h rolling, once, none]> {
      npu.depthwise <hc, rc -> hc> %x, %f into %t pad [1] : !rows, !taps, !ring
    }
    npu.layer "b" plan <loops [h = 1 every 1 from -1, c = 4 every 4], buffers [none, once, 2 per c]> {
      npu.depthwise <hc, rc -> hc> %t, %f into %y pad [1] : !ring, !taps, !rows
    }
  }
  return
}

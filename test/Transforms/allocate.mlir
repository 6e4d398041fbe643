// RUN: npu-opt %s --npu-allocate --split-input-file --verify-diagnostics | FileCheck %s

// Buffers share SRAM only where their lifetimes do not meet. Two of these fill it.

!dram = memref<1024xi8>
!tile = memref<1024xi8, #npu.sram>

module attributes {npu.target = #npu.target<"t", sram_bytes = 4096>} {
  // The third buffer takes the place of the one that is dead. A result needs none.
  // CHECK-LABEL: @reuse
  // CHECK-NEXT: npu.alloc at [[#A:]] :
  // CHECK-NEXT: npu.alloc at [[#1024 - A]] :
  // CHECK-NEXT: npu.alloc at [[#A]] :
  // CHECK-NEXT: npu.alloc : memref<1024xi8>
  func.func @reuse(%x: !dram) -> !dram {
    %a = npu.alloc : !tile
    %b = npu.alloc : !tile
    %c = npu.alloc : !tile
    %y = npu.alloc : !dram
    npu.copy %x to %a : !dram, !tile
    npu.copy %x to %b : !dram, !tile
    npu.copy %a to %y : !tile, !dram
    npu.copy %x to %c : !dram, !tile
    npu.copy %b to %y : !tile, !dram
    npu.copy %c to %y : !tile, !dram
    return %y : !dram
  }

  // CHECK-LABEL: @fixed_address
  // CHECK-NEXT: npu.alloc at 1024 :
  // CHECK-NEXT: npu.alloc at 0 :
  func.func @fixed_address(%x: !dram) {
    %a = npu.alloc : !tile
    %b = npu.alloc at 0 : !tile
    npu.copy %x to %a : !dram, !tile
    npu.copy %x to %b : !dram, !tile
    npu.copy %x to %a : !dram, !tile
    return
  }
}

// -----

!dram = memref<1024xi8>
!tile = memref<1024xi8, #npu.sram>

module attributes {npu.target = #npu.target<"t", sram_bytes = 3072>} {
  func.func @asynchronous_programs_share_nothing(%x: !dram) {
    %a = npu.alloc : !tile
    // expected-error @+3 {{the program needs 2048 bytes of SRAM, but the target has 1024 free}}
    // expected-note @+2 {{set 'sram_bytes' to at least 4096}}
    // expected-note @+1 {{share memory only through their 'at' addresses}}
    %b = npu.alloc : !tile
    %0 = npu.copy async %x to %a : !dram, !tile
    %1 = npu.copy async %x to %b : !dram, !tile
    return
  }
}

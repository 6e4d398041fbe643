// One chain of two descriptors.
!bytes = memref<16xi8>
!tile = memref<16xi8, #npu.sram>

func.func @main(%x: !bytes) -> !bytes {
  %y = npu.alloc : !bytes
  %tile = npu.alloc : !tile
  %stored = npu.dma_chain -> !npu.token {
    %load = npu.dma_1d async %x[0] to %tile[0] size [16] : !bytes, !tile
    %store = npu.dma_1d async after(%load) %tile[0] to %y[0] size [16] : !tile, !bytes
    npu.yield %store : !npu.token
  }
  npu.wait %stored
  return %y : !bytes
}

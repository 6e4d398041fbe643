// DEFINE: %{run} = %run_audited %s --timing-only --targets=edge
// DEFINE: %{peak} = cycles * target.dram_bytes_per_cycle
// RUN: %{run} --entry=bytes --expect '2 * 64 * 112 * 112 >= 0.7 * %{peak}'
// RUN: %{run} --entry=floats --expect '2 * 64 * 112 * 112 * 4 >= 0.7 * %{peak}'

// A lone conversion from NCHW to NHWC moves its tensor in and out at 70% of the DRAM bandwidth.

func.func @bytes(%x: tensor<1x64x112x112xi8>) -> tensor<1x112x112x64xi8> {
  %empty = tensor.empty() : tensor<1x112x112x64xi8>
  %y = linalg.transpose ins(%x : tensor<1x64x112x112xi8>)
      outs(%empty : tensor<1x112x112x64xi8>) permutation = [0, 2, 3, 1]
  return %y : tensor<1x112x112x64xi8>
}

func.func @floats(%x: tensor<1x64x112x112xf32>) -> tensor<1x112x112x64xf32> {
  %empty = tensor.empty() : tensor<1x112x112x64xf32>
  %y = linalg.transpose ins(%x : tensor<1x64x112x112xf32>)
      outs(%empty : tensor<1x112x112x64xf32>) permutation = [0, 2, 3, 1]
  return %y : tensor<1x112x112x64xf32>
}

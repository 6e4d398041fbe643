// RUN: %run_audited %s --check --expect 'host_cycles == 0'
// RUN: npu-run %s --timing-only --report=%t.json
// RUN: npu-run %s --timing-only --buffers=1 --report=%t.serial.json
// RUN: %expect default=%t.json serial=%t.serial.json 'serial.cycles >= 1.8 * default.cycles'

// A 1x1 convolution whose transfers and compute take about as long as each other on `edge`,
// so that overlapping them can nearly halve its time.
func.func @main(%input: tensor<1x64x64x192xf32>, %filter: tensor<1x1x192x192xf32>) -> tensor<1x64x64x192xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<1x64x64x192xf32>
  %init = linalg.fill ins(%zero : f32) outs(%empty : tensor<1x64x64x192xf32>) -> tensor<1x64x64x192xf32>
  %result = linalg.conv_2d_nhwc_hwcf ins(%input, %filter : tensor<1x64x64x192xf32>, tensor<1x1x192x192xf32>)
      outs(%init : tensor<1x64x64x192xf32>) -> tensor<1x64x64x192xf32>
  return %result : tensor<1x64x64x192xf32>
}

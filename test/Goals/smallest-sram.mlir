// RUN: echo '{"sram_bytes": 2052}' > %t.tiny.json
// RUN: %refused npu-run %s --target=%t.tiny.json > %t.tiny.txt
// RUN: sed -n 's/.*sram_bytes. to at least \([0-9]*\).*/\1/p' %t.tiny.txt > %t.advice

// RUN: awk '{ print "{\"sram_bytes\": " $1 "}" }' %t.advice > %t.enough.json
// RUN: %run_audited %s --check --targets=%t.enough.json

// RUN: awk '{ print "{\"sram_bytes\": " $1 - 1 "}" }' %t.advice > %t.short.json
// RUN: %refused npu-run %s --target=%t.short.json > %t.short.txt
// RUN: sed -n 's/.*sram_bytes. to at least \([0-9]*\).*/\1/p' %t.short.txt | diff - %t.advice

// The SRAM that the error asks for is enough for every layer, not just the first that does not
// fit, and any less is refused with the same advice.

func.func @main(%x: tensor<1x4x4x2xi8>, %f: tensor<2x2x2x2xi8>, %g: tensor<2x2x2xi32>) -> tensor<1x2x2x2xi64> {
  %zero = arith.constant dense<0> : tensor<1x3x3x2xi32>
  %t = linalg.conv_2d_nhwc_hwcf ins(%x, %f : tensor<1x4x4x2xi8>, tensor<2x2x2x2xi8>)
      outs(%zero : tensor<1x3x3x2xi32>) -> tensor<1x3x3x2xi32>
  %wide = arith.constant dense<0> : tensor<1x2x2x2xi64>
  %y = linalg.depthwise_conv_2d_nhwc_hwc ins(%t, %g : tensor<1x3x3x2xi32>, tensor<2x2x2xi32>)
      outs(%wide : tensor<1x2x2x2xi64>) -> tensor<1x2x2x2xi64>
  return %y : tensor<1x2x2x2xi64>
}

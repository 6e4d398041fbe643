// RUN: npu-run %s --check

// The matrix engine would compare the start values of an i48 pool as i64, and
// so miss their signs.

func.func @main(%x: tensor<1x8x4xi16>, %window: tensor<2xi16>, %start: tensor<1x7x4xi48>) -> tensor<1x7x4xi48> {
  %y = linalg.pooling_nwc_min ins(%x, %window : tensor<1x8x4xi16>, tensor<2xi16>) outs(%start : tensor<1x7x4xi48>) -> tensor<1x7x4xi48>
  return %y : tensor<1x7x4xi48>
}

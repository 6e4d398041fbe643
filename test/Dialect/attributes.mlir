// RUN: npu-opt %s | FileCheck %s
// RUN: npu-opt %s --mlir-print-op-generic | npu-opt | FileCheck %s
// RUN: npu-opt %s --emit-bytecode | npu-opt | FileCheck %s

// Each attribute survives the custom, the generic and the bytecode form.

// CHECK-DAG: #npu.layer_info<name = "conv_0", location = #{{.+}}, engine = "matrix">
// CHECK-DAG: #npu.layer_info<name = "sort", location = #{{.+}}, engine = "host", reason = "why", layout = "nchw", plan = <loops [h = 2], buffers [once]>, group = 3, predicted_cycles = 99>
// CHECK-DAG: loc("a.mlir":3:8)

// CHECK: module @builtin attributes {npu.target = #npu.target<"micro">}
module @builtin attributes {npu.target = #npu.target<"micro">} {}

// Only the keys that differ from the built-in target, or from edge, are printed.
// CHECK: #npu.target<"mine", sram_bytes = 65536, dma_even_strides = true>
module @custom attributes {
  npu.target = #npu.target<"mine", dma_even_strides = true, lanes = 32, sram_bytes = 65536>} {}
// CHECK: #npu.target<"strict", dma_pow2_extents = false>
module @relaxed attributes {npu.target = #npu.target<"strict", dma_pow2_extents = false>} {}

// CHECK: @types(memref<4xf16, #npu.sram>, !npu.token)
func.func private @types(memref<4xf16, #npu.sram>, !npu.token)

// CHECK: @dims
// CHECK-SAME: #npu.dims<nhwc, c, * -> nhwc>, #npu.dims<-> hw, wh>, #npu.dims<a, "" -> "">
func.func private @dims() attributes {
  test = [#npu.dims<nhwc, c, * -> nhwc>, #npu.dims<-> hw, wh>, #npu.dims<a, "" -> "">]}

// CHECK: @plans
// CHECK-SAME: #npu.plan<loops [w = 56, h = 2], buffers [2 per h rolling, once, none, 3 per w]>
// CHECK-SAME: #npu.plan<loops [], buffers [once]>
func.func private @plans() attributes {test = [
  #npu.plan<loops [w = 56, h = 2], buffers [2 per h rolling, once, none, 3 per w]>,
  #npu.plan<loops [], buffers [once]>]}

// CHECK: @layers(memref<4xi8>) -> memref<f32> attributes {npu.layers = [#layer, #layer1], npu.signature = (tensor<4xui8>) -> f32}
func.func private @layers(memref<4xi8>) -> memref<f32> attributes {
  npu.signature = (tensor<4xui8>) -> f32,
  npu.layers = [
    #npu.layer_info<name = "conv_0", location = loc("a.mlir":3:8), engine = "matrix">,
    #npu.layer_info<name = "sort", location = loc(unknown), engine = "host", reason = "why",
                    layout = "nchw", plan = <loops [h = 2], buffers [once]>, group = 3,
                    predicted_cycles = 99>]}

//===- Plugin.cpp - The dialect and passes for mlir-opt -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Compiler/Pipeline.h"

#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

using namespace mlir;

/// A user may load the library as either kind of plugin, or as both.
static void registerPassesOnce() {
  [[maybe_unused]] static const bool isDone = (npu::registerPasses(), true);
}

extern "C" LLVM_ATTRIBUTE_WEAK DialectPluginLibraryInfo
mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "npu", NPU_VERSION,
          [](DialectRegistry *registry) {
            npu::registerDialects(*registry);
            registerPassesOnce();
          }};
}

extern "C" LLVM_ATTRIBUTE_WEAK PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "npu", NPU_VERSION, registerPassesOnce};
}

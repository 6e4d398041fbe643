//===- npu-run.cpp - Compiles a model and runs it on the software NPU -----===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "NpuRunMain.h"

#include "llvm/Support/InitLLVM.h"

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  return npu::npuRunMain({argv, argv + argc}, npu::requireMlir);
}

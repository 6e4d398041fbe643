//===- npu-run.cpp - Compiles a model and runs it on the software NPU -----===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "NpuRunMain.h"

int main(int argc, char **argv) {
  npu::InitTool init(argc, argv);
  return npu::npuRunMain({argv, argv + argc}, npu::requireMlir);
}

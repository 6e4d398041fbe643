//===- npu-run.cpp - Compiles a model and runs it on the software NPU -----===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "NpuRunMain.h"

#include "llvm/Support/InitLLVM.h"

using namespace llvm;

static Expected<std::unique_ptr<MemoryBuffer>>
requireMlir(StringRef path, std::vector<std::string> &) {
  if (path.ends_with_insensitive(".tflite") ||
      path.ends_with_insensitive(".onnx"))
    return createStringError("npu-run reads only MLIR; for '" + path +
                             "', use the Python package's `npu run`, which "
                             "takes the same flags");
  return nullptr;
}

int main(int argc, char **argv) {
  InitLLVM init(argc, argv);
  return npu::npuRunMain({argv, argv + argc}, requireMlir);
}

//===- NpuRunMain.h - The npu-run command, as a function ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_TOOLS_NPU_RUN_NPURUNMAIN_H
#define NPU_TOOLS_NPU_RUN_NPURUNMAIN_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace npu {

/// Returns a model file as MLIR, or null if it is MLIR already. `shapes` are
/// those that the user gave, if any, as in `PipelineOptions::inputShapes`. The
/// converter may fill them in.
using Converter =
    llvm::function_ref<llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>(
        llvm::StringRef path, std::vector<std::string> &shapes)>;

/// Runs the command line `arguments`, which starts with the command's name, and
/// returns the exit status. Like a `main`, it may be called once, and it exits
/// after `--help` or a malformed flag.
int npuRunMain(llvm::ArrayRef<const char *> arguments, Converter convert);

} // namespace npu

#endif // NPU_TOOLS_NPU_RUN_NPURUNMAIN_H

//===- NpuRunMain.h - The npu-run command, as a function ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_TOOLS_NPU_RUN_NPURUNMAIN_H
#define NPU_TOOLS_NPU_RUN_NPURUNMAIN_H

#include "CompileFlags.h"

namespace npu {

/// Returns the other files that the model at `path` keeps a part of itself in.
using PartLister =
    llvm::function_ref<std::vector<std::string>(llvm::StringRef path)>;

/// Runs the command line `arguments`, which starts with the command's name, and
/// returns the exit status. Like a `main`, it may be called once, and it exits
/// after `--help`.
int npuRunMain(llvm::ArrayRef<const char *> arguments, Converter convert,
               PartLister listParts = nullptr);

} // namespace npu

#endif // NPU_TOOLS_NPU_RUN_NPURUNMAIN_H

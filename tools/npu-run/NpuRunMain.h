//===- NpuRunMain.h - The npu-run command, as a function ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_TOOLS_NPU_RUN_NPURUNMAIN_H
#define NPU_TOOLS_NPU_RUN_NPURUNMAIN_H

#include "CompileFlags.h"

namespace npu {

/// Runs the command line `arguments`, which starts with the command's name, and
/// returns the exit status. Like a `main`, it may be called once, and it exits
/// after `--help` or a malformed flag.
int npuRunMain(llvm::ArrayRef<const char *> arguments, Converter convert);

} // namespace npu

#endif // NPU_TOOLS_NPU_RUN_NPURUNMAIN_H

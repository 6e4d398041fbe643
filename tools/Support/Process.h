//===- Process.h - How a tool starts and fails ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_TOOLS_SUPPORT_PROCESS_H
#define NPU_TOOLS_SUPPORT_PROCESS_H

#include "llvm/ADT/Twine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/LogicalResult.h"

namespace npu {

/// Sets up LLVM for `main`, and turns a lack of memory and a limit on the size
/// of files from crashes into errors.
class InitTool {
public:
  InitTool(int &argc, char **&argv);

private:
  llvm::InitLLVM init;
};

/// Prints an error that has no place.
llvm::LogicalResult fail(const llvm::Twine &message);

/// Fails with an error if any of the output could not be written.
llvm::LogicalResult flushStandardOutput();

} // namespace npu

#endif // NPU_TOOLS_SUPPORT_PROCESS_H

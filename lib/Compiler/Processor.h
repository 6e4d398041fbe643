//===- Processor.h - The control processor of a deployed program ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_COMPILER_PROCESSOR_H
#define NPU_LIB_COMPILER_PROCESSOR_H

#include "npu/Compiler/Deployment.h"

#include "llvm/Support/Error.h"
#include "llvm/Target/TargetMachine.h"

namespace npu {

/// Returns the code generator for the triple, CPU and features of `options`.
/// What they leave open, such as the float ABI, follows from the triple as it
/// does in Clang. Fails for a processor whose results would differ from the
/// host's, or whose code would not work with the libraries of its triple.
llvm::Expected<std::unique_ptr<llvm::TargetMachine>>
createTargetMachine(const DeploymentOptions &options);

/// Returns true for a 32-bit Arm processor, in either of its instruction sets.
inline bool isArm32(const llvm::Triple &triple) {
  return triple.isARM() || triple.isThumb();
}

} // namespace npu

#endif // NPU_LIB_COMPILER_PROCESSOR_H

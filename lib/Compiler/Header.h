//===- Header.h - The C header of a deployed program ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_COMPILER_HEADER_H
#define NPU_LIB_COMPILER_HEADER_H

#include "npu/Compiler/ScheduledProgram.h"

namespace npu {

/// Declares the entry point `symbol` of `program`, and its table.
void writeHeader(const ScheduledProgram &program, llvm::StringRef symbol,
                 bool takesWeights, llvm::raw_ostream &os);

} // namespace npu

#endif // NPU_LIB_COMPILER_HEADER_H

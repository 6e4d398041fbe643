//===- FloatRoutines.h - Float routines that small libraries lack ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_COMPILER_FLOATROUTINES_H
#define NPU_LIB_COMPILER_FLOATROUTINES_H

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"
#include "llvm/Target/TargetMachine.h"

namespace npu {

/// Where a processor lacks an instruction, LLVM calls a library. The libraries
/// of 32-bit Arm and RISC-V often lack the conversions of f16, and may round
/// twice in `fmaf`. This gives `module`, which is already optimised, private
/// definitions of those that it needs. It fails if `module` needs a routine
/// that it can neither define nor trust.
llvm::Error defineFloatRoutines(llvm::Module &module,
                                const llvm::TargetMachine &machine);

} // namespace npu

#endif // NPU_LIB_COMPILER_FLOATROUTINES_H

//===- ElidedWeights.h - Stand-ins for weights that were left out ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_COMPILER_ELIDEDWEIGHTS_H
#define NPU_LIB_COMPILER_ELIDEDWEIGHTS_H

#include "mlir/IR/BuiltinOps.h"

namespace npu {

/// Makes each constant that has no data a stand-in (see `StandIns.h`), so that
/// `module` can be timed. A small one that was written inline gets made-up
/// values instead. Sizes and indices decide what a program does, and so stay
/// elided.
void replaceElidedWeights(mlir::ModuleOp module);

} // namespace npu

#endif // NPU_LIB_COMPILER_ELIDEDWEIGHTS_H

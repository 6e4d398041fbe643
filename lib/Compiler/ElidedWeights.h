//===- ElidedWeights.h - Stand-ins for weights that were left out ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_COMPILER_ELIDEDWEIGHTS_H
#define NPU_LIB_COMPILER_ELIDEDWEIGHTS_H

#include "mlir/IR/BuiltinOps.h"

namespace npu {

/// Gives each constant that has no data values that compile as trained weights
/// do: no two constants are equal, and none is a splat. Sizes and indices
/// decide what a program does, and so stay elided.
void inventElidedWeights(mlir::ModuleOp module);

} // namespace npu

#endif // NPU_LIB_COMPILER_ELIDEDWEIGHTS_H

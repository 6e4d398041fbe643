//===- Limits.h - Refuses a program before it is built --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_TRANSFORMS_LIMITS_H
#define NPU_LIB_TRANSFORMS_LIMITS_H

// Each check takes a time that depends on the text of the program, and not on
// the size that it would grow to. One that fails has emitted an error.

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace npu {

/// Checks the number of ops that `function` has once its calls are inlined.
mlir::LogicalResult checkNumOps(mlir::func::FuncOp function);

/// Checks the DRAM that the arguments, results and resources of `function`
/// take.
mlir::LogicalResult checkLeastDram(mlir::func::FuncOp function);

/// Likewise for a function of one block on buffers, by those that are in use at
/// once.
mlir::LogicalResult checkLiveDram(mlir::func::FuncOp function);

/// The steps of loops and the commands of a run.
struct RunLength {
  uint64_t steps = 0;
  uint64_t commands = 0;

  /// Adds `times` runs of `other`, and saturates.
  void add(RunLength other, uint64_t times = 1);
  /// Fails at `loc` if either is past its limit.
  mlir::LogicalResult check(mlir::Location loc) const;
};

/// Checks the steps and commands that `function` is certain to run.
mlir::LogicalResult checkLeastRunLength(mlir::func::FuncOp function);

} // namespace npu

#endif // NPU_LIB_TRANSFORMS_LIMITS_H

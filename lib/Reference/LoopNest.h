//===- LoopNest.h - Runs a body on rows of points -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_REFERENCE_LOOPNEST_H
#define NPU_LIB_REFERENCE_LOOPNEST_H

#include "Interpreter.h"

#include "mlir/IR/AffineMap.h"

namespace npu::reference {

/// An array, and which of its elements belongs to each point of the loops.
struct Access {
  Array array;
  mlir::AffineMap map;
};

/// Loops around a body that computes an element of each output at each point.
struct LoopNest {
  mlir::Region &body;
  Shape sizes;
  /// The body takes an element of each of these, or if `takesIndices`, the
  /// indices of the loops instead.
  llvm::SmallVector<Access> inputs, outputs;
  bool takesIndices = false;
};

/// Returns the outputs as they are once the points have run in order.
mlir::FailureOr<Arrays> runLoops(Interpreter &interpreter, LoopNest nest);

} // namespace npu::reference

#endif // NPU_LIB_REFERENCE_LOOPNEST_H

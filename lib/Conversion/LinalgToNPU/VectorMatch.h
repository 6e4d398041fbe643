//===- VectorMatch.h - Recognises vector commands -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_CONVERSION_LINALGTONPU_VECTORMATCH_H
#define NPU_LIB_CONVERSION_LINALGTONPU_VECTORMATCH_H

#include "LinearMap.h"

#include "npu/Machine/Target.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/Error.h"

namespace npu {

/// What a linalg op needs in order to run on the vector engine.
struct VectorMatch {
  mutable mlir::linalg::LinalgOp op;
  /// The operands whose elements the body uses, but for accumulators.
  llvm::SmallVector<mlir::OpOperand *> inputs = {};
  /// For each operand; empty for those that are neither inputs nor outputs.
  llvm::SmallVector<LinearMap> maps = {};
  /// Values from outside that the body uses, other than constants.
  llvm::SetVector<mlir::Value> scalars = {};
  llvm::SetVector<mlir::Value> tables = {};
  /// The loops, of extents above 1, whose indices the body uses.
  llvm::SetVector<unsigned> indexedLoops = {};
  bool accumulates = false;
};

/// Returns the most that the tables of one command may hold.
inline int64_t getTableLimitBytes(const Target &target) {
  return target.getUsableSramBytes() / 4;
}

/// Fails with the reason why the vector engine cannot run `op`.
llvm::Expected<VectorMatch> matchVector(mlir::linalg::LinalgOp op,
                                        const Target &target);

} // namespace npu

#endif // NPU_LIB_CONVERSION_LINALGTONPU_VECTORMATCH_H

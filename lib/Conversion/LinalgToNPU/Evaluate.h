//===- Evaluate.h - Runs a scalar body at compile time --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_CONVERSION_LINALGTONPU_EVALUATE_H
#define NPU_LIB_CONVERSION_LINALGTONPU_EVALUATE_H

#include "TensorView.h"

namespace npu {

/// Folders are slow, and the context keeps each tensor that they make.
constexpr int64_t kMaxEvaluatedElements = 1 << 16;

/// Returns the view of a tensor or a scalar, unless it is no constant.
using ConstantLookup =
    llvm::function_ref<std::optional<TensorView>(mlir::Value)>;

/// Returns what `value`, in the body of `op`, is at each point of its loops, if
/// it depends only on constants and on the point, and has few distinct values.
std::optional<TensorView> evaluate(mlir::OpBuilder &builder,
                                   mlir::linalg::LinalgOp op, mlir::Value value,
                                   ConstantLookup lookUp);

} // namespace npu

#endif // NPU_LIB_CONVERSION_LINALGTONPU_EVALUATE_H

//===- Constants.h - Computes at compile time -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_CONVERSION_LINALGTONPU_CONSTANTS_H
#define NPU_LIB_CONVERSION_LINALGTONPU_CONSTANTS_H

#include "TensorView.h"

namespace npu {

/// Returns true if the elements of `view` can be read at compile time.
bool isConstant(const TensorView &view);

/// Returns the view of a scalar or a tensor constant, and emits its buffer.
TensorView createConstant(mlir::OpBuilder &builder, mlir::Location loc,
                          mlir::TypedAttr value);

/// Returns true if `parts` are constants, and not far smaller than their whole.
bool canFold(const TensorView &layout, llvm::ArrayRef<Part> parts);
mlir::DenseElementsAttr foldParts(const TensorView &layout,
                                  llvm::ArrayRef<Part> parts);

/// Returns the elements of a constant `view`, in order.
mlir::DenseElementsAttr getElements(const TensorView &view);
/// Copies them, as they lie in memory.
void copyElements(const TensorView &view, void *destination);

/// Returns the view of a tensor or a scalar, unless it is no constant.
using ConstantLookup =
    llvm::function_ref<std::optional<TensorView>(mlir::Value)>;

/// Returns what `value`, in the body of `op`, is at each point of its loops, if
/// it depends only on constants and on the point, and has few distinct values.
std::optional<TensorView> evaluate(mlir::OpBuilder &builder,
                                   mlir::linalg::LinalgOp op, mlir::Value value,
                                   ConstantLookup lookUp);

} // namespace npu

#endif // NPU_LIB_CONVERSION_LINALGTONPU_CONSTANTS_H

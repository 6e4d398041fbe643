//===- Constants.h - Moves elements at compile time -----------------------===//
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

/// Returns true if `view` is of a stand-in, which has no values of its own.
bool isStandIn(const TensorView &view);

/// Returns the view of a scalar or a tensor constant, and emits its buffer.
TensorView createConstant(mlir::OpBuilder &builder, mlir::Location loc,
                          mlir::TypedAttr value);

/// Returns true if `parts` are constants, and not far smaller than their whole.
bool canFold(const TensorView &layout, llvm::ArrayRef<Part> parts);
/// Returns the whole, which is a stand-in if any of the parts is.
mlir::ElementsAttr foldParts(const TensorView &layout,
                             llvm::ArrayRef<Part> parts);
/// Returns a dense constant that can take the place of a constant `view`.
mlir::ElementsAttr foldView(const TensorView &view);

/// Returns the elements of a constant `view`, in order. Those of a stand-in are
/// made up.
mlir::DenseElementsAttr getElements(const TensorView &view);
/// Copies them, as they lie in memory.
void copyElements(const TensorView &view, void *destination);

} // namespace npu

#endif // NPU_LIB_CONVERSION_LINALGTONPU_CONSTANTS_H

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

} // namespace npu

#endif // NPU_LIB_CONVERSION_LINALGTONPU_CONSTANTS_H

//===- ConstantFolder.h - Finds the constants among tensors ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_CONVERSION_LINALGTONPU_CONSTANTFOLDER_H
#define NPU_LIB_CONVERSION_LINALGTONPU_CONSTANTFOLDER_H

#include "TensorStore.h"

namespace npu {

/// Works out values of a function that its conversion will fold, for rewrites
/// that come before it. The views are valid while the folder lives, and no op
/// that it has seen may be erased in that time.
class ConstantFolder {
public:
  explicit ConstantFolder(mlir::MLIRContext *context);

  /// Returns the view of a tensor or a scalar, unless it is no constant.
  std::optional<TensorView> get(mlir::Value value) { return get(value, 0); }
  /// Likewise for a value in the body of `op`, by its loops.
  std::optional<TensorView> get(mlir::linalg::LinalgOp op, mlir::Value value);

  /// From now on, takes `value` to be `view`.
  void assume(mlir::Value value, const TensorView &view);

private:
  std::optional<TensorView> get(mlir::Value value, int depth);
  mlir::LogicalResult define(mlir::Operation *op, int depth);

  mlir::Block scratch;
  mlir::OpBuilder builder;
  TensorStore store;
  llvm::DenseMap<mlir::Value, bool> isKnown;
};

} // namespace npu

#endif // NPU_LIB_CONVERSION_LINALGTONPU_CONSTANTFOLDER_H

//===- Constants.h - Computes at compile time -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_CONVERSION_LINALGTONPU_CONSTANTS_H
#define NPU_LIB_CONVERSION_LINALGTONPU_CONSTANTS_H

#include "TensorStore.h"

#include "mlir/IR/IRMapping.h"

namespace npu {

/// Returns true if `parts` are constants, and not far smaller than their whole.
bool canFold(const TensorView &layout, llvm::ArrayRef<Part> parts);
mlir::DenseElementsAttr foldParts(const TensorView &layout,
                                  llvm::ArrayRef<Part> parts);

/// Evaluates the values of a scalar body at many points at once, with the
/// folders of its ops.
class Evaluator {
public:
  Evaluator(mlir::MLIRContext *context, llvm::ArrayRef<int64_t> shape);

  /// `elements` is a scalar, or has the shape of the points.
  void set(mlir::Value value, mlir::TypedAttr elements);
  /// Evaluates each op of `body` whose operands are known, if it can.
  void run(mlir::Block &body);
  /// Returns null if `value` is not known.
  mlir::DenseElementsAttr get(mlir::Value value) const;

private:
  void evaluate(mlir::Operation &op);

  llvm::SmallVector<int64_t> shape;
  /// Holds a constant tensor for each value that is known.
  mlir::Block scratch;
  mlir::OpBuilder builder;
  mlir::IRMapping known;
};

/// Returns the result of an elementwise op on constants, such as a cast of
/// weights or the scale of a batch norm, or null for any other op.
mlir::DenseElementsAttr foldElementwise(TensorStore &store,
                                        const VectorMatch &match);

} // namespace npu

#endif // NPU_LIB_CONVERSION_LINALGTONPU_CONSTANTS_H

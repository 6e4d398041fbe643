//===- MatrixMatch.h - Recognises matrix commands -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_CONVERSION_LINALGTONPU_MATRIXMATCH_H
#define NPU_LIB_CONVERSION_LINALGTONPU_MATRIXMATCH_H

#include "LinearMap.h"

#include "npu/Dialect/NPU.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace npu {

/// One of the values that the body of a matrix op multiplies or pools.
struct Factor {
  mlir::OpOperand *operand = nullptr;
  LinearMap map = {};
  bool isUnsigned = false;
  int32_t zeroPoint = 0;
};

/// A dimension of the input along which a kernel slides.
struct MatchedAxis {
  unsigned dim;
  /// Either may be absent.
  std::optional<unsigned> loop;
  std::optional<unsigned> kernelLoop;
};

/// What makes a linalg op a convolution, a pool or a matrix product.
struct MatrixMatch {
  bool isMatmul() const { return operation == NPU_MATRIX_DOT && axes.empty(); }

  mlir::linalg::LinalgOp op;
  npu_matrix_operation operation = NPU_MATRIX_DOT;
  Factor input = {};
  /// Has no operand in a pool.
  Factor filter = {};
  /// The `tensor.pad` of the input, if the command can do the padding itself.
  mlir::tensor::PadOp pad = {};
  /// They take the last of the letters d, h and w, in order.
  llvm::SmallVector<MatchedAxis, 3> axes = {};
  /// One for each loop; those of extent 1 may have none, written `.`.
  std::string letters = {};
};

/// Returns true if the matrix engine multiplies elements of `type`.
bool isFactorType(mlir::Type type);

/// If `op` sums products, returns the op in its body whose first two operands
/// are the factors.
mlir::Operation *findProduct(mlir::linalg::LinalgOp op);

/// Matches an element of an operand, extended, less a constant zero point.
mlir::FailureOr<Factor> matchFactor(mlir::linalg::LinalgOp op,
                                    mlir::Value value);

/// Returns the ways in which the matrix engine can run `op`: none, one, or for
/// a product whose factors can swap roles, two.
llvm::SmallVector<MatrixMatch, 2> matchMatrix(mlir::linalg::LinalgOp op);

} // namespace npu

#endif // NPU_LIB_CONVERSION_LINALGTONPU_MATRIXMATCH_H

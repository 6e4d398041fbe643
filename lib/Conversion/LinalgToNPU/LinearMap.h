//===- LinearMap.h - Indexing maps as coefficients ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_CONVERSION_LINALGTONPU_LINEARMAP_H
#define NPU_LIB_CONVERSION_LINALGTONPU_LINEARMAP_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace npu {

/// An index that is a constant plus a multiple of each loop.
struct LinearIndex {
  /// The loops whose coefficient is not 0.
  llvm::SmallVector<unsigned, 2> getLoops() const;

  llvm::SmallVector<int64_t> coefficients;
  int64_t constant = 0;
};

/// An index for each dimension of an operand.
using LinearMap = std::vector<LinearIndex>;

/// Fails if `map` divides, or has a coefficient or constant that is negative.
mlir::FailureOr<LinearMap> getLinearMap(mlir::AffineMap map);

/// Returns the indices of an operand of `op`, or of an extraction in its body.
/// Coefficients may be negative. Fails unless each index is linear and stays in
/// bounds.
mlir::FailureOr<LinearMap> getSignedMap(mlir::linalg::LinalgOp op,
                                        mlir::OpOperand *operand);
mlir::FailureOr<LinearMap> getSignedMap(mlir::linalg::LinalgOp op,
                                        mlir::tensor::ExtractOp extract);

mlir::AffineMap getAffineMap(mlir::MLIRContext *context, const LinearMap &map,
                             unsigned numLoops);

/// Returns true if some index of `map` depends on `loop`.
bool dependsOn(const LinearMap &map, unsigned loop);

} // namespace npu

#endif // NPU_LIB_CONVERSION_LINALGTONPU_LINEARMAP_H

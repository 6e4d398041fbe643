//===- Bounds.h - Accesses that leave their tensors -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_TRANSFORMS_BOUNDS_H
#define NPU_LIB_TRANSFORMS_BOUNDS_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace npu {

/// Checks that each indexing map and slice within `root`, whose shapes are
/// static, stays in its tensor, or can be clamped to it by `npu-clamp-indices`.
/// Upstream verifies only a map's first and last points, and only the upper end
/// of a slice whose amounts are constants.
mlir::LogicalResult checkBounds(mlir::Operation *root);

/// Checks just the indexing maps of `op`.
mlir::LogicalResult checkMaps(mlir::linalg::LinalgOp op);

} // namespace npu

#endif // NPU_LIB_TRANSFORMS_BOUNDS_H

//===- Bounds.h - Accesses that leave their tensors -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_TRANSFORMS_BOUNDS_H
#define NPU_LIB_TRANSFORMS_BOUNDS_H

#include "mlir/IR/Operation.h"

namespace npu {

/// Checks that each indexing map and slice within `root`, whose shapes are
/// static, stays in its tensor, or can be clamped to it by `npu-guard-ops`.
/// Upstream verifies only a map's first and last points, and only slices whose
/// amounts are all constants.
mlir::LogicalResult checkBounds(mlir::Operation *root);

} // namespace npu

#endif // NPU_LIB_TRANSFORMS_BOUNDS_H

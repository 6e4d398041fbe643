//===- ScalarBody.h - What the vector engine can run ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_DIALECT_SCALARBODY_H
#define NPU_DIALECT_SCALARBODY_H

#include "mlir/IR/Block.h"

namespace npu {

/// Returns true for two integer types of one width, between which a body may
/// cast with `builtin.unrealized_conversion_cast`.
bool differInSignAlone(mlir::Type lhs, mlir::Type rhs);

/// Returns true if `op` may be in the body of a vector command.
bool isScalarOp(mlir::Operation *op);

/// Returns what the machine charges for one run of `body`: nothing for
/// constants, casts and values that depend on constants alone; 4 for a
/// division, a root or a transcendental; and 1 for any other op.
int64_t countOps(mlir::Block &body);

/// Returns true if `body` only rounds or truncates its one argument.
bool onlyNarrows(mlir::Block &body);

} // namespace npu

#endif // NPU_DIALECT_SCALARBODY_H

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

/// Returns true for a comparison whose users are all assertions. `op` may be
/// null.
bool onlyFeedsAssertions(mlir::Operation *op);

/// Returns true if `op` is a `cf.assert`, or has one within it.
bool hasAssertion(mlir::Operation *op);

/// Returns true if `body` only rounds or truncates its one argument.
bool onlyNarrows(mlir::Block &body);

} // namespace npu

#endif // NPU_DIALECT_SCALARBODY_H

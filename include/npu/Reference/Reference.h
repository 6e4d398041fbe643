//===- Reference.h - What a model means -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_REFERENCE_REFERENCE_H
#define NPU_REFERENCE_REFERENCE_H

// An interpreter of the models that docs/inputs.md describes. It changes no IR,
// folds nothing and shares no code with the compiler, so that the two do not
// share a fault either.

#include "npu/Reference/Array.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace npu::reference {

/// Returns the results of `function`, whose module must be valid, as
/// docs/numerics.md defines them. Emits an error if an op is unknown, shapes do
/// not fit, or an assertion fails.
mlir::FailureOr<Arrays> run(mlir::func::FuncOp function, Arrays arguments);

} // namespace npu::reference

#endif // NPU_REFERENCE_REFERENCE_H

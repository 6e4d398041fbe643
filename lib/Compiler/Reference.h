//===- Reference.h - Results by upstream's plain lowering -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_COMPILER_REFERENCE_H
#define NPU_LIB_COMPILER_REFERENCE_H

#include "npu/Compiler/Tensor.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace npu {

/// Runs `function`, as `npu-prepare` leaves it, as plain loops, and writes its
/// `results`. Its module is used up.
mlir::LogicalResult runReference(mlir::func::FuncOp function,
                                 llvm::ArrayRef<Tensor> arguments,
                                 llvm::MutableArrayRef<Tensor> results);

/// Returns the relative error that docs/numerics.md allows each of `values`,
/// which are in the body of `function`.
llvm::SmallVector<double> getTolerances(mlir::func::FuncOp function,
                                        mlir::ValueRange values);

} // namespace npu

#endif // NPU_LIB_COMPILER_REFERENCE_H

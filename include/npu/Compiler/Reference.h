//===- Reference.h - Results by upstream's plain lowering -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_COMPILER_REFERENCE_H
#define NPU_COMPILER_REFERENCE_H

#include "npu/Compiler/Tensor.h"

#include "mlir/IR/BuiltinOps.h"

namespace npu {

/// Runs the function of a module that `npu-prepare` has left as plain loops,
/// and compares `results` with its own by the rules of docs/numerics.md. The
/// module is used up. Fails with an error if they differ.
mlir::LogicalResult checkAgainstReference(mlir::ModuleOp prepared,
                                          llvm::ArrayRef<Tensor> arguments,
                                          llvm::ArrayRef<Tensor> results);

} // namespace npu

#endif // NPU_COMPILER_REFERENCE_H

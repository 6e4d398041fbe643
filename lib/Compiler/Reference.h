//===- Reference.h - Compares tensors with the reference ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_COMPILER_REFERENCE_H
#define NPU_LIB_COMPILER_REFERENCE_H

#include "npu/Compiler/Tensor.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace npu {

/// Which result is the first to differ from the reference, and how.
struct Difference {
  size_t index;
  std::string description;
};

/// Interprets `function`, and compares `results` with what it returns, within
/// the tolerances of docs/numerics.md. Fails if it cannot be interpreted.
mlir::FailureOr<std::optional<Difference>>
compareWithReference(mlir::func::FuncOp function,
                     llvm::ArrayRef<Tensor> arguments,
                     llvm::ArrayRef<Tensor> results);

} // namespace npu

#endif // NPU_LIB_COMPILER_REFERENCE_H

//===- WideSums.h - Where 16-bit floats are kept in f32 -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_REFERENCE_WIDESUMS_H
#define NPU_LIB_REFERENCE_WIDESUMS_H

// A sum of 16-bit floats is made in f32, and so are its terms and what
// elementwise ops make of it, such as a mean or a norm. An array that holds
// such values is "wide". It is rounded to its type when any other op takes it.

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace npu::reference {

/// Returns true if all that `op` does with the accumulator of its result
/// `index` is to add 16-bit floats to it.
bool isHalfSum(mlir::linalg::LinalgOp op, unsigned index);

/// Returns false if the operands of `op` are rounded to their types first.
bool takesWideOperands(mlir::Operation *op);

/// Returns true if `op` computes in f32 even from operands that are not wide,
/// because it makes nothing but the terms of a sum, such as squares.
bool computesTerms(mlir::Operation *op);

} // namespace npu::reference

#endif // NPU_LIB_REFERENCE_WIDESUMS_H

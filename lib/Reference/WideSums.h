//===- WideSums.h - Where 16-bit floats are kept in f32 -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_REFERENCE_WIDESUMS_H
#define NPU_LIB_REFERENCE_WIDESUMS_H

// Every sum of 16-bit floats is made in f32. A convolution or a matrix product
// then rounds its sum. Any other sum is part of a statistic, such as a mean or
// a norm, and stays in f32 through the elementwise ops that follow it, up to
// and including the one that broadcasts it. An array that holds such unrounded
// values is "wide".

#include "npu/Reference/Array.h"

#include "mlir/IR/Operation.h"

namespace npu::reference {

/// What an op does with wide arrays.
enum class WideRule {
  /// Its operands and its results are rounded to their types.
  Round,
  /// It reads too little of its operand to round all of it. Its result is
  /// rounded.
  Read,
  /// It passes elements on as they are.
  Pass,
  /// It is elementwise, and computes in f32 if an operand is wide.
  Follow,
  /// It computes in f32 and its result is wide, since it is the sum of a
  /// statistic, or makes the squares or other powers that one adds up.
  Start
};

WideRule getWideRule(mlir::Operation *op);

/// Rounds the `operands` of `op` or marks them as wide, as its `rule` demands.
/// Returns the most elements that a result may have and stay wide.
int64_t applyWideRule(WideRule rule, mlir::Operation *op,
                      llvm::MutableArrayRef<Array> operands);

/// Returns true if `op` is a linalg op that does nothing with the accumulator
/// of its result `index` but to add 16-bit floats to it.
bool isHalfSum(mlir::Operation *op, unsigned index);

/// Makes ops on `array` compute in f32, if it has 16-bit floats.
void widen(Array &array);

} // namespace npu::reference

#endif // NPU_LIB_REFERENCE_WIDESUMS_H

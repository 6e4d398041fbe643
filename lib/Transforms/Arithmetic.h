//===- Arithmetic.h - Index arithmetic on amounts -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_TRANSFORMS_ARITHMETIC_H
#define NPU_LIB_TRANSFORMS_ARITHMETIC_H

#include "npu/Dialect/Window.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"

namespace npu {

/// An amount times a constant.
struct Term {
  Amount amount;
  int64_t factor = 1;
};

/// Returns the sum of `terms`, with an `affine.apply` only where one is needed.
inline Amount createSum(mlir::OpBuilder &builder, mlir::Location loc,
                        llvm::ArrayRef<Term> terms) {
  mlir::AffineExpr sum = builder.getAffineConstantExpr(0);
  llvm::SmallVector<mlir::OpFoldResult> operands;
  for (const Term &term : terms) {
    if (term.amount.isConstant()) {
      sum = sum + term.amount.getConstant() * term.factor;
      continue;
    }
    sum = sum + builder.getAffineDimExpr(operands.size()) * term.factor;
    operands.push_back(term.amount.getValue());
  }
  mlir::OpFoldResult result =
      mlir::affine::makeComposedFoldedAffineApply(builder, loc, sum, operands);
  if (auto value = llvm::dyn_cast<mlir::Value>(result))
    return value;
  return *mlir::getConstantIntValue(result);
}

} // namespace npu

#endif // NPU_LIB_TRANSFORMS_ARITHMETIC_H

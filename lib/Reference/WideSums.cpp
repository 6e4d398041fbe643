//===- WideSums.cpp - Where 16-bit floats are kept in f32 -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "WideSums.h"

#include "Numbers.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"

using namespace mlir;
using namespace npu;
using namespace npu::reference;

bool reference::isHalfSum(linalg::LinalgOp op, unsigned index) {
  BlockArgument accumulator = op.getRegionOutputArgs()[index];
  if (!op.getNumReductionLoops() || !isHalf(accumulator.getType()) ||
      !accumulator.hasOneUse())
    return false;
  Operation *sum = *accumulator.user_begin();
  auto fused = dyn_cast<math::FmaOp>(sum);
  return (isa<arith::AddFOp>(sum) || (fused && fused.getC() == accumulator)) &&
         op.getBlock()->getTerminator()->getOperand(index) == sum->getResult(0);
}

static bool isSum(Operation *op) {
  if (auto structured = dyn_cast<linalg::LinalgOp>(op))
    return llvm::any_of(llvm::seq(op->getNumResults()), [&](unsigned index) {
      return isHalfSum(structured, index);
    });
  return isa<tosa::ReduceSumOp>(op);
}

static bool isElementwise(Operation *op) {
  if (auto structured = dyn_cast<linalg::LinalgOp>(op))
    return !structured.getNumReductionLoops();
  return op->hasTrait<OpTrait::Elementwise>() ||
         op->hasTrait<OpTrait::tosa::TosaElementwiseOperator>() ||
         isa<tosa::CastOp>(op);
}

static bool isReshape(Operation *op) {
  return isa<tensor::CastOp, tensor::CollapseShapeOp, tensor::ExpandShapeOp,
             tensor::ReshapeOp, tosa::IdentityOp, tosa::ReshapeOp>(op);
}

bool reference::takesWideOperands(Operation *op) {
  return isElementwise(op) || isReshape(op) || isSum(op) ||
         isa<func::CallOp, func::ReturnOp, linalg::YieldOp, tensor::DimOp,
             tensor::ExtractOp, tosa::TileOp, tosa::TransposeOp>(op);
}

/// Returns true if nothing but a sum over it takes the result of `op`.
static bool isOnlySummed(Operation *op) {
  while (op->hasOneUse() && isReshape(*op->user_begin()))
    op = *op->user_begin();
  if (!op->hasOneUse())
    return false;
  OpOperand &use = *op->use_begin();
  auto structured = dyn_cast<linalg::LinalgOp>(use.getOwner());
  return isSum(use.getOwner()) &&
         (!structured ||
          (structured.getNumDpsInputs() == 1 && structured.isDpsInput(&use)));
}

bool reference::computesTerms(Operation *op) {
  return isElementwise(op) && isOnlySummed(op);
}

//===- WideSums.cpp - Where 16-bit floats are kept in f32 -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "WideSums.h"

#include "Numbers.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"

using namespace mlir;
using namespace npu;
using namespace npu::reference;

static Operation *getYielded(linalg::LinalgOp op, unsigned index) {
  return op.getBlock()->getTerminator()->getOperand(index).getDefiningOp();
}

bool reference::isHalfSum(Operation *op, unsigned index) {
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  if (!structured || !structured.getNumReductionLoops())
    return false;
  BlockArgument accumulator = structured.getRegionOutputArgs()[index];
  Operation *sum = getYielded(structured, index);
  if (!isHalf(accumulator.getType()) || !accumulator.hasOneUse() ||
      *accumulator.user_begin() != sum)
    return false;
  auto fused = dyn_cast<math::FmaOp>(sum);
  return isa<arith::AddFOp>(sum) || (fused && fused.getC() == accumulator);
}

/// Returns true if `product` is in the body of `op`, and multiplies the
/// elements of two tensors, or those at two places of one.
static bool multipliesTensors(linalg::LinalgOp op, Operation *product) {
  if (!isa_and_nonnull<arith::MulFOp, math::FmaOp>(product))
    return false;
  SmallVector<std::pair<Value, AffineMap>, 2> factors;
  for (Value factor : product->getOperands().take_front(2)) {
    auto argument = dyn_cast<BlockArgument>(factor);
    if (!argument || argument.getOwner() != op.getBlock())
      return false;
    OpOperand *operand = op.getMatchingOpOperand(argument);
    factors.emplace_back(operand->get(), op.getMatchingIndexingMap(operand));
  }
  return !llvm::all_equal(factors);
}

static bool isSumOfStatistic(Operation *op) {
  for (unsigned index : llvm::seq(op->getNumResults())) {
    if (!isHalfSum(op, index))
      continue;
    auto structured = cast<linalg::LinalgOp>(op);
    Operation *sum = getYielded(structured, index);
    return !multipliesTensors(structured, sum) &&
           llvm::none_of(sum->getOperands(), [&](Value term) {
             return multipliesTensors(structured, term.getDefiningOp());
           });
  }
  return isa<tosa::ReduceSumOp>(op);
}

static bool isPower(Operation *op) {
  if (auto structured = dyn_cast<linalg::LinalgOp>(op)) {
    Operation *yielded = getYielded(structured, 0);
    if (isa_and_nonnull<arith::MulFOp>(yielded))
      return !multipliesTensors(structured, yielded);
    return yielded && isPower(yielded);
  }
  if (isa<arith::MulFOp, tosa::MulOp>(op))
    return op->getOperand(0) == op->getOperand(1);
  return isa<math::FPowIOp, math::PowFOp, tosa::PowOp>(op);
}

WideRule reference::getWideRule(Operation *op) {
  if (isSumOfStatistic(op))
    return WideRule::Start;
  if (isa<tensor::DimOp, tensor::ExtractOp>(op))
    return WideRule::Read;
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  if (structured && structured.getNumReductionLoops())
    return WideRule::Round;
  if (isa<func::CallOp, func::ReturnOp, linalg::YieldOp, tensor::CastOp,
          tensor::CollapseShapeOp, tensor::ExpandShapeOp,
          tensor::ExtractSliceOp, tensor::ReshapeOp, tosa::IdentityOp,
          tosa::ReshapeOp, tosa::SliceOp, tosa::TileOp, tosa::TransposeOp>(
          op) ||
      (structured && llvm::hasSingleElement(*structured.getBlock())))
    return WideRule::Pass;
  if (!structured && !op->hasTrait<OpTrait::Elementwise>() &&
      !op->hasTrait<OpTrait::tosa::TosaElementwiseOperator>() &&
      !isa<tosa::CastOp, tosa::MulOp, tosa::NegateOp>(op))
    return WideRule::Round;
  return !op->use_empty() && llvm::all_equal(op->getUsers()) &&
                 isSumOfStatistic(*op->user_begin()) && isPower(op)
             ? WideRule::Start
             : WideRule::Follow;
}

void reference::widen(Array &array) {
  array.isWide = isHalf(array.getElementType());
}

/// Returns the size of the largest input of `op` that is wide, if there is one.
static std::optional<int64_t> getWideSize(Operation *op,
                                          ArrayRef<Array> operands) {
  std::optional<int64_t> size;
  for (auto [index, operand] : llvm::enumerate(operands)) {
    if (!operand.isWide)
      continue;
    auto structured = dyn_cast<linalg::LinalgOp>(op);
    if (!structured || structured.isDpsInput(&op->getOpOperand(index)))
      size = std::max(size.value_or(0), operand.size());
  }
  return size;
}

int64_t reference::applyWideRule(WideRule rule, Operation *op,
                                 MutableArrayRef<Array> operands) {
  switch (rule) {
  case WideRule::Round:
    llvm::for_each(operands, narrow);
    return 0;
  case WideRule::Read:
    return 0;
  case WideRule::Pass:
    return INT64_MAX;
  case WideRule::Start:
    llvm::for_each(operands, widen);
    return INT64_MAX;
  case WideRule::Follow:
    std::optional<int64_t> size = getWideSize(op, operands);
    if (!size)
      return 0;
    llvm::for_each(operands, widen);
    // The scalars of a body have as many elements as its row has points.
    return isa<TensorType>(op->getResult(0).getType()) ? *size : INT64_MAX;
  }
  llvm_unreachable("unknown rule");
}

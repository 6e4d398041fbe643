//===- WidenSums.cpp - Sums 16-bit floats in f32 --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// The machine accumulates in f32, so that is what a sum of 16-bit floats means
// here, wherever it runs.

#include "npu/Transforms/Transforms.h"

#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace npu;

/// Returns the addition of 16-bit floats that is all that `op` does with the
/// accumulator of its result `index`.
static Operation *matchNarrowSum(linalg::LinalgOp op, unsigned index) {
  BlockArgument accumulator = op.getRegionOutputArgs()[index];
  Operation *sum =
      op.getBlock()->getTerminator()->getOperand(index).getDefiningOp();
  if (!accumulator.getType().isFloat(16) || !accumulator.hasOneUse() ||
      *accumulator.user_begin() != sum || !sum->hasOneUse())
    return nullptr;
  auto fused = dyn_cast<math::FmaOp>(sum);
  return isa<arith::AddFOp>(sum) || (fused && fused.getC() == accumulator)
             ? sum
             : nullptr;
}

template <typename CastOp>
static Value castTensor(OpBuilder &builder, Location loc, Value tensor,
                        Type elementType) {
  return mapElements(builder, loc, tensor, elementType,
                     [&](OpBuilder &body, Value element) {
                       return CastOp::create(body, loc, elementType, element);
                     });
}

static void widen(RewriterBase &rewriter, linalg::LinalgOp op, unsigned index) {
  Operation *sum = matchNarrowSum(op, index);
  Location loc = op.getLoc();
  BlockArgument accumulator = op.getRegionOutputArgs()[index];
  Type narrow = accumulator.getType(), wide = rewriter.getF32Type();
  Value term = sum->getOperand(sum->getOperand(0) == accumulator ? 1 : 0);

  rewriter.setInsertionPoint(sum);
  auto extend = [&](Value value) -> Value {
    return arith::ExtFOp::create(rewriter, loc, wide, value);
  };
  auto multiply = [&](Operation *product) -> Value {
    Value lhs = extend(product->getOperand(0)),
          rhs = extend(product->getOperand(1));
    return arith::MulFOp::create(rewriter, loc, lhs, rhs);
  };
  auto product = term.getDefiningOp<arith::MulFOp>();
  Value wideTerm = isa<math::FmaOp>(sum) ? multiply(sum)
                   : product             ? multiply(product)
                                         : extend(term);
  accumulator.setType(wide);
  rewriter.replaceOpWithNewOp<arith::AddFOp>(sum, accumulator, wideTerm);
  if (product && product->use_empty())
    rewriter.eraseOp(product);

  rewriter.setInsertionPoint(op);
  Value init =
      castTensor<arith::ExtFOp>(rewriter, loc, op.getDpsInits()[index], wide);
  op.setDpsInitOperand(index, init);
  Value result = op->getResult(index);
  result.setType(init.getType());
  rewriter.setInsertionPointAfter(op);
  Value rounded = castTensor<arith::TruncFOp>(rewriter, loc, result, narrow);
  rewriter.replaceAllUsesExcept(result, rounded, rounded.getDefiningOp());
}

void npu::widenSums(func::FuncOp function) {
  IRRewriter rewriter(function.getContext());
  function.walk([&](linalg::LinalgOp op) {
    if (!op.hasPureTensorSemantics() || !op.getNumReductionLoops())
      return;
    for (unsigned index : llvm::seq(op->getNumResults())) {
      if (!matchNarrowSum(op, index))
        continue;
      rewriter.setInsertionPoint(op);
      if (!isa<linalg::GenericOp>(op))
        op = *linalg::generalizeNamedOp(rewriter, op);
      widen(rewriter, op, index);
    }
  });
}

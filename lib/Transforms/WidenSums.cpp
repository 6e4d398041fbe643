//===- WidenSums.cpp - Sums 16-bit floats in f32 --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// The machine accumulates in f32, so that is what a sum of 16-bit floats means
// here, wherever it runs.

#include "npu/Transforms/Transforms.h"

#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace npu;

/// Returns the addition that is all that `op` does with its accumulator.
static arith::AddFOp matchNarrowSum(linalg::LinalgOp op) {
  if (!op.hasPureTensorSemantics() || !op.getNumReductionLoops() ||
      op.getNumDpsInits() != 1)
    return {};
  BlockArgument accumulator = op.getRegionOutputArgs().front();
  auto sum = op.getBlock()
                 ->getTerminator()
                 ->getOperand(0)
                 .getDefiningOp<arith::AddFOp>();
  if (!sum || !isa<Float16Type, BFloat16Type>(sum.getType()) ||
      !sum->hasOneUse() || !accumulator.hasOneUse() ||
      *accumulator.user_begin() != sum)
    return {};
  return sum;
}

template <typename CastOp>
static Value castTensor(OpBuilder &builder, Location loc, Value tensor,
                        Type elementType) {
  auto type = cast<RankedTensorType>(tensor.getType());
  Value empty =
      tensor::EmptyOp::create(builder, loc, type.getShape(), elementType);
  SmallVector<AffineMap> maps(2,
                              builder.getMultiDimIdentityMap(type.getRank()));
  SmallVector<utils::IteratorType> iterators(type.getRank(),
                                             utils::IteratorType::parallel);
  auto buildBody = [&](OpBuilder &body, Location, ValueRange arguments) {
    linalg::YieldOp::create(
        body, loc,
        CastOp::create(body, loc, elementType, arguments.front()).getResult());
  };
  return linalg::GenericOp::create(builder, loc, empty.getType(), tensor, empty,
                                   maps, iterators, buildBody)
      .getResult(0);
}

static void widen(RewriterBase &rewriter, linalg::GenericOp op) {
  arith::AddFOp sum = matchNarrowSum(op);
  Location loc = op.getLoc();
  Type narrow = sum.getType(), wide = rewriter.getF32Type();
  BlockArgument accumulator = op.getRegionOutputArgs().front();
  Value term = sum.getLhs() == accumulator ? sum.getRhs() : sum.getLhs();

  rewriter.setInsertionPoint(sum);
  auto extend = [&](Value value) -> Value {
    return arith::ExtFOp::create(rewriter, loc, wide, value);
  };
  auto product = term.getDefiningOp<arith::MulFOp>();
  Value wideTerm;
  if (product) {
    Value lhs = extend(product.getLhs()), rhs = extend(product.getRhs());
    wideTerm = arith::MulFOp::create(rewriter, loc, lhs, rhs);
  } else {
    wideTerm = extend(term);
  }
  accumulator.setType(wide);
  rewriter.replaceOpWithNewOp<arith::AddFOp>(sum, accumulator, wideTerm);
  if (product && product->use_empty())
    rewriter.eraseOp(product);

  rewriter.setInsertionPoint(op);
  Value init =
      castTensor<arith::ExtFOp>(rewriter, loc, op.getDpsInits().front(), wide);
  op.setDpsInitOperand(0, init);
  Value result = op.getResult(0);
  result.setType(init.getType());
  rewriter.setInsertionPointAfter(op);
  Value rounded = castTensor<arith::TruncFOp>(rewriter, loc, result, narrow);
  rewriter.replaceAllUsesExcept(result, rounded, rounded.getDefiningOp());
}

void npu::widenSums(func::FuncOp function) {
  IRRewriter rewriter(function.getContext());
  function.walk([&](linalg::LinalgOp op) {
    if (!matchNarrowSum(op))
      return;
    rewriter.setInsertionPoint(op);
    auto generic = dyn_cast<linalg::GenericOp>(*op);
    widen(rewriter,
          generic ? generic : *linalg::generalizeNamedOp(rewriter, op));
  });
}

//===- FuseAssertions.cpp - Fuses elementwise ops that assert -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "FuseAssertions.h"

#include "npu/Dialect/ScalarBody.h"

using namespace mlir;
using namespace npu;

static bool hasAssertingProducer(OpOperand *operand) {
  auto producer = operand->get().getDefiningOp<linalg::GenericOp>();
  return producer && hasAssertion(producer);
}

/// Returns true if `op` visits every element of `operand`.
static bool readsAll(linalg::GenericOp op, OpOperand *operand) {
  AffineMap map = op.getMatchingIndexingMap(operand);
  return map.isProjectedPermutation(/*allowZeroInResults=*/true) &&
         llvm::all_of_zip(map.getResults(), op.getShape(operand),
                          [](AffineExpr index, int64_t size) {
                            return isa<AffineDimExpr>(index) || size == 1;
                          }) &&
         !llvm::is_contained(op.getStaticLoopRanges(), 0);
}

namespace {
struct FuseAssertingProducer : OpRewritePattern<linalg::GenericOp> {
  FuseAssertingProducer(MLIRContext *context,
                        linalg::ControlFusionFn shouldFuse)
      : OpRewritePattern(context), shouldFuse(std::move(shouldFuse)) {}

  LogicalResult matchAndRewrite(linalg::GenericOp consumer,
                                PatternRewriter &rewriter) const override {
    for (OpOperand *operand : consumer.getDpsInputOperands()) {
      if (!hasAssertingProducer(operand) || !readsAll(consumer, operand) ||
          !linalg::areElementwiseOpsFusable(operand) || !shouldFuse(operand))
        continue;
      Operation *producer = operand->get().getDefiningOp();
      if (!producer->hasOneUse())
        continue;
      FailureOr<linalg::ElementwiseOpFusionResult> fused =
          linalg::fuseElementwiseOps(rewriter, operand);
      if (failed(fused))
        return failure();
      rewriter.replaceOp(consumer, fused->fusedOp->getResults().take_back(
                                       consumer.getNumResults()));
      rewriter.eraseOp(producer);
      return success();
    }
    return failure();
  }

  linalg::ControlFusionFn shouldFuse;
};
} // namespace

void npu::populateFusionWithAssertions(
    RewritePatternSet &patterns, const linalg::ControlFusionFn &shouldFuse) {
  patterns.add<FuseAssertingProducer>(patterns.getContext(), shouldFuse);
  linalg::populateElementwiseOpsFusionPatterns(
      patterns, [=](OpOperand *operand) {
        return !hasAssertingProducer(operand) && shouldFuse(operand);
      });
}

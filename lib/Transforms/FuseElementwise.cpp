//===- FuseElementwise.cpp - Fuses chains of elementwise ops --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "FuseAssertions.h"

#include "npu/Transforms/Folding.h"
#include "npu/Transforms/Passes.h"
#include "npu/Transforms/Transforms.h"

#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace npu;

namespace npu {
#define GEN_PASS_DEF_FUSEELEMENTWISEPASS
#include "npu/Transforms/Passes.h.inc"
} // namespace npu

static bool isReshape(Operation *op) {
  return isa_and_nonnull<tensor::CollapseShapeOp, tensor::ExpandShapeOp>(op);
}

/// Returns the op that computes `value`, if it does so for one user alone.
static linalg::LinalgOp getSoleProducer(Value value) {
  while (value.hasOneUse() && isReshape(value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  auto producer = value.getDefiningOp<linalg::LinalgOp>();
  return producer && llvm::all_equal(producer->getUsers()) ? producer : nullptr;
}

/// Returns true if `op` takes the wide result of a convolution or a reduction,
/// and so will be the tail of that layer. A tail has room for one such result.
static bool isTail(linalg::LinalgOp op) {
  return llvm::any_of(op.getDpsInputs(), [](Value input) {
    linalg::LinalgOp producer = getSoleProducer(input);
    return producer && producer.getNumReductionLoops();
  });
}

static bool hasPlainMaps(linalg::LinalgOp op) {
  return llvm::all_of(op.getIndexingMapsArray(), [](AffineMap map) {
    return map.isProjectedPermutation(/*allowZeroInResults=*/true);
  });
}

/// Fusing such a producer would keep its result.
static bool readsInit(linalg::LinalgOp op) {
  return llvm::any_of(op.getRegionOutputArgs(),
                      [](Value init) { return !init.use_empty(); });
}

/// Returns true if `op` may be a convolution, a pool or a matrix product.
/// Upstream's patterns would fold a splat operand into its body, where the
/// matrix engine cannot take it.
static bool mayBeMatrixOp(Operation *op) {
  auto linalgOp = dyn_cast<linalg::LinalgOp>(op);
  return linalgOp && linalgOp.getNumReductionLoops() &&
         linalgOp.getNumDpsInputs() > 1;
}

static int64_t getResultBytes(Operation *op) {
  int64_t bytes = 0;
  for (Type type : op->getResultTypes())
    bytes += getDenseBytes(cast<ShapedType>(type));
  return bytes;
}

static bool shouldFuse(OpOperand *operand, bool mayWiden) {
  // Longer bodies save little traffic, and fusing them takes quadratic time.
  constexpr size_t kMaxBodyOps = 256;
  auto consumer = cast<linalg::LinalgOp>(operand->getOwner());
  auto producer = operand->get().getDefiningOp<linalg::LinalgOp>();
  if (!producer || !llvm::all_equal(producer->getUsers()) ||
      readsInit(producer) || !hasPlainMaps(producer) ||
      !hasPlainMaps(consumer) ||
      producer->getNumOperands() + consumer->getNumOperands() >
          NPU_MAX_VECTOR_OPERANDS - NPU_MAX_VECTOR_RESULTS ||
      producer.getBlock()->getOperations().size() +
              consumer.getBlock()->getOperations().size() >
          kMaxBodyOps)
    return false;

  int64_t points = llvm::product_of(consumer.getStaticLoopRanges());
  auto coversAllPoints = [&](Value value) {
    auto type = dyn_cast<ShapedType>(value.getType());
    return type && type.getNumElements() == points;
  };
  if (consumer.getNumReductionLoops())
    return !isTail(producer) &&
           llvm::any_of(producer.getDpsInputs(), coversAllPoints);

  // Under a broadcast, the producer would run again for each copy.
  bool onlyMoves = llvm::hasSingleElement(*producer.getBlock());
  if (!coversAllPoints(operand->get()))
    return onlyMoves && !isTail(producer);
  if (!isTail(producer))
    return true;
  return !isTail(consumer) &&
         (mayWiden || getResultBytes(consumer) <= getResultBytes(producer));
}

/// Returns true if `operand` is a reshape that parts an elementwise op from the
/// op that it could join.
static bool shouldSinkReshape(OpOperand *operand) {
  auto consumer = dyn_cast<linalg::GenericOp>(operand->getOwner());
  Operation *reshape = operand->get().getDefiningOp();
  if (!consumer || consumer.getNumReductionLoops() ||
      !consumer.isDpsInput(operand) || !isReshape(reshape) ||
      !consumer.getMatchingIndexingMap(operand).isPermutation())
    return false;
  linalg::LinalgOp producer = getSoleProducer(operand->get());
  if (!producer || (!producer.getNumReductionLoops() && !isTail(producer)))
    return false;
  // Two tails would pull the reshape back and forth.
  return llvm::none_of(consumer.getDpsInputs(), [&](Value input) {
    linalg::LinalgOp other = getSoleProducer(input);
    return input != operand->get() && other &&
           (other.getNumReductionLoops() || isTail(other));
  });
}

/// Gives the body of `op` an input of one value as a constant. Upstream's
/// pattern for this adds the locations of all inputs to that of the op, which
/// takes quadratic time along a chain.
static LogicalResult inlineConstantInput(linalg::GenericOp op,
                                         PatternRewriter &rewriter) {
  for (OpOperand *input : op.getDpsInputOperands()) {
    TypedAttr constant;
    if (!op.payloadUsesValueFromOperand(input) ||
        !matchPattern(input->get(), m_Constant(&constant)))
      continue;
    if (auto splat = dyn_cast<SplatElementsAttr>(constant))
      constant = splat.getSplatValue<TypedAttr>();
    if (!isa<FloatAttr, IntegerAttr>(constant) ||
        !arith::ConstantOp::isBuildableWith(constant, constant.getType()) ||
        !op.canOpOperandsBeDropped(input))
      continue;
    Value scalar = arith::ConstantOp::create(rewriter, op.getLoc(), constant);
    rewriter.modifyOpInPlace(op, [&] {
      rewriter.replaceAllUsesWith(op.getMatchingBlockArgument(input), scalar);
    });
    return success();
  }
  return failure();
}

static RewritePatternSet getFusionPatterns(MLIRContext *context,
                                           bool mayWiden) {
  RewritePatternSet offered(context), patterns(context);
  populateFusionWithAssertions(offered, [=](OpOperand *operand) {
    return shouldFuse(operand, mayWiden);
  });
  linalg::populateFoldReshapeOpsByExpansionPatterns(offered, shouldSinkReshape);
  linalg::populateFoldReshapeOpsByCollapsingPatterns(offered,
                                                     shouldSinkReshape);
  linalg::populateMoveInitOperandsToInputPattern(offered);
  takePatterns(patterns, std::move(offered),
               {"DeduplicateAndRemoveDeadOperandsAndResults",
                "FoldFillWithGenericOp",
                "FoldWithProducerReshapeOpByCollapsing",
                "FoldWithProducerReshapeOpByExpansion", "FuseAssertingProducer",
                "FuseElementwiseOps", "MoveInitOperandsToInput",
                "RemoveOutsDependency"});
  patterns.add(inlineConstantInput);
  addReshapeMerging(patterns);
  addSafeFolding(patterns);
  return patterns;
}

LogicalResult npu::fuseElementwise(func::FuncOp function) {
  if (failed(checkStatic(function)))
    return failure();
  MLIRContext *context = function.getContext();
  IRRewriter rewriter(context);
  bool hasLinalg = false;
  for (auto op :
       llvm::make_early_inc_range(function.getOps<linalg::LinalgOp>())) {
    hasLinalg = true;
    rewriter.setInsertionPoint(op);
    if (isa<linalg::ReduceOp>(op) ||
        (!op.getNumReductionLoops() && !isa<linalg::FillOp>(op)))
      (void)linalg::generalizeNamedOp(rewriter, op);
  }
  if (!hasLinalg)
    return success();

  for (bool mayWiden : {false, true}) {
    // The driver starts from the end of the list, and producers must go first.
    SmallVector<Operation *> ops;
    for (Operation &op : llvm::reverse(function.front()))
      if (!mayBeMatrixOp(&op))
        ops.push_back(&op);
    // Whatever is left unfused is still right.
    (void)applyOpPatternsGreedily(
        ops, getFusionPatterns(context, mayWiden),
        getPlainDriverConfig().setStrictness(
            GreedyRewriteStrictness::ExistingAndNewOps));
  }
  return success();
}

namespace {
struct FuseElementwise : npu::impl::FuseElementwisePassBase<FuseElementwise> {
  void runOnOperation() override {
    if (isProgram(getOperation()) && failed(fuseElementwise(getOperation())))
      signalPassFailure();
  }
};
} // namespace

//===- Normalize.cpp - Brings tensor ops into one form --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Normalize.h"

#include "npu/Dialect/ScalarBody.h"
#include "npu/Transforms/Transforms.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;
using namespace npu;

Value npu::mapElements(OpBuilder &builder, Location loc, Value tensor,
                       Type elementType,
                       function_ref<Value(OpBuilder &, Value)> compute) {
  Value empty = tensor::EmptyOp::create(
      builder, loc, tensor::getMixedSizes(builder, loc, tensor), elementType);
  auto buildBody = [&](OpBuilder &body, Location, ValueRange arguments) {
    linalg::YieldOp::create(body, loc, compute(body, arguments.front()));
  };
  return linalg::MapOp::create(builder, loc, tensor, empty, buildBody)
      ->getResult(0);
}

/// Upstream leaves constant amounts as operands if the result is static.
static LogicalResult foldPadAmounts(tensor::PadOp op,
                                    PatternRewriter &rewriter) {
  std::optional<SmallVector<int64_t>> low = getConstantIntValues(
                                          op.getMixedLowPad()),
                                      high = getConstantIntValues(
                                          op.getMixedHighPad());
  if (!low || !high || op->getNumOperands() == 1)
    return failure();
  rewriter.modifyOpInPlace(op, [&] {
    op.getLowMutable().clear();
    op.getHighMutable().clear();
    op.setStaticLow(*low);
    op.setStaticHigh(*high);
  });
  return success();
}

/// Upstream would insert an empty last part out of bounds.
static LogicalResult dropEmptyParts(tensor::ConcatOp op,
                                    PatternRewriter &rewriter) {
  SmallVector<Value> parts =
      llvm::filter_to_vector(op.getInputs(), [&](Value part) {
        return cast<ShapedType>(part.getType()).getDimSize(op.getDim()) != 0;
      });
  if (parts.size() == op.getInputs().size())
    return failure();
  if (parts.empty())
    parts.push_back(op.getInputs().front());
  rewriter.replaceOpWithNewOp<tensor::CastOp>(
      op, op.getType(),
      rewriter.createOrFold<tensor::ConcatOp>(op.getLoc(), op.getDim(), parts));
  return success();
}

/// Gives the static shapes of its operands to an op that takes any.
template <typename OpT>
static LogicalResult absorbCasts(OpT op, PatternRewriter &rewriter) {
  if (!tensor::hasFoldableTensorCastOperand(op))
    return failure();
  rewriter.modifyOpInPlace(op, [&] { (void)tensor::foldTensorCast(op); });
  return success();
}

static std::optional<SmallVector<int64_t>> getConstantShape(Value shape) {
  DenseIntElementsAttr sizes;
  if (!matchPattern(shape, m_Constant(&sizes)))
    return std::nullopt;
  auto values = llvm::map_to_vector(
      sizes, [](const APInt &size) { return size.getSExtValue(); });
  if (llvm::any_of(values, [](int64_t size) { return size < 0; }))
    return std::nullopt;
  return values;
}

static LogicalResult inferReshape(tensor::ReshapeOp op,
                                  PatternRewriter &rewriter) {
  std::optional<SmallVector<int64_t>> shape = getConstantShape(op.getShape());
  auto type = cast<ShapedType>(op.getType());
  if (!shape || type.hasStaticShape())
    return failure();
  Value reshaped = tensor::ReshapeOp::create(
      rewriter, op.getLoc(), type.clone(*shape), op.getSource(), op.getShape());
  rewriter.replaceOpWithNewOp<tensor::CastOp>(op, type, reshaped);
  return success();
}

static LogicalResult decomposeSoftmax(linalg::SoftmaxOp op,
                                      PatternRewriter &rewriter) {
  if (!op.hasPureTensorSemantics())
    return failure();
  FailureOr<SmallVector<Value>> results = op.decomposeOperation(rewriter);
  if (succeeded(results))
    rewriter.replaceOp(op, *results);
  return results;
}

/// Makes an elementwise op of a cast that keeps the bits of a tensor.
template <typename CastOp>
static LogicalResult mapBitcast(CastOp op, PatternRewriter &rewriter) {
  if (op->getNumOperands() != 1 || op->getNumResults() != 1)
    return failure();
  auto from = dyn_cast<RankedTensorType>(op->getOperand(0).getType()),
       to = dyn_cast<RankedTensorType>(op->getResult(0).getType());
  if (!from || !to || from.getShape() != to.getShape())
    return failure();
  Type source = from.getElementType(), result = to.getElementType();
  bool changesSign = differInSignAlone(source, result);
  if (!changesSign &&
      !(isa<tensor::BitcastOp>(op) && source.isSignlessIntOrFloat() &&
        result.isSignlessIntOrFloat()))
    return failure();
  Location loc = op.getLoc();
  auto convert = [&](OpBuilder &body, Value element) -> Value {
    if (changesSign)
      return UnrealizedConversionCastOp::create(body, loc, result, element)
          .getResult(0);
    return arith::BitcastOp::create(body, loc, result, element);
  };
  rewriter.replaceOp(
      op, mapElements(rewriter, loc, op->getOperand(0), result, convert));
  return success();
}

/// Where a tensor lives is for the compiler to choose.
static LogicalResult dropAllocation(bufferization::AllocTensorOp op,
                                    PatternRewriter &rewriter) {
  if (op.getCopy())
    rewriter.replaceOp(op, op.getCopy());
  else
    rewriter.replaceOpWithNewOp<tensor::EmptyOp>(op, op.getType(),
                                                 op.getDynamicSizes());
  return success();
}

static LogicalResult
dropDestination(bufferization::MaterializeInDestinationOp op,
                PatternRewriter &rewriter) {
  if (!op.getResult())
    return failure();
  rewriter.replaceOpWithNewOp<tensor::CastOp>(op, op.getResult().getType(),
                                              op.getSource());
  return success();
}

/// Upstream cannot bufferize the poison that it gives to a path without a
/// value.
static LogicalResult zeroPoison(ub::PoisonOp op, PatternRewriter &rewriter) {
  auto type = dyn_cast<RankedTensorType>(op.getType());
  if (!type || !type.hasStaticShape())
    return failure();
  rewriter.replaceOpWithNewOp<arith::ConstantOp>(op,
                                                 rewriter.getZeroAttr(type));
  return success();
}

namespace {
/// An op without points gives its inits, which upstream's fusion and
/// bufferization would drop if the body ignores them.
struct DropEmptyLoops : OpInterfaceRewritePattern<linalg::LinalgOp> {
  using OpInterfaceRewritePattern::OpInterfaceRewritePattern;

  LogicalResult matchAndRewrite(linalg::LinalgOp op,
                                PatternRewriter &rewriter) const override {
    if (!op.hasPureTensorSemantics() || !op.getNumReductionLoops() ||
        !llvm::is_contained(op.getStaticLoopRanges(), 0))
      return failure();
    rewriter.replaceOp(op, op.getDpsInits());
    return success();
  }
};
} // namespace

void npu::normalize(func::FuncOp function) {
  MLIRContext *context = function.getContext();
  RewritePatternSet patterns(context);
  for (Dialect *dialect : context->getLoadedDialects())
    dialect->getCanonicalizationPatterns(patterns);
  for (RegisteredOperationName name : context->getRegisteredOperations())
    name.getCanonicalizationPatterns(patterns, context);
  memref::populateResolveRankedShapedTypeResultDimsPatterns(patterns);
  patterns.add<DropEmptyLoops>(context)
      .add(foldPadAmounts)
      .add(dropEmptyParts)
      .add(absorbCasts<tensor::ConcatOp>)
      .add(absorbCasts<tensor::ReshapeOp>)
      .add(inferReshape)
      .add(decomposeSoftmax)
      .add(mapBitcast<tensor::BitcastOp>)
      .add(mapBitcast<UnrealizedConversionCastOp>)
      .add(dropAllocation)
      .add(dropDestination)
      .add(zeroPoison);
  // A shape that is still dynamic at the limit of iterations is reported later.
  auto rewrite = [&, frozen = FrozenRewritePatternSet(std::move(patterns))] {
    (void)applyPatternsGreedily(function, frozen,
                                GreedyRewriteConfig().setUseTopDownTraversal());
  };
  rewrite();

  // The machine cannot abort, and clamps the indices that front ends assert on.
  // An assertion that is sure to fail stays, to be reported.
  bool hadAssertions = false;
  function.walk([&](cf::AssertOp op) {
    if (matchPattern(op.getArg(), m_Zero()) && op->getParentOp() == function)
      return;
    op.erase();
    hadAssertions = true;
  });
  if (hadAssertions)
    rewrite();
}

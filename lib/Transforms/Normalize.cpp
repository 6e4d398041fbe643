//===- Normalize.cpp - Brings tensor ops into one form --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Normalize.h"

#include "npu/Dialect/ScalarBody.h"
#include "npu/Transforms/Folding.h"
#include "npu/Transforms/Transforms.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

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

/// A convolution or a pool takes in only one padding.
static LogicalResult mergePads(tensor::PadOp outer, PatternRewriter &rewriter) {
  auto isPlain = [](tensor::PadOp pad) {
    return pad && pad->getNumOperands() == 1 && pad.getConstantPaddingValue() &&
           llvm::all_of(llvm::concat<const int64_t>(pad.getStaticLow(),
                                                    pad.getStaticHigh()),
                        [](int64_t amount) { return amount >= 0; });
  };
  auto inner = outer.getSource().getDefiningOp<tensor::PadOp>();
  if (!isPlain(outer) || !isPlain(inner) ||
      inner.getConstantPaddingValue() != outer.getConstantPaddingValue())
    return failure();
  rewriter.modifyOpInPlace(outer, [&] {
    auto add = [](ArrayRef<int64_t> lhs, ArrayRef<int64_t> rhs) {
      return llvm::map_to_vector(llvm::seq(lhs.size()), [&](size_t dim) {
        return lhs[dim] + rhs[dim];
      });
    };
    outer.setStaticLow(add(outer.getStaticLow(), inner.getStaticLow()));
    outer.setStaticHigh(add(outer.getStaticHigh(), inner.getStaticHigh()));
    outer.getSourceMutable().assign(inner.getSource());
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

/// A fold may take poison for any value, and upstream cannot bufferize it.
static LogicalResult zeroPoison(ub::PoisonOp op, PatternRewriter &rewriter) {
  TypedAttr zero =
      isStatic(op.getType()) ? rewriter.getZeroAttr(op.getType()) : nullptr;
  if (!zero)
    return failure();
  rewriter.replaceOpWithNewOp<arith::ConstantOp>(op, zero);
  return success();
}

/// Upstream lowers these two divisions of `index` wrongly for the lowest value.
template <typename IndexOp, typename ArithOp>
static LogicalResult divideWithArith(IndexOp op, PatternRewriter &rewriter) {
  rewriter.replaceOpWithNewOp<ArithOp>(op, op.getLhs(), op.getRhs());
  return success();
}

/// Upstream also cancels two casts that go through a narrower type.
static LogicalResult cancelIndexCasts(arith::IndexCastOp outer,
                                      PatternRewriter &rewriter) {
  auto inner = outer.getIn().getDefiningOp<arith::IndexCastOp>();
  Type middle = getElementTypeOrSelf(outer.getIn());
  if (!inner || inner.getIn().getType() != outer.getType() ||
      !(middle.isIndex() || middle.isInteger(64)))
    return failure();
  rewriter.replaceOp(outer, inner.getIn());
  return success();
}

/// Takes the body out of a loop that runs once, so that the engines can have
/// it, and removes one that never runs. Upstream's count of trips overflows if
/// the bounds are more than half of their type's range apart.
static LogicalResult inlineShortLoop(scf::ForOp op, PatternRewriter &rewriter) {
  APInt lower, upper, step;
  if (!matchPattern(op.getLowerBound(), m_ConstantInt(&lower)) ||
      !matchPattern(op.getUpperBound(), m_ConstantInt(&upper)) ||
      !matchPattern(op.getStep(), m_ConstantInt(&step)))
    return failure();
  if (op.getUnsignedCmp() ? lower.uge(upper) : lower.sge(upper)) {
    rewriter.replaceOp(op, op.getInitArgs());
    return success();
  }
  if (step.ult(upper - lower))
    return failure();
  SmallVector<Value> arguments = {op.getLowerBound()};
  llvm::append_range(arguments, op.getInitArgs());
  Operation *yield = op.getBody()->getTerminator();
  rewriter.inlineBlockBefore(op.getBody(), op, arguments);
  rewriter.replaceOp(op, yield->getOperands());
  rewriter.eraseOp(yield);
  return success();
}

static LogicalResult dropTrueAssertion(cf::AssertOp op,
                                       PatternRewriter &rewriter) {
  if (!matchPattern(op.getArg(), m_One()))
    return failure();
  rewriter.eraseOp(op);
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

/// Adds upstream's patterns that leave less for the machine to do.
static void addSimplifications(RewritePatternSet &patterns) {
  // A body has fewer ops.
  addCanonicalizations<arith::AddIOp, arith::ExtSIOp, arith::IndexCastOp,
                       arith::MulIOp, arith::SelectOp, arith::SubIOp,
                       arith::TruncIOp>(
      patterns,
      {"AddIAddConstant", "AddISubConstantRHS", "ExtSIOfExtUI",
       "IndexCastOfExtSI", "MulIMulIConstant", "SelectNotCond",
       "SubILHSAddConstant", "SubILHSSubConstantRHS", "SubIRHSAddConstant",
       "SubIRHSSubConstantRHS", "TruncIExtSIToExtSI", "TruncIExtUIToExtUI"});
  // Control flow that is decided, or that only chooses a value, needs no host.
  addCanonicalizations<scf::ExecuteRegionOp, scf::IfOp, scf::IndexSwitchOp>(
      patterns, {"ConvertTrivialIfToSelect", "FoldConstantCase",
                 "RemoveStaticCondition", "SingleBlockExecuteInliner"});
  // A tensor of one value, or of a few scalars, is seen as such by its users.
  addCanonicalizations<linalg::FillOp, tensor::CollapseShapeOp,
                       tensor::ExpandShapeOp>(
      patterns, {"FoldFillWithPad", "FoldFillWithTensorExtract",
                 "FoldFillWithTensorReshape", "FoldFillWithTranspose",
                 "FoldReshapeWithFromElements", "FoldReshapeWithSplat"});
  // Ops that undo each other, or that only copy, do not part two layers.
  addCanonicalizations<linalg::BroadcastOp, linalg::GenericOp,
                       linalg::TransposeOp>(
      patterns, {"EraseIdentityLinalgOp", "FoldTransposeWithTranspose"});
  addReshapeMerging(patterns);
}

void npu::normalize(func::FuncOp function) {
  MLIRContext *context = function.getContext();
  RewritePatternSet patterns(context);
  addSafeFolding(patterns);
  addShapeRefinement(patterns);
  addSimplifications(patterns);
  patterns.add<DropEmptyLoops>(context)
      .add(cancelIndexCasts)
      .add(decomposeSoftmax)
      .add(divideWithArith<index::CeilDivSOp, arith::CeilDivSIOp>)
      .add(divideWithArith<index::FloorDivSOp, arith::FloorDivSIOp>)
      .add(dropAllocation)
      .add(dropDestination)
      .add(dropEmptyParts)
      .add(dropTrueAssertion)
      .add(inlineShortLoop)
      .add(mapBitcast<tensor::BitcastOp>)
      .add(mapBitcast<UnrealizedConversionCastOp>)
      .add(mergePads)
      .add(zeroPoison);
  // A shape that is still dynamic at the limit of iterations is reported later.
  (void)applyPatternsGreedily(function, std::move(patterns),
                              getPlainDriverConfig());
}

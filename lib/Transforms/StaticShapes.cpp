//===- StaticShapes.cpp - Spreads static shapes through a function --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// A shape that is known but not yet in a type appears as a `tensor.cast` from a
// static type, or as a constant operand. Each pattern here moves such knowledge
// into the types of one op, and leaves a cast behind for the op's users.

#include "Normalize.h"

#include "npu/Transforms/Folding.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace npu;

/// Gives `result` the type `refined`, and its users a cast to its old type.
static void refineResult(PatternRewriter &rewriter, Value result,
                         Type refined) {
  Type old = result.getType();
  if (old == refined)
    return;
  Operation *op = result.getDefiningOp();
  rewriter.modifyOpInPlace(op, [&] { result.setType(refined); });
  rewriter.setInsertionPointAfter(op);
  auto cast = tensor::CastOp::create(rewriter, op->getLoc(), old, result);
  rewriter.replaceAllUsesExcept(result, cast, cast);
}

/// Gives the static shapes of its operands to an op that takes any.
static LogicalResult absorbCasts(Operation *op, PatternRewriter &rewriter) {
  auto findStaticSource = [](Value operand) -> Value {
    auto cast = operand.getDefiningOp<tensor::CastOp>();
    return cast && cast.getSource().getType().hasStaticShape()
               ? cast.getSource()
               : nullptr;
  };
  if (llvm::none_of(op->getOperands(), findStaticSource))
    return failure();
  rewriter.modifyOpInPlace(op, [&] {
    for (OpOperand &operand : op->getOpOperands())
      if (Value source = findStaticSource(operand.get()))
        operand.set(source);
  });
  return success();
}

template <typename OpT>
static LogicalResult absorbCastsInto(OpT op, PatternRewriter &rewriter) {
  return absorbCasts(op, rewriter);
}

//===----------------------------------------------------------------------===//
// Slices
//===----------------------------------------------------------------------===//

// Upstream's patterns for slices work out the slice's type anew. Where it drops
// some dimensions of size 1, they can drop others, and so read a row for a
// column. These only fill in the dynamic sizes of the type that it has.

/// Makes the constant offsets, sizes and strides of `op` static, and returns
/// what that makes of `part`, the type of the slice. `known` is that type, or
/// one with more static sizes. Fails if nothing is to be gained, or if the
/// slice leaves `whole`; a run then moves it inside.
template <typename SliceOp>
static FailureOr<RankedTensorType>
makeAmountsStatic(PatternRewriter &rewriter, SliceOp op, RankedTensorType whole,
                  RankedTensorType part, RankedTensorType known) {
  SmallVector<OpFoldResult> offsets = op.getMixedOffsets(),
                            sizes = op.getMixedSizes(),
                            strides = op.getMixedStrides();
  bool changed = succeeded(foldDynamicOffsetSizeList(offsets));
  changed |= succeeded(foldDynamicOffsetSizeList(sizes));
  changed |= succeeded(foldDynamicStrideList(strides));

  // No dynamic size is dropped, so they are those of `part`, in order.
  SmallVector<int64_t> shape(part.getShape());
  size_t dim = 0;
  for (auto [size, wasStatic] : llvm::zip_equal(
           sizes, llvm::map_range(op.getStaticSizes(), ShapedType::isStatic))) {
    if (wasStatic)
      continue;
    while (!part.isDynamicDim(dim))
      ++dim;
    if (isa<Value>(size) && !known.isDynamicDim(dim)) {
      size = rewriter.getIndexAttr(known.getDimSize(dim));
      changed = true;
    }
    if (isa<Attribute>(size))
      shape[dim] = *getConstantIntValue(size);
    ++dim;
  }
  if (!changed ||
      !verifyInBoundsSlice(whole.getShape(), offsets, sizes, strides).isValid)
    return failure();

  auto [staticOffsets, dynamicOffsets] = decomposeMixedValues(offsets);
  auto [staticSizes, dynamicSizes] = decomposeMixedValues(sizes);
  auto [staticStrides, dynamicStrides] = decomposeMixedValues(strides);
  rewriter.modifyOpInPlace(op, [&] {
    op.setStaticOffsets(staticOffsets);
    op.setStaticSizes(staticSizes);
    op.setStaticStrides(staticStrides);
    op.getOffsetsMutable().assign(dynamicOffsets);
    op.getSizesMutable().assign(dynamicSizes);
    op.getStridesMutable().assign(dynamicStrides);
  });
  return part.clone(shape);
}

static LogicalResult refineExtraction(tensor::ExtractSliceOp op,
                                      PatternRewriter &rewriter) {
  RankedTensorType known = op.getType();
  if (auto cast = op->hasOneUse() ? dyn_cast<tensor::CastOp>(*op->user_begin())
                                  : nullptr;
      tensor::canFoldIntoProducerOp(cast) && cast->getBlock() == op->getBlock())
    known = llvm::cast<RankedTensorType>(cast.getType());
  FailureOr<RankedTensorType> part =
      makeAmountsStatic(rewriter, op, op.getSourceType(), op.getType(), known);
  if (succeeded(part))
    refineResult(rewriter, op.getResult(), *part);
  return part;
}

template <typename InsertOp>
static LogicalResult refineInsertion(InsertOp op, PatternRewriter &rewriter) {
  RankedTensorType known = op.getSourceType();
  if (auto cast = op.getSource().template getDefiningOp<tensor::CastOp>();
      tensor::canFoldIntoConsumerOp(cast))
    known = llvm::cast<RankedTensorType>(cast.getSource().getType());
  FailureOr<RankedTensorType> part = makeAmountsStatic(
      rewriter, op, op.getDestType(), op.getSourceType(), known);
  if (failed(part))
    return failure();
  // Only slices may be among the parallel writes of a loop.
  if (std::is_same_v<InsertOp, tensor::ParallelInsertSliceOp>)
    rewriter.setInsertionPoint(op->getParentOp());
  Value source =
      rewriter.createOrFold<tensor::CastOp>(op.getLoc(), *part, op.getSource());
  rewriter.modifyOpInPlace(op, [&] { op.getSourceMutable().assign(source); });
  return success();
}

static LogicalResult refineDestination(tensor::InsertSliceOp op,
                                       PatternRewriter &rewriter) {
  auto cast = op.getDest().getDefiningOp<tensor::CastOp>();
  if (!tensor::canFoldIntoConsumerOp(cast))
    return failure();
  rewriter.modifyOpInPlace(
      op, [&] { op.getDestMutable().assign(cast.getSource()); });
  refineResult(rewriter, op.getResult(), cast.getSource().getType());
  return success();
}

//===----------------------------------------------------------------------===//
// Other ops
//===----------------------------------------------------------------------===//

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

/// Upstream takes in constant sizes only together with a cast of the source.
static LogicalResult refineExpansion(tensor::ExpandShapeOp op,
                                     PatternRewriter &rewriter) {
  std::optional<SmallVector<int64_t>> shape =
      getConstantIntValues(op.getMixedOutputShape());
  if (op.getType().hasStaticShape() || !shape ||
      llvm::any_of(*shape, [](int64_t size) { return size < 0; }))
    return failure();
  RankedTensorType type = op.getType().clone(*shape);
  SmallVector<ReassociationIndices> groups = op.getReassociationIndices();
  Value source = tensor::CastOp::create(
      rewriter, op.getLoc(),
      tensor::CollapseShapeOp::inferCollapsedType(type, groups), op.getSrc());
  rewriter.replaceOpWithNewOp<tensor::CastOp>(
      op, op.getType(),
      tensor::ExpandShapeOp::create(rewriter, op.getLoc(), type, source,
                                    groups));
  return success();
}

static LogicalResult refineReshape(tensor::ReshapeOp op,
                                   PatternRewriter &rewriter) {
  DenseIntElementsAttr sizes;
  if (op.getType().hasStaticShape() ||
      !matchPattern(op.getShape(), m_Constant(&sizes)) ||
      llvm::any_of(sizes, std::mem_fn(&APInt::isNegative)))
    return failure();
  refineResult(rewriter, op.getResult(),
               op.getType().clone(llvm::map_to_vector(
                   sizes, std::mem_fn(&APInt::getSExtValue))));
  return success();
}

namespace {
/// Upstream's pass infers no shape through an op of another dialect.
struct RefineTosaOp : OpInterfaceRewritePattern<InferShapedTypeOpInterface> {
  using OpInterfaceRewritePattern::OpInterfaceRewritePattern;

  LogicalResult matchAndRewrite(InferShapedTypeOpInterface op,
                                PatternRewriter &rewriter) const override {
    if (!isa<tosa::TosaDialect>(op->getDialect()) || op->getNumRegions())
      return failure();
    if (succeeded(absorbCasts(op, rewriter)))
      return success();
    SmallVector<ShapedTypeComponents> inferred;
    if (llvm::all_of(op->getResultTypes(), isStatic) ||
        failed(op.inferReturnTypeComponents(
            getContext(), /*location=*/std::nullopt, op->getOperands(),
            op->getDiscardableAttrDictionary(), op->getPropertiesStorage(),
            op->getRegions(), inferred)))
      return failure();
    bool changed = false;
    for (auto [result, shape] : llvm::zip(op->getResults(), inferred)) {
      if (isStatic(result.getType()) || !shape.hasRank())
        continue;
      auto type = cast<ShapedType>(result.getType()).clone(shape.getDims());
      if (!type.hasStaticShape() ||
          failed(verifyCompatibleShape(type, result.getType())))
        continue;
      refineResult(rewriter, result, type);
      changed = true;
    }
    return success(changed);
  }
};
} // namespace

bool npu::isStatic(Type type) {
  auto tensor = dyn_cast<TensorType>(type);
  return !tensor || tensor.hasStaticShape();
}

void npu::addShapeRefinement(RewritePatternSet &patterns) {
  MLIRContext *context = patterns.getContext();
  patterns.add<RefineTosaOp>(context)
      .add(absorbCastsInto<tensor::ConcatOp>)
      .add(absorbCastsInto<tensor::ExtractOp>)
      .add(absorbCastsInto<tensor::ExtractSliceOp>)
      .add(absorbCastsInto<tensor::ReshapeOp>)
      .add(foldPadAmounts)
      .add(refineDestination)
      .add(refineExpansion)
      .add(refineExtraction)
      .add(refineInsertion<tensor::InsertSliceOp>)
      .add(refineInsertion<tensor::ParallelInsertSliceOp>)
      .add(refineReshape);

  // The size of a dimension is found from the op that made the tensor.
  memref::populateResolveRankedShapedTypeResultDimsPatterns(patterns);
  addCanonicalizations<tensor::DimOp, tensor::EmptyOp, scf::ForallOp>(
      patterns, {"DimOfCastOp", "DimOfDestStyleOp", "DimOfForallOp",
                 "DimOfReshapeOp", "FoldEmptyTensorWithDimOp"});
  // Constant sizes become static.
  addCanonicalizations<tensor::EmptyOp, tensor::GenerateOp, tensor::PadOp,
                       scf::ForallOp>(
      patterns, {"FoldStaticPadding", "ForallOpControlOperandsFolder",
                 "ReplaceEmptyTensorStaticShapeDims", "StaticTensorGenerate"});
  // An op takes in the casts of its operands and of its results.
  addCanonicalizations<tensor::CastOp, tensor::CollapseShapeOp,
                       tensor::ConcatOp, tensor::EmptyOp, tensor::ExpandShapeOp,
                       tensor::PadOp, scf::ForallOp, scf::ForOp>(
      patterns, {"ChainedTensorCast", "ConvertToStaticExpandShape",
                 "FoldCollapseOfCastOp", "FoldEmptyTensorWithCastOp",
                 "FoldSourceTensorCast", "FoldTargetTensorCast",
                 "FoldTensorCastOfOutputIntoForallOp", "ForOpTensorCastFolder",
                 "InferConcatOperandTypes", "InferConcatResultType"});
  RewritePatternSet offered(context);
  context->getLoadedDialect<linalg::LinalgDialect>()
      ->getCanonicalizationPatterns(offered);
  context->getLoadedDialect<tensor::TensorDialect>()
      ->getCanonicalizationPatterns(offered);
  takePatterns(patterns, std::move(offered),
               {"FoldTensorCastConsumerOp", "FoldTensorCastPackOp",
                "FoldTensorCastProducerOp", "FoldTensorCastUnPackOp",
                "InferStaticShapeOfOperands"});
}

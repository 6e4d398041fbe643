//===- LowerTosa.cpp - Lowers TOSA to linalg ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// Upstream's patterns do most of the work. Its passes are not used, since they
// fold, and the folders of TOSA's ops change values. The valid ops that its
// patterns would refuse or get wrong are first rewritten into others, here, or
// lowered by TosaLowerings.cpp.

#include "Normalize.h"

#include "npu/Transforms/Folding.h"

#include "mlir/Conversion/TosaToArith/TosaToArith.h"
#include "mlir/Conversion/TosaToLinalg/TosaToLinalg.h"
#include "mlir/Conversion/TosaToSCF/TosaToSCF.h"
#include "mlir/Conversion/TosaToTensor/TosaToTensor.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/Dialect/Tosa/Utils/ConversionUtils.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/DialectConversion.h"

using namespace mlir;
using namespace npu;

//===----------------------------------------------------------------------===//
// Signs
//===----------------------------------------------------------------------===//

static Type getSignless(Type type) {
  auto tensor = dyn_cast<TensorType>(type);
  if (!tensor || !isa<IntegerType>(tensor.getElementType()))
    return type;
  return tensor.clone(
      IntegerType::get(type.getContext(), tensor.getElementTypeBitWidth()));
}

static ElementsAttr getSignless(ElementsAttr values) {
  auto type = cast<ShapedType>(getSignless(values.getType()));
  if (auto dense = dyn_cast<DenseElementsAttr>(values))
    return dense.bitcast(type.getElementType());
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(values))
    return DenseResourceElementsAttr::get(type, resource.getRawHandle());
  return values;
}

void npu::dropSigns(func::FuncOp function) {
  auto dropFrom = [](ValueRange values) {
    for (Value value : values)
      value.setType(getSignless(value.getType()));
  };
  function.walk([&](Block *block) {
    dropFrom(block->getArguments());
    for (Operation &op : *block) {
      dropFrom(op.getResults());
      if (auto constant = dyn_cast<tosa::ConstOp>(op))
        constant.setValuesAttr(getSignless(constant.getValues()));
    }
  });
  function.setType(FunctionType::get(
      function.getContext(), function.front().getArgumentTypes(),
      llvm::map_to_vector(function.getResultTypes(),
                          [](Type type) { return getSignless(type); })));
}

//===----------------------------------------------------------------------===//
// From TOSA to TOSA
//===----------------------------------------------------------------------===//

/// The lowering of an op needs its zero points as constants, so nothing that
/// only passes one on may stay in between.
static LogicalResult skipIdentity(tosa::IdentityOp op,
                                  PatternRewriter &rewriter) {
  rewriter.replaceOpWithNewOp<tensor::CastOp>(op, op.getType(), op.getInput1());
  return success();
}

/// The count of a window can exceed the range of a 16-bit float.
static LogicalResult averageInF32(tosa::AvgPool2dOp op,
                                  PatternRewriter &rewriter) {
  if (!op.getAccType().isFloat(16))
    return failure();
  rewriter.modifyOpInPlace(op, [&] { op.setAccType(rewriter.getF32Type()); });
  return success();
}

/// A size of -1 takes the rest of its dimension, which the result's type has.
static LogicalResult resolveSliceSizes(tosa::SliceOp op,
                                       PatternRewriter &rewriter) {
  SmallVector<int64_t> sizes;
  if (!isStatic(op.getType()) ||
      !tosa::getConstShapeValues(op.getSize().getDefiningOp(), sizes) ||
      !llvm::is_contained(sizes, -1))
    return failure();
  Value resolved =
      tosa::getTosaConstShape(rewriter, op.getLoc(), op.getType().getShape());
  rewriter.modifyOpInPlace(op, [&] { op.getSizeMutable().assign(resolved); });
  return success();
}

/// A condition has one element and any rank, but upstream takes only rank 0.
static LogicalResult dropConditionRank(OpOperand &condition,
                                       PatternRewriter &rewriter) {
  auto type = dyn_cast<RankedTensorType>(condition.get().getType());
  if (!type || !type.getRank())
    return failure();
  Operation *user = condition.getOwner();
  rewriter.setInsertionPoint(user);
  Value shape = tosa::getTosaConstShape(rewriter, user->getLoc(), {});
  Value scalar = tosa::ReshapeOp::create(rewriter, user->getLoc(),
                                         type.clone(ArrayRef<int64_t>()),
                                         condition.get(), shape);
  rewriter.modifyOpInPlace(user, [&] { condition.set(scalar); });
  return success();
}

static LogicalResult mendCondition(tosa::IfOp op, PatternRewriter &rewriter) {
  return dropConditionRank(op.getConditionMutable(), rewriter);
}

static LogicalResult mendLoopCondition(tosa::WhileOp op,
                                       PatternRewriter &rewriter) {
  return dropConditionRank(op.getCondGraph().front().back().getOpOperand(0),
                           rewriter);
}

/// No one `arith` op converts between f16 and bf16.
static LogicalResult castThroughF32(tosa::CastOp op,
                                    PatternRewriter &rewriter) {
  Type from = getElementTypeOrSelf(op.getInput()),
       to = getElementTypeOrSelf(op.getType());
  if (from == to || !from.isFloat(16) || !to.isFloat(16))
    return failure();
  Value wide = tosa::CastOp::create(
      rewriter, op.getLoc(),
      cast<ShapedType>(op.getType()).clone(rewriter.getF32Type()),
      op.getInput());
  rewriter.replaceOpWithNewOp<tosa::CastOp>(op, op.getType(), wide);
  return success();
}

/// Single rounding is one of the results that inexact rounding allows.
static LogicalResult roundOnce(tosa::RescaleOp op, PatternRewriter &rewriter) {
  if (op.getRoundingMode() != tosa::RoundingMode::INEXACT_ROUND)
    return failure();
  rewriter.modifyOpInPlace(
      op, [&] { op.setRoundingMode(tosa::RoundingMode::SINGLE_ROUND); });
  return success();
}

/// Gives a transposed convolution the form that other front ends do: a plain
/// one of reversed weights, on an input that is spread out with its zero point.
/// Upstream's decomposition would multiply by weights that it pads with zeros.
static LogicalResult spreadInput(tosa::TransposeConv2DOp op,
                                 PatternRewriter &rewriter) {
  auto input = cast<ShapedType>(op.getInput().getType()),
       filter = cast<ShapedType>(op.getWeight().getType());
  SplatElementsAttr zeroPoint;
  if (!input.hasStaticShape() || !filter.hasStaticShape() ||
      !matchPattern(op.getInputZp(), m_Constant(&zeroPoint)))
    return failure();

  Location loc = op.getLoc();
  Value weights = op.getWeight();
  SmallVector<int64_t> shape(input.getShape()), offsets(4), steps(4, 1);
  for (auto [axis, stride] : llvm::enumerate(op.getStride())) {
    size_t dim = axis + 1;
    int64_t halo = filter.getDimSize(dim) - 1;
    offsets[dim] = halo + op.getOutPad()[2 * axis];
    steps[dim] = stride;
    shape[dim] = offsets[dim] + (shape[dim] - 1) * stride + 1 + halo +
                 op.getOutPad()[2 * axis + 1];
    weights = tosa::ReverseOp::create(rewriter, loc, filter, weights, dim);
  }
  MLIRContext *context = op.getContext();
  Value zero = arith::ConstantOp::create(rewriter, loc,
                                         zeroPoint.getSplatValue<TypedAttr>());
  Value empty =
      tensor::EmptyOp::create(rewriter, loc, shape, input.getElementType());
  Value zeros = linalg::FillOp::create(rewriter, loc, zero, empty).getResult(0);
  Value spread = tensor::InsertSliceOp::create(
      rewriter, loc, op.getInput(), zeros,
      getAsIndexOpFoldResult(context, offsets),
      getAsIndexOpFoldResult(context, input.getShape()),
      getAsIndexOpFoldResult(context, steps));
  DenseI64ArrayAttr ones = rewriter.getDenseI64ArrayAttr({1, 1});
  rewriter.replaceOpWithNewOp<tosa::Conv2DOp>(
      op, op.getType(), spread, weights, op.getBias(), op.getInputZp(),
      op.getWeightZp(), rewriter.getDenseI64ArrayAttr({0, 0, 0, 0}),
      /*stride=*/ones, /*dilation=*/ones, op.getAccTypeAttr());
  return success();
}

//===----------------------------------------------------------------------===//
// From TOSA to linalg
//===----------------------------------------------------------------------===//

LogicalResult npu::lowerTosa(func::FuncOp function) {
  MLIRContext *context = function.getContext();
  RewritePatternSet mends(context);
  addSafeFolding(mends);
  addShapeRefinement(mends);
  addOwnTosaLowerings(mends);
  mends.add(averageInF32)
      .add(castThroughF32)
      .add(mendCondition)
      .add(mendLoopCondition)
      .add(resolveSliceSizes)
      .add(roundOnce)
      .add(skipIdentity)
      .add(spreadInput);
  (void)applyPatternsGreedily(function, std::move(mends),
                              getPlainDriverConfig());

  RewritePatternSet structure(context);
  tosa::populateTosaToSCFConversionPatterns(&structure);
  tosa::populateTosaToArithConversionPatterns(&structure);
  (void)applyPatternsGreedily(function, std::move(structure),
                              getPlainDriverConfig());

  TypeConverter types;
  tosa::populateTosaTypeConversion(types);
  RewritePatternSet layers(context);
  tosa::populateTosaToLinalgNamedConversionPatterns(types, &layers, {});
  tosa::populateTosaToLinalgConversionPatterns(types, &layers);
  tosa::populateTosaToTensorConversionPatterns(types, &layers);
  ConversionTarget target(*context);
  target.addIllegalDialect<tosa::TosaDialect>();
  target.addLegalOp<tosa::ApplyScaleOp, tosa::ConstShapeOp>();
  target.markUnknownOpDynamicallyLegal([](Operation *) { return true; });
  ConversionConfig config;
  config.foldingMode = DialectConversionFoldingMode::Never;
  return applyFullConversion(function, target, std::move(layers), config);
}

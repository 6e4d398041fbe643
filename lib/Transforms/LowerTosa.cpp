//===- LowerTosa.cpp - Lowers TOSA to linalg ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// Upstream's passes do the work. Its stock pipeline rejects double rounding and
// leaves ops behind, so they run in another order, and the valid ops that they
// would turn into invalid ones are rewritten first.

#include "Normalize.h"

#include "mlir/Conversion/TosaToArith/TosaToArith.h"
#include "mlir/Conversion/TosaToLinalg/TosaToLinalg.h"
#include "mlir/Conversion/TosaToSCF/TosaToSCF.h"
#include "mlir/Conversion/TosaToTensor/TosaToTensor.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/Dialect/Tosa/Transforms/Passes.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;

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

namespace {
struct DecomposeTosa : PassWrapper<DecomposeTosa, OperationPass<func::FuncOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(DecomposeTosa)

  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    patterns.add(castThroughF32).add(roundOnce).add(spreadInput);
    if (failed(applyPatternsGreedily(getOperation(), std::move(patterns))))
      signalPassFailure();
  }
};
} // namespace

void npu::addTosaLowering(OpPassManager &passes) {
  passes.addPass(tosa::createTosaConvertIntegerTypeToSignless());
  passes.addPass(tosa::createTosaInferShapesPass());
  passes.addPass(std::make_unique<DecomposeTosa>());
  passes.addPass(createCanonicalizerPass());
  passes.addPass(tosa::createTosaInferShapesPass());
  passes.addPass(tosa::createTosaLayerwiseConstantFoldPass());
  passes.addPass(createTosaToSCFPass());
  passes.addPass(tosa::createTosaMakeBroadcastablePass());
  passes.addPass(tosa::createTosaToLinalgNamed());
  passes.addPass(createCanonicalizerPass());
  passes.addPass(tosa::createTosaMakeBroadcastablePass());
  passes.addPass(tosa::createTosaToLinalg());
  passes.addPass(createTosaToArithPass());
  passes.addPass(createTosaToTensorPass());
}

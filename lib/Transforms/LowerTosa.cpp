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

/// The decomposition of a transposed convolution pads the weights with a value
/// of the input's type.
static LogicalResult retypePadding(tosa::PadOp op, PatternRewriter &rewriter) {
  Type type = getElementTypeOrSelf(op.getInput1());
  APInt value;
  if (getElementTypeOrSelf(op.getPadConst()) == type ||
      !matchPattern(op.getPadConst(), m_ConstantInt(&value)))
    return failure();
  auto tensor = RankedTensorType::get({1}, type);
  Value padding = tosa::ConstOp::create(
      rewriter, op.getLoc(), tensor,
      DenseElementsAttr::get(tensor,
                             value.sextOrTrunc(type.getIntOrFloatBitWidth())));
  rewriter.modifyOpInPlace(op,
                           [&] { op.getPadConstMutable().assign(padding); });
  return success();
}

namespace {
struct DecomposeTosa : PassWrapper<DecomposeTosa, OperationPass<func::FuncOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(DecomposeTosa)

  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    tosa::populateTosaDecomposeTransposeConv(&getContext(), patterns);
    patterns.add(castThroughF32).add(roundOnce).add(retypePadding);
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

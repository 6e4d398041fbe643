//===- Folding.cpp - Upstream's rewrites that keep every value ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Transforms/Folding.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Index/IR/IndexDialect.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/OwningOpRef.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace npu;

//===----------------------------------------------------------------------===//
// Folders
//===----------------------------------------------------------------------===//

/// Returns false for a transcendental of a type narrower than f64. Its folder
/// calls the host's C library, whose last bit would then show in the results.
static bool foldsAlikeEverywhere(Operation *op) {
  return isa<math::AbsFOp, math::AbsIOp, math::CeilOp, math::CopySignOp,
             math::CountLeadingZerosOp, math::CountTrailingZerosOp,
             math::CtPopOp, math::FloorOp, math::IPowIOp, math::IsFiniteOp,
             math::IsInfOp, math::IsNaNOp, math::IsNormalOp, math::RoundEvenOp,
             math::RoundOp, math::SqrtOp, math::TruncOp>(op) ||
         getElementTypeOrSelf(op->getOperand(0)).isF64();
}

/// Returns true if a constant index of `op` is outside its tensor. The folder
/// would then take an element of another row, where a run takes the last.
static bool readsOutside(tensor::ExtractOp op) {
  for (auto [index, size] :
       llvm::zip_equal(op.getIndices(), op.getTensor().getType().getShape()))
    if (std::optional<int64_t> known = getConstantIntValue(index);
        known && uint64_t(*known) >= uint64_t(size))
      return true;
  return false;
}

/// Returns true if `op` converts a constant that is too large for an f16 to
/// one. It may be the count of a mean, which `widenSums` has yet to convert to
/// f32.
static bool overflowsF16(Operation *op) {
  constexpr int64_t kLargestF16 = 65504;
  return getElementTypeOrSelf(op->getResult(0)).isF16() &&
         getConstantIntValue(op->getOperand(0)) > kLargestF16;
}

/// Returns true if the folder of `op` gives the values that running it would,
/// and gives the same ones on every host.
static bool isSafeToFold(Operation *op) {
  return llvm::TypeSwitch<Operation *, bool>(op)
      .Case<arith::SIToFPOp, arith::UIToFPOp>(std::not_fn(overflowsF16))
      .Case([](tensor::ExtractOp read) { return !readsOutside(read); })
      // The folder compares only types, which negative amounts can make equal.
      .Case([](tensor::PadOp pad) {
        return pad.hasZeroLowPad() && pad.hasZeroHighPad();
      })
      // These two are wrong for the lowest index.
      .Case<index::CeilDivSOp, index::FloorDivSOp>([](auto) { return false; })
      .Case<affine::AffineApplyOp, linalg::IndexOp, linalg::TransposeOp,
            tosa::ReshapeOp, UnrealizedConversionCastOp>(
          [](auto) { return true; })
      .Default([](Operation *other) {
        Dialect *dialect = other->getDialect();
        if (isa_and_nonnull<math::MathDialect>(dialect))
          return foldsAlikeEverywhere(other);
        return isa_and_nonnull<arith::ArithDialect, index::IndexDialect,
                               tensor::TensorDialect>(dialect);
      });
}

/// Folds a transcendental of constant scalars in f64, and rounds the result.
/// That rounding hides the last bits, in which C libraries differ.
static LogicalResult foldThroughF64(OpBuilder &builder, Operation *op,
                                    SmallVectorImpl<Value> &results) {
  SmallVector<Attribute> operands;
  for (Value operand : op->getOperands()) {
    FloatAttr constant;
    if (!matchPattern(operand, m_Constant(&constant)))
      return failure();
    operands.push_back(builder.getF64FloatAttr(constant.getValueAsDouble()));
  }
  OwningOpRef<Operation *> wide = op->clone();
  for (Value result : (*wide)->getResults())
    result.setType(builder.getF64Type());
  SmallVector<OpFoldResult> folded;
  if (failed((*wide)->fold(operands, folded)) || folded.size() != 1)
    return failure();
  auto value =
      dyn_cast_if_present<FloatAttr>(dyn_cast<Attribute>(folded.front()));
  if (!value)
    return failure();
  results.push_back(arith::ConstantOp::create(
      builder, op->getLoc(),
      builder.getFloatAttr(op->getResult(0).getType(),
                           value.getValueAsDouble())));
  return success();
}

LogicalResult npu::foldSafely(OpBuilder &builder, Operation *op,
                              SmallVectorImpl<Value> &results) {
  if (isSafeToFold(op))
    return builder.tryFold(op, results);
  if (isa_and_nonnull<math::MathDialect>(op->getDialect()))
    return foldThroughF64(builder, op, results);
  return failure();
}

namespace {
struct FoldSafely : RewritePattern {
  /// Patterns take it that an op has been folded, so this one goes first.
  explicit FoldSafely(MLIRContext *context)
      : RewritePattern(MatchAnyOpTypeTag(), /*benefit=*/100, context) {}

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    SmallVector<Value> results;
    if (failed(foldSafely(rewriter, op, results)))
      return failure();
    // Without results, the folder has changed the op itself.
    if (results.empty())
      rewriter.modifyOpInPlace(op, [] {});
    else
      rewriter.replaceOp(op, results);
    return success();
  }
};
} // namespace

void npu::addSafeFolding(RewritePatternSet &patterns) {
  patterns.add<FoldSafely>(patterns.getContext());
}

GreedyRewriteConfig npu::getPlainDriverConfig() {
  return GreedyRewriteConfig()
      .enableFolding(false)
      .setRegionSimplificationLevel(GreedySimplifyRegionLevel::Disabled)
      .setUseTopDownTraversal();
}

void npu::dropPromises(Operation *op) {
  MLIRContext *context = op->getContext();
  if (auto relaxed = dyn_cast<arith::ArithFastMathInterface>(op);
      relaxed && relaxed.getFastMathFlagsAttr())
    op->setAttr(
        relaxed.getFastMathAttrName(),
        arith::FastMathFlagsAttr::get(context, arith::FastMathFlags::none));
  if (auto wrapping = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op))
    op->setAttr(wrapping.getIntegerOverflowAttrName(),
                arith::IntegerOverflowFlagsAttr::get(
                    context, arith::IntegerOverflowFlags::none));
  llvm::TypeSwitch<Operation *>(op)
      .Case<arith::DivSIOp, arith::DivUIOp, arith::ShRSIOp, arith::ShRUIOp>(
          [](auto exact) { exact.setIsExact(false); });
}

//===----------------------------------------------------------------------===//
// Patterns
//===----------------------------------------------------------------------===//

/// Returns `Fold` for a pattern of the class `mlir::Fold<mlir::SomeOp>`.
static StringRef getClassName(const RewritePattern &pattern) {
  StringRef qualified = pattern.getDebugName().split('<').first;
  return qualified.substr(qualified.rfind(':') + 1);
}

void npu::takePatterns(RewritePatternSet &patterns, RewritePatternSet offered,
                       ArrayRef<StringRef> names) {
  llvm::StringSet<> found;
  for (std::unique_ptr<RewritePattern> &pattern : offered.getNativePatterns()) {
    StringRef name = getClassName(*pattern);
    if (!llvm::is_contained(names, name))
      continue;
    found.insert(name);
    patterns.add(std::move(pattern));
  }
  for (StringRef name : names)
    if (!found.contains(name))
      llvm::reportFatalInternalError("this MLIR has no pattern " + name);
}

void npu::addReshapeMerging(RewritePatternSet &patterns) {
  addCanonicalizations<tensor::CollapseShapeOp, tensor::ExpandShapeOp>(
      patterns, {"ComposeCollapseOfExpandOp", "ComposeExpandOfCollapseOp",
                 "ComposeReassociativeReshapeOps"});
}

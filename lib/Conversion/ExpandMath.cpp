//===- ExpandMath.cpp - Replaces transcendentals with polynomials ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Conversion/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;

namespace npu {
#define GEN_PASS_DEF_EXPANDMATHPASS
#include "npu/Conversion/Passes.h.inc"
} // namespace npu

static Type withElement(Type type, Type element) {
  auto shaped = dyn_cast<ShapedType>(type);
  return shaped ? shaped.clone(element) : element;
}

static Value createConstant(ImplicitLocOpBuilder &b, Type type, double value) {
  TypedAttr scalar = b.getFloatAttr(getElementTypeOrSelf(type), value);
  auto shaped = dyn_cast<ShapedType>(type);
  return arith::ConstantOp::create(
      b, shaped ? TypedAttr(DenseElementsAttr::get(shaped, scalar)) : scalar);
}

/// Upstream's polynomials reduce an angle in f32, which loses 1e-4 beyond 1000.
static Value reduceAngle(ImplicitLocOpBuilder &b, Value angle) {
  Type wide = withElement(angle.getType(), b.getF64Type());
  Value turn = createConstant(b, wide, 2 * llvm::numbers::pi);
  Value exact = arith::ExtFOp::create(b, wide, angle);
  Value turns =
      math::RoundEvenOp::create(b, arith::DivFOp::create(b, exact, turn));
  Value rest =
      arith::SubFOp::create(b, exact, arith::MulFOp::create(b, turns, turn));
  return arith::TruncFOp::create(b, angle.getType(), rest);
}

/// Upstream's expansion is NaN for every negative base, and for 0 to the 0.
static Value expandPower(ImplicitLocOpBuilder &b, Value base, Value exponent) {
  using Predicate = arith::CmpFPredicate;
  auto constant = [&](double value) {
    return createConstant(b, base.getType(), value);
  };
  auto compare = [&](Predicate predicate, Value lhs, Value rhs) -> Value {
    return arith::CmpFOp::create(b, predicate, lhs, rhs);
  };
  auto isWhole = [&](Value value) {
    return compare(Predicate::OEQ, value, math::FloorOp::create(b, value));
  };

  Value one = constant(1), size = math::AbsFOp::create(b, base);
  Value power = math::ExpOp::create(
      b, arith::MulFOp::create(b, exponent, math::LogOp::create(b, size)));
  power = arith::SelectOp::create(b, compare(Predicate::OEQ, size, one), one,
                                  power);
  Value isEven = isWhole(arith::MulFOp::create(b, exponent, constant(0.5)));
  Value withSign = arith::SelectOp::create(
      b, isEven, power, math::CopySignOp::create(b, power, base));
  Value isNegative = compare(Predicate::OLT, base, constant(0));
  Value hasNoRoot = arith::AndIOp::create(
      b, isNegative, compare(Predicate::OGT, base, constant(-INFINITY)));
  Value fractional =
      arith::SelectOp::create(b, hasNoRoot, constant(NAN), power);
  Value result =
      arith::SelectOp::create(b, isWhole(exponent), withSign, fractional);
  return arith::SelectOp::create(
      b, compare(Predicate::OEQ, exponent, constant(0)), one, result);
}

/// Rewrites `op` so that upstream's patterns give it the right value
/// everywhere.
static void prepare(Operation *op) {
  ImplicitLocOpBuilder b(op->getLoc(), op);
  if (isa<math::SinOp, math::CosOp, math::TanOp>(op)) {
    op->setOperand(0, reduceAngle(b, op->getOperand(0)));
  } else if (auto power = dyn_cast<math::PowFOp>(op)) {
    power.replaceAllUsesWith(expandPower(b, power.getLhs(), power.getRhs()));
    power.erase();
  } else if (auto odd = dyn_cast<math::AsinhOp>(op)) {
    // Its formula cancels for negative arguments.
    Value argument = odd.getOperand();
    odd.setOperand(math::AbsFOp::create(b, argument));
    b.setInsertionPointAfter(odd);
    auto result = math::CopySignOp::create(b, odd, argument);
    odd.getResult().replaceAllUsesExcept(result, result);
  }
}

namespace {
struct ExpandMath : npu::impl::ExpandMathPassBase<ExpandMath> {
  void runOnOperation() override {
    auto collect = [&] {
      SmallVector<Operation *> ops;
      getOperation()->walk([&](Operation *op) {
        if (isa_and_nonnull<math::MathDialect>(op->getDialect()) &&
            getElementTypeOrSelf(op->getResult(0)).isF32())
          ops.push_back(op);
      });
      return ops;
    };
    llvm::for_each(collect(), prepare);

    RewritePatternSet patterns(&getContext());
    math::populateExpansionPatterns(
        patterns, {"sinh", "cosh", "tan", "asinh", "acosh", "atanh", "exp2"});
    populateMathPolynomialApproximationPatterns(patterns, [](StringRef name) {
      return name != math::RsqrtOp::getOperationName();
    });
    GreedyRewriteConfig config;
    config.setStrictness(GreedyRewriteStrictness::ExistingAndNewOps)
        .enableFolding(false);
    if (SmallVector<Operation *> ops = collect();
        failed(applyOpPatternsGreedily(ops, std::move(patterns), config)))
      signalPassFailure();
  }
};
} // namespace

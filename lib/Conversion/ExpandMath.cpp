//===- ExpandMath.cpp - Replaces transcendentals with polynomials ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// Upstream's polynomials do the work. The rewrites here keep them to the ranges
// in which they are accurate, and give the C library's results outside those.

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

namespace {
/// Builds formulas just before an op, in the type of its first operand.
class Formulas {
public:
  explicit Formulas(Operation *op)
      : b(op->getLoc(), op), type(op->getOperand(0).getType()) {}

  /// Each returns the values that replace those of `op`, or none to keep it.
  SmallVector<Value> expandExactly(Operation *op);
  SmallVector<Value> expandCompound(Operation *op);
  SmallVector<Value> extendRange(Operation *op);

private:
  using Predicate = arith::CmpFPredicate;

  Value constant(double value) { return constant(value, type); }
  Value constant(double value, Type of);
  template <typename OpT, typename... Operands>
  Value make(Operands... operands) {
    return OpT::create(b, operands...);
  }
  Value add(Value lhs, Value rhs) { return make<arith::AddFOp>(lhs, rhs); }
  Value subtract(Value lhs, Value rhs) { return make<arith::SubFOp>(lhs, rhs); }
  Value multiply(Value lhs, Value rhs) { return make<arith::MulFOp>(lhs, rhs); }
  Value divide(Value lhs, Value rhs) { return make<arith::DivFOp>(lhs, rhs); }
  Value abs(Value x) { return make<math::AbsFOp>(x); }
  Value log(Value x) { return make<math::LogOp>(x); }
  Value compare(Predicate predicate, Value lhs, Value rhs) {
    return make<arith::CmpFOp>(predicate, lhs, rhs);
  }
  Value isBelow(Value x, double bound) {
    return compare(Predicate::OLT, x, constant(bound));
  }
  Value equals(Value x, double value) {
    return compare(Predicate::OEQ, x, constant(value));
  }
  Value select(Value condition, Value lhs, Value rhs) {
    return make<arith::SelectOp>(condition, lhs, rhs);
  }
  Value withSignOf(Value x, Value size) {
    return make<math::CopySignOp>(size, x);
  }

  Value keepSmall(Value x, Value result);
  Value sine(Value angle, double phase);
  Value hyperbolic(Value x, double sign);
  Value inverseHyperbolic(Value x, double sign);
  Value power(Value base, Value exponent);
  Value angleOf(Value y, Value x);

  ImplicitLocOpBuilder b;
  Type type;
};
} // namespace

Value Formulas::constant(double value, Type of) {
  TypedAttr scalar = b.getFloatAttr(getElementTypeOrSelf(of), value);
  auto shaped = dyn_cast<ShapedType>(of);
  return arith::ConstantOp::create(
      b, shaped ? TypedAttr(DenseElementsAttr::get(shaped, scalar)) : scalar);
}

/// Near 0, an odd function of slope 1 is closer to `x` than its formula is.
Value Formulas::keepSmall(Value x, Value result) {
  return select(isBelow(abs(x), 0x1p-8), x, result);
}

/// Returns the sine of `angle` radians plus `phase` turns. Upstream's own
/// reduction of the angle loses 1e-4 beyond 1000.
Value Formulas::sine(Value angle, double phase) {
  // These add up to 1 / 2 pi. Each has 29 bits, so its product with an f32 is
  // an exact f64, from which whole turns can be dropped without error.
  constexpr double kTurnsPerRadian[] = {0x1.45f306dp-3,   0x1.9391054p-32,
                                        0x1.4fe13abp-61,  0x1.d1f534dp-90,
                                        0x1.b81b6c5p-119, 0x1.5993c4p-150};
  auto shaped = dyn_cast<ShapedType>(type);
  Type wide = shaped ? Type(shaped.clone(b.getF64Type())) : b.getF64Type();
  auto dropWholeTurns = [&](Value turns) {
    return subtract(turns, make<math::RoundEvenOp>(turns));
  };
  Value radians = make<arith::ExtFOp>(wide, angle),
        turns = constant(phase, wide);
  for (double piece : kTurnsPerRadian)
    turns =
        add(turns, dropWholeTurns(multiply(radians, constant(piece, wide))));
  turns = dropWholeTurns(turns);

  // In the first quarter turn, the polynomial is accurate near zero too.
  Value rising = abs(turns), falling = subtract(constant(0.5, wide), rising);
  Value nearest =
      select(compare(Predicate::OLT, falling, rising), falling, rising);
  Value reduced = make<arith::TruncFOp>(
      type, multiply(nearest, constant(2 * llvm::numbers::pi, wide)));
  Value size = make<math::SinOp>(reduced);
  return withSignOf(make<arith::TruncFOp>(type, turns), size);
}

/// Returns (e^x + sign e^-x) / 2, through a root that cannot overflow early.
Value Formulas::hyperbolic(Value x, double sign) {
  Value half = constant(0.5);
  Value root = make<math::ExpOp>(multiply(x, half));
  Value rising = multiply(multiply(root, half), root);
  return add(rising, divide(constant(sign / 4), rising));
}

/// Returns log(x + sqrt(x^2 + sign)), without squaring a large `x`.
Value Formulas::inverseHyperbolic(Value x, double sign) {
  Value isSmall = isBelow(x, 0x1p16);
  Value root = make<math::SqrtOp>(make<math::FmaOp>(x, x, constant(sign)));
  Value logarithm = log(select(isSmall, add(x, root), x));
  return select(isSmall, logarithm,
                add(logarithm, constant(llvm::numbers::ln2)));
}

Value Formulas::power(Value base, Value exponent) {
  auto isWhole = [&](Value value) {
    return compare(Predicate::OEQ, value, make<math::FloorOp>(value));
  };
  Value one = constant(1), size = abs(base);
  Value result = make<math::ExpOp>(multiply(exponent, log(size)));
  result = select(equals(size, 1), one, result);
  Value isEven = isWhole(multiply(exponent, constant(0.5)));
  Value whole = select(isEven, result, withSignOf(base, result));
  Value isNegative = isBelow(base, 0);
  Value hasNoRoot = make<arith::AndIOp>(isNegative, isBelow(size, INFINITY));
  Value fractional = select(hasNoRoot, constant(NAN), result);
  result = select(isWhole(exponent), whole, fractional);
  return select(equals(exponent, 0), one, result);
}

Value Formulas::angleOf(Value y, Value x) {
  Value rise = abs(y), run = abs(x), one = constant(1);
  // 0 / 0 counts as 0, and infinity over infinity as 1.
  Value ifEqual = select(equals(run, 0), run, one);
  Value isEqual = compare(Predicate::OEQ, rise, run);
  Value angle = make<math::AtanOp>(select(isEqual, ifEqual, divide(rise, run)));
  Value isLeft = isBelow(withSignOf(x, one), 0);
  return withSignOf(
      y, select(isLeft, subtract(constant(llvm::numbers::pi), angle), angle));
}

SmallVector<Value> Formulas::expandExactly(Operation *op) {
  Value x = op->getOperand(0);
  if (auto clamp = dyn_cast<math::ClampFOp>(op))
    return {make<arith::MaximumFOp>(make<arith::MinimumFOp>(x, clamp.getMax()),
                                    clamp.getMin())};
  if (isa<math::IsInfOp>(op))
    return {equals(abs(x), INFINITY)};
  if (!isa<math::IsNormalOp>(op))
    return {};
  APFloat smallest = APFloat::getSmallestNormalized(
      cast<FloatType>(getElementTypeOrSelf(type)).getFloatSemantics());
  Value size = abs(x), isFinite = isBelow(size, INFINITY);
  return {make<arith::AndIOp>(
      isFinite,
      compare(Predicate::OGE, size, constant(smallest.convertToDouble())))};
}

SmallVector<Value> Formulas::expandCompound(Operation *op) {
  Value x = op->getOperand(0);
  auto odd = [&](Value size) { return keepSmall(x, withSignOf(x, size)); };
  if (isa<math::SincosOp>(op))
    return {make<math::SinOp>(x), make<math::CosOp>(x)};
  if (isa<math::TanOp>(op)) {
    Value sine = make<math::SinOp>(x);
    return {divide(sine, make<math::CosOp>(x))};
  }
  if (isa<math::SinhOp>(op))
    return {odd(hyperbolic(abs(x), -1))};
  if (isa<math::CoshOp>(op))
    return {hyperbolic(abs(x), 1)};
  if (isa<math::AsinhOp>(op))
    return {odd(inverseHyperbolic(abs(x), 1))};
  if (isa<math::AcoshOp>(op)) {
    Value result = inverseHyperbolic(x, -1), nan = constant(NAN);
    return {select(isBelow(x, 1), nan, result)};
  }
  if (isa<math::AtanhOp>(op)) {
    Value one = constant(1), sum = add(one, x);
    Value twice = log(divide(sum, subtract(one, x)));
    return {keepSmall(x, multiply(twice, constant(0.5)))};
  }
  if (isa<math::Log2Op, math::Log10Op>(op)) {
    Value factor = constant(isa<math::Log2Op>(op) ? llvm::numbers::log2e
                                                  : llvm::numbers::log10e);
    return {multiply(log(x), factor)};
  }
  if (isa<math::Exp2Op>(op))
    return {make<math::ExpOp>(multiply(x, constant(llvm::numbers::ln2)))};
  if (isa<math::CbrtOp>(op)) {
    Value three = constant(3);
    return {withSignOf(x, make<math::ExpOp>(divide(log(abs(x)), three)))};
  }
  if (isa<math::PowFOp>(op))
    return {power(x, op->getOperand(1))};
  if (isa<math::Atan2Op>(op))
    return {angleOf(x, op->getOperand(1))};
  return {};
}

SmallVector<Value> Formulas::extendRange(Operation *op) {
  Value x = op->getOperand(0);
  if (isa<math::SinOp>(op))
    return {keepSmall(x, sine(x, /*phase=*/0))};
  if (isa<math::CosOp>(op))
    return {sine(x, /*phase=*/0.25)};
  if (isa<math::ExpOp>(op)) {
    // Upstream gives 0 for a denormal result, so that is made by a product.
    constexpr double kShift = 64, kExpOfMinusShift = 1.603810890548638e-28;
    Value isTiny = isBelow(x, -80);
    Value shifted =
        make<math::ExpOp>(select(isTiny, add(x, constant(kShift)), x));
    Value factor = constant(kExpOfMinusShift);
    return {multiply(shifted, select(isTiny, factor, constant(1)))};
  }
  if (!isa<math::LogOp>(op))
    return {};
  // Upstream takes every denormal as the smallest normal number.
  Value isTiny = isBelow(x, 0x1p-126);
  Value result = log(select(isTiny, multiply(x, constant(0x1p24)), x));
  return {select(isTiny, subtract(result, constant(24 * llvm::numbers::ln2)),
                 result)};
}

/// Returns the `math` ops, or only those on f32.
static SmallVector<Operation *> collectOps(Operation *root, bool onlyF32) {
  SmallVector<Operation *> ops;
  root->walk([&](Operation *op) {
    if (isa_and_nonnull<math::MathDialect>(op->getDialect()) &&
        (!onlyF32 || getElementTypeOrSelf(op->getOperand(0)).isF32()))
      ops.push_back(op);
  });
  return ops;
}

static void rewriteEach(ArrayRef<Operation *> ops,
                        SmallVector<Value> (Formulas::*rewrite)(Operation *)) {
  for (Operation *op : ops) {
    SmallVector<Value> results = std::invoke(rewrite, Formulas(op), op);
    if (results.empty())
      continue;
    op->replaceAllUsesWith(results);
    op->erase();
  }
}

namespace {
struct ExpandMath : npu::impl::ExpandMathPassBase<ExpandMath> {
  using ExpandMathPassBase::ExpandMathPassBase;

  void runOnOperation() override {
    Operation *root = getOperation();
    rewriteEach(collectOps(root, /*onlyF32=*/false), &Formulas::expandExactly);
    if (useLibm)
      return;
    rewriteEach(collectOps(root, /*onlyF32=*/true), &Formulas::expandCompound);
    rewriteEach(collectOps(root, /*onlyF32=*/true), &Formulas::extendRange);

    RewritePatternSet patterns(&getContext());
    populateMathPolynomialApproximationPatterns(patterns, [](StringRef name) {
      return name != math::RsqrtOp::getOperationName();
    });
    GreedyRewriteConfig config;
    config.setStrictness(GreedyRewriteStrictness::ExistingAndNewOps)
        .enableFolding(false);
    if (failed(applyOpPatternsGreedily(collectOps(root, /*onlyF32=*/true),
                                       std::move(patterns), config)))
      signalPassFailure();
  }
};
} // namespace

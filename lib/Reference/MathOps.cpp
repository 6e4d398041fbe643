//===- MathOps.cpp - The ops of math --------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// Each function is computed in double by the C library, and then rounded.

#include "Interpreter.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace npu;
using namespace npu::reference;

static uint64_t getPower(int64_t base, int64_t exponent) {
  // A negative power is a division, and one by zero divides by 1.
  if (exponent < 0 && base != -1)
    return base == 0 || base == 1;
  uint64_t power = 1, square = base;
  for (uint64_t bits = exponent; bits; bits >>= 1, square *= square)
    if (bits & 1)
      power *= square;
  return power;
}

static void addIntegerOps(OpTable &ops) {
  ops.addElementwise<math::AbsIOp>(getMagnitude);
  ops.addElementwise<math::IPowIOp>(getPower);
  ops.addElementwise<math::CtPopOp>(
      [](uint64_t a) { return std::popcount(a); });
  ops.add([](math::CountLeadingZerosOp op, Operands &in) {
    int width = getWidth(getResultType(op));
    return compute(op, in.getAll(),
                   [&](uint64_t a) { return width - std::bit_width(a); });
  });
  ops.add([](math::CountTrailingZerosOp op, Operands &in) {
    int width = getWidth(getResultType(op));
    return compute(op, in.getAll(), [&](uint64_t a) {
      return std::min(width, std::countr_zero(a));
    });
  });
}

template <typename Op>
static void addUnary(OpTable &ops, double (*function)(double)) {
  ops.addElementwise<Op>(function);
}

void reference::addMathOps(OpTable &ops) {
  addIntegerOps(ops);
  addUnary<math::AbsFOp>(ops, std::fabs);
  addUnary<math::AcosOp>(ops, std::acos);
  addUnary<math::AcoshOp>(ops, std::acosh);
  addUnary<math::AsinOp>(ops, std::asin);
  addUnary<math::AsinhOp>(ops, std::asinh);
  addUnary<math::AtanOp>(ops, std::atan);
  addUnary<math::AtanhOp>(ops, std::atanh);
  addUnary<math::CbrtOp>(ops, std::cbrt);
  addUnary<math::CeilOp>(ops, std::ceil);
  addUnary<math::CosOp>(ops, std::cos);
  addUnary<math::CoshOp>(ops, std::cosh);
  addUnary<math::ErfOp>(ops, std::erf);
  addUnary<math::ErfcOp>(ops, std::erfc);
  addUnary<math::ExpOp>(ops, std::exp);
  addUnary<math::Exp2Op>(ops, std::exp2);
  addUnary<math::ExpM1Op>(ops, std::expm1);
  addUnary<math::FloorOp>(ops, std::floor);
  addUnary<math::LogOp>(ops, std::log);
  addUnary<math::Log10Op>(ops, std::log10);
  addUnary<math::Log1pOp>(ops, std::log1p);
  addUnary<math::Log2Op>(ops, std::log2);
  addUnary<math::RoundOp>(ops, std::round);
  addUnary<math::RoundEvenOp>(ops, std::nearbyint);
  addUnary<math::RsqrtOp>(ops, [](double a) { return 1 / std::sqrt(a); });
  addUnary<math::SinOp>(ops, std::sin);
  addUnary<math::SinhOp>(ops, std::sinh);
  addUnary<math::SqrtOp>(ops, std::sqrt);
  addUnary<math::TanOp>(ops, std::tan);
  addUnary<math::TanhOp>(ops, std::tanh);
  addUnary<math::TruncOp>(ops, std::trunc);

  ops.addElementwise<math::Atan2Op>(
      [](double y, double x) { return std::atan2(y, x); });
  ops.addElementwise<math::CopySignOp>(
      [](double a, double sign) { return std::copysign(a, sign); });
  ops.addElementwise<math::PowFOp>(
      [](double base, double exponent) { return std::pow(base, exponent); });
  // A double may not hold the last bit of the exponent, which gives the sign.
  ops.addElementwise<math::FPowIOp>([](double base, int64_t exponent) {
    return std::copysign(std::pow(base, exponent), exponent & 1 ? base : 1.0);
  });
  ops.addElementwise<math::FmaOp>(
      [](double a, double b, double c) { return std::fma(a, b, c); });
  ops.addElementwise<math::ClampFOp>([](double a, double low, double high) {
    return maximum(minimum(a, high), low);
  });
  ops.add([](math::SincosOp op, Operands &in) {
    return makePair(
        compute(op, in.getAll(), [](double a) { return std::sin(a); }),
        compute(op, in.getAll(), [](double a) { return std::cos(a); }));
  });

  ops.addElementwise<math::IsFiniteOp>(
      [](double a) { return std::isfinite(a); });
  ops.addElementwise<math::IsInfOp>([](double a) { return std::isinf(a); });
  ops.addElementwise<math::IsNaNOp>([](double a) { return std::isnan(a); });
  ops.add([](math::IsNormalOp op, Operands &in) {
    auto type = cast<FloatType>(getElementTypeOrSelf(op.getOperand()));
    double smallest = APFloat::getSmallestNormalized(type.getFloatSemantics())
                          .convertToDouble();
    return compute(op, in.getAll(), [&](double a) {
      return std::isfinite(a) && std::abs(a) >= smallest;
    });
  });
}

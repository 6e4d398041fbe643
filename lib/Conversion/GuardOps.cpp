//===- GuardOps.cpp - Defines the results that MLIR leaves open -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// What LLVM makes of such a result may trap, and differs between processors,
// and between scalars and vectors on one processor. The shift of
// `tosa.apply_scale` is left as it is: it cannot trap, and a guard there slows
// the simulation of every quantised model.

#include "Freeze.h"

#include "npu/Conversion/Passes.h"
#include "npu/Transforms/Folding.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

using namespace mlir;
using namespace npu;
using arith::CmpFPredicate;
using arith::CmpIPredicate;

namespace npu {
#define GEN_PASS_DEF_GUARDOPSPASS
#include "npu/Conversion/Passes.h.inc"
} // namespace npu

static unsigned getWidth(Value value) {
  Type element = getElementTypeOrSelf(value);
  return element.isIndex() ? IndexType::kInternalStorageBitWidth
                           : element.getIntOrFloatBitWidth();
}

static bool isConstantBelow(Value value, uint64_t bound) {
  APInt known;
  return matchPattern(value, m_ConstantInt(&known)) && known.ult(bound);
}

namespace {
/// Changes the operands of one op, or what its users get.
class Guard {
public:
  explicit Guard(Operation *op) : op(op), b(op->getLoc(), op) {}

  void division(bool isSigned);
  void power();
  void logicalShift();
  void arithmeticShift();
  void floatToInteger(bool isSigned);
  void poison();

private:
  /// Returns a constant of the type of `like`.
  Value constant(Value like, const APInt &value) {
    return splat(like, b.getIntegerAttr(getElementTypeOrSelf(like), value));
  }
  Value constant(Value like, const APFloat &value) {
    return splat(like, b.getFloatAttr(getElementTypeOrSelf(like), value));
  }
  Value splat(Value like, TypedAttr element) {
    auto shaped = dyn_cast<ShapedType>(like.getType());
    return arith::ConstantOp::create(
        b,
        shaped ? TypedAttr(DenseElementsAttr::get(shaped, element)) : element);
  }
  Value compare(CmpIPredicate predicate, Value lhs, const APInt &rhs) {
    return arith::CmpIOp::create(b, predicate, lhs, constant(lhs, rhs));
  }
  Value compare(CmpFPredicate predicate, Value lhs, Value rhs) {
    return arith::CmpFOp::create(b, predicate, lhs, rhs);
  }
  Value select(Value condition, Value lhs, Value rhs) {
    return arith::SelectOp::create(b, condition, lhs, rhs);
  }
  /// Gives the users of the op `value` instead, where `condition` holds.
  void overrideResult(Value condition, const APInt &value);

  Operation *op;
  ImplicitLocOpBuilder b;
};
} // namespace

void Guard::overrideResult(Value condition, const APInt &value) {
  OpBuilder::InsertionGuard restore(b);
  b.setInsertionPointAfter(op);
  Value result = op->getResult(0);
  Value chosen = select(condition, constant(result, value), result);
  result.replaceAllUsesExcept(chosen, chosen.getDefiningOp());
}

void Guard::division(bool isSigned) {
  if (APInt known; matchPattern(op->getOperand(1), m_ConstantInt(&known)) &&
                   known.isStrictlyPositive())
    return;
  Value dividend = freeze(b, op->getOperand(0)),
        divisor = freeze(b, op->getOperand(1));
  unsigned bits = getWidth(divisor);
  Value traps = compare(CmpIPredicate::eq, divisor, APInt::getZero(bits));
  if (isSigned) {
    Value isLowest =
        compare(CmpIPredicate::eq, dividend, APInt::getSignedMinValue(bits));
    Value overflows = arith::AndIOp::create(
        b, isLowest,
        compare(CmpIPredicate::eq, divisor, APInt::getAllOnes(bits)));
    traps = arith::OrIOp::create(b, traps, overflows);
  }
  op->setOperands(
      {dividend, select(traps, constant(divisor, APInt(bits, 1)), divisor)});
}

/// A negative power of zero is a division by zero.
void Guard::power() {
  Value base = op->getOperand(0);
  unsigned bits = getWidth(base);
  Value isZero = compare(CmpIPredicate::eq, base, APInt::getZero(bits));
  Value divides = arith::AndIOp::create(
      b, isZero,
      compare(CmpIPredicate::slt, op->getOperand(1), APInt::getZero(bits)));
  op->setOperand(0, select(divides, constant(base, APInt(bits, 1)), base));
}

void Guard::logicalShift() {
  Value amount = op->getOperand(1);
  unsigned bits = getWidth(amount);
  if (!isConstantBelow(amount, bits))
    overrideResult(compare(CmpIPredicate::uge, amount, APInt(bits, bits)),
                   APInt::getZero(bits));
}

void Guard::arithmeticShift() {
  Value amount = op->getOperand(1);
  unsigned bits = getWidth(amount);
  if (!isConstantBelow(amount, bits))
    op->setOperand(1, arith::MinUIOp::create(
                          b, amount, constant(amount, APInt(bits, bits - 1))));
}

/// If `real` is the result of an `OpT` with a constant on the given side of 0,
/// returns that constant and replaces `real` by the other operand.
template <typename OpT>
static std::optional<APFloat> peelBound(Value &real, bool isLower) {
  auto op = real.getDefiningOp<OpT>();
  APFloat bound(0.0);
  if (!op || !matchPattern(op.getRhs(), m_ConstantFloat(&bound)) ||
      bound.isNaN() || (!bound.isZero() && bound.isNegative() != isLower))
    return std::nullopt;
  real = op.getLhs();
  return bound;
}

/// Clamps the float, which takes processors fewer instructions than to choose
/// among integers.
void Guard::floatToInteger(bool isSigned) {
  // Front ends convert to an unsigned byte as if it were signed, and rely on
  // processors to go through 32 bits and wrap around.
  if (Value narrow = op->getResult(0); getWidth(narrow) < 32) {
    auto shaped = dyn_cast<ShapedType>(narrow.getType());
    Type type = shaped ? Type(shaped.clone(b.getI32Type())) : b.getI32Type();
    auto wide = arith::FPToSIOp::create(b, type, op->getOperand(0));
    narrow.replaceAllUsesWith(
        arith::TruncIOp::create(b, narrow.getType(), wide));
    op->erase();
    return Guard(wide).floatToInteger(/*isSigned=*/true);
  }
  // A quantisation has a clamp of its own, which this one then does too.
  Value real = op->getOperand(0);
  auto highest = peelBound<arith::MinimumFOp>(real, /*isLower=*/false);
  auto lowest = peelBound<arith::MaximumFOp>(real, /*isLower=*/true);
  auto type = cast<FloatType>(getElementTypeOrSelf(real));
  const llvm::fltSemantics &semantics = type.getFloatSemantics();
  unsigned bits = getWidth(op->getResult(0));
  Value clamped = select(compare(CmpFPredicate::ORD, real, real), real,
                         constant(real, APFloat::getZero(semantics)));
  auto clampTo = [&](const APInt &end, const std::optional<APFloat> &own,
                     CmpFPredicate isWithin, CmpFPredicate isBeyond) {
    APFloat nearest(semantics);
    bool isExact = nearest.convertFromAPInt(
                       end, isSigned, APFloat::rmTowardZero) == APFloat::opOK;
    bool isTighter = own && abs(*own) <= abs(nearest);
    Value bound = constant(real, isTighter ? *own : nearest);
    clamped = select(compare(isWithin, clamped, bound), clamped, bound);
    if (!isExact && !isTighter)
      overrideResult(compare(isBeyond, real, bound), end);
  };
  clampTo(llvm::APSInt::getMinValue(bits, !isSigned), lowest,
          CmpFPredicate::OGT, CmpFPredicate::OLT);
  clampTo(llvm::APSInt::getMaxValue(bits, !isSigned), highest,
          CmpFPredicate::OLT, CmpFPredicate::OGT);
  op->setOperand(0, clamped);
}

void Guard::poison() {
  Value result = op->getResult(0);
  if (TypedAttr zero = b.getZeroAttr(result.getType())) {
    result.replaceAllUsesWith(arith::ConstantOp::create(b, zero));
    op->erase();
  }
}

static void define(Operation *op) {
  dropPromises(op);
  Guard guard(op);
  if (isa<arith::DivSIOp, arith::RemSIOp, arith::CeilDivSIOp,
          arith::FloorDivSIOp, index::DivSOp, index::RemSOp, index::CeilDivSOp,
          index::FloorDivSOp>(op))
    guard.division(/*isSigned=*/true);
  else if (isa<arith::DivUIOp, arith::RemUIOp, arith::CeilDivUIOp,
               index::DivUOp, index::RemUOp, index::CeilDivUOp>(op))
    guard.division(/*isSigned=*/false);
  else if (isa<math::IPowIOp>(op))
    guard.power();
  else if (isa<arith::ShLIOp, arith::ShRUIOp, index::ShlOp, index::ShrUOp>(op))
    guard.logicalShift();
  else if (isa<arith::ShRSIOp, index::ShrSOp>(op))
    guard.arithmeticShift();
  else if (isa<arith::FPToSIOp, arith::FPToUIOp>(op))
    guard.floatToInteger(/*isSigned=*/isa<arith::FPToSIOp>(op));
  else if (isa<ub::PoisonOp>(op))
    guard.poison();
}

namespace {
struct GuardOps : npu::impl::GuardOpsPassBase<GuardOps> {
  void runOnOperation() override { getOperation()->walk(define); }
};
} // namespace

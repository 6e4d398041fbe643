//===- ArithOps.cpp - The ops of arith and index --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Interpreter.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"

using namespace mlir;
using namespace npu;
using namespace npu::reference;

static void addIntegerArithmetic(OpTable &ops) {
  ops.addElementwise<arith::AddIOp, index::AddOp>(
      [](uint64_t a, uint64_t b) { return a + b; });
  ops.addElementwise<arith::SubIOp, index::SubOp>(
      [](uint64_t a, uint64_t b) { return a - b; });
  ops.addElementwise<arith::MulIOp, index::MulOp>(
      [](uint64_t a, uint64_t b) { return a * b; });
  ops.addElementwise<arith::DivSIOp, index::DivSOp>(divide);
  ops.addElementwise<arith::CeilDivSIOp, index::CeilDivSOp>(divideUp);
  ops.addElementwise<arith::FloorDivSIOp, index::FloorDivSOp>(divideDown);
  ops.addElementwise<arith::RemSIOp, index::RemSOp>(
      [](int64_t a, int64_t b) { return a % getDivisor(a, b); });
  ops.addElementwise<arith::DivUIOp, index::DivUOp>(
      [](uint64_t a, uint64_t b) { return b ? a / b : a; });
  ops.addElementwise<arith::CeilDivUIOp, index::CeilDivUOp>(
      [](uint64_t a, uint64_t b) { return b ? a / b + (a % b != 0) : a; });
  ops.addElementwise<arith::RemUIOp, index::RemUOp>(
      [](uint64_t a, uint64_t b) { return b ? a % b : 0; });
  ops.addElementwise<arith::MaxSIOp, index::MaxSOp>(
      [](int64_t a, int64_t b) { return std::max(a, b); });
  ops.addElementwise<arith::MinSIOp, index::MinSOp>(
      [](int64_t a, int64_t b) { return std::min(a, b); });
  ops.addElementwise<arith::MaxUIOp, index::MaxUOp>(
      [](uint64_t a, uint64_t b) { return std::max(a, b); });
  ops.addElementwise<arith::MinUIOp, index::MinUOp>(
      [](uint64_t a, uint64_t b) { return std::min(a, b); });
  ops.addElementwise<arith::AndIOp, index::AndOp>(
      [](int64_t a, int64_t b) { return a & b; });
  ops.addElementwise<arith::OrIOp, index::OrOp>(
      [](int64_t a, int64_t b) { return a | b; });
  ops.addElementwise<arith::XOrIOp, index::XOrOp>(
      [](int64_t a, int64_t b) { return a ^ b; });
  ops.addElementwise<arith::ShLIOp, index::ShlOp>(shiftLeft);
  ops.addElementwise<arith::ShRUIOp, index::ShrUOp>(shiftRightUnsigned);
  ops.addElementwise<arith::ShRSIOp, index::ShrSOp>(shiftRightSigned);
  ops.add([](index::SizeOfOp op, Operands &) {
    return Array(op.getType(), {}, getWidth(op.getType()));
  });
}

/// Returns the low and the high half of each product of integers of type `T`.
template <typename T>
static FailureOr<Arrays> multiplyExtended(Operation *op, Operands &in) {
  unsigned width = getWidth(getResultType(op));
  return makePair(
      compute(op, in.getAll(), [](uint64_t a, uint64_t b) { return a * b; }),
      compute(op, in.getAll(), [&](T a, T b) {
        return uint64_t(__uint128_t(a) * __uint128_t(b) >> width);
      }));
}

static FailureOr<Arrays> addExtended(arith::AddUIExtendedOp op, Operands &in) {
  uint64_t largest = llvm::maxUIntN(getWidth(getResultType(op)));
  return makePair(
      compute(op, in.getAll(), [](uint64_t a, uint64_t b) { return a + b; }),
      compute(op.getLoc(), getElementTypeOrSelf(op.getOverflow()), in.getAll(),
              [&](uint64_t a, uint64_t b) { return a > largest - b; }));
}

static void addRealArithmetic(OpTable &ops) {
  ops.addElementwise<arith::AddFOp>([](double a, double b) { return a + b; });
  ops.addElementwise<arith::SubFOp>([](double a, double b) { return a - b; });
  ops.addElementwise<arith::MulFOp>([](double a, double b) { return a * b; });
  ops.addElementwise<arith::DivFOp>([](double a, double b) { return a / b; });
  ops.addElementwise<arith::NegFOp>([](double a) { return -a; });
  ops.addElementwise<arith::RemFOp>(
      [](double a, double b) { return std::fmod(a, b); });
  ops.addElementwise<arith::MaximumFOp>(maximum);
  ops.addElementwise<arith::MinimumFOp>(minimum);
  ops.addElementwise<arith::MaxNumFOp>(maximumNumber);
  ops.addElementwise<arith::MinNumFOp>(minimumNumber);
}

namespace {
/// How two numbers can compare. A predicate is the set of those that it
/// accepts.
enum Order : unsigned { Less = 1, Equal = 2, Greater = 4, Unordered = 8 };
} // namespace

/// `name` is a predicate without its letter for signs or NaN, such as "le".
static unsigned getOrders(StringRef name) {
  return llvm::StringSwitch<unsigned>(name)
      .Case("eq", Equal)
      .Case("ne", Less | Greater)
      .Case("lt", Less)
      .Case("le", Less | Equal)
      .Case("gt", Greater)
      .Case("ge", Greater | Equal);
}

template <typename T>
static FailureOr<Array> compare(Operation *op, Operands &in, unsigned orders) {
  return compute(op, in.getAll(), [&](T a, T b) {
    Order order = a < b ? Less : a > b ? Greater : a == b ? Equal : Unordered;
    return (orders & order) != 0;
  });
}

/// The two dialects spell their predicates alike.
template <typename Op>
static FailureOr<Array> compareIntegers(Op op, Operands &in) {
  StringRef name;
  if constexpr (std::is_same_v<Op, arith::CmpIOp>)
    name = stringifyEnum(op.getPredicate());
  else
    name = stringifyEnum(op.getPred());
  unsigned orders = getOrders(name.take_back(2));
  return name.starts_with("u") ? compare<uint64_t>(op, in, orders)
                               : compare<int64_t>(op, in, orders);
}

static unsigned getOrders(arith::CmpFPredicate predicate) {
  switch (predicate) {
  case arith::CmpFPredicate::AlwaysFalse:
    return 0;
  case arith::CmpFPredicate::AlwaysTrue:
    return Less | Equal | Greater | Unordered;
  case arith::CmpFPredicate::ORD:
    return Less | Equal | Greater;
  case arith::CmpFPredicate::UNO:
    return Unordered;
  default:
    StringRef name = stringifyEnum(predicate);
    unsigned orders = getOrders(name.take_back(2));
    return name.starts_with("u") ? orders | Unordered : orders;
  }
}

static FailureOr<Array> convertToInteger(Operation *op, Operands &in) {
  unsigned width = getWidth(getResultType(op));
  if (isa<arith::FPToUIOp>(op) && width >= 32)
    return compute(op, in.getAll(),
                   [&](double a) { return truncateToUnsigned(a, width); });
  // A narrow integer gets the low bits of an i32.
  return compute(op, in.getAll(), [&](double a) {
    return truncateToSigned(a, std::max(width, 32u));
  });
}

template <typename T>
static FailureOr<Array> convertFromInteger(Operation *op, Operands &in) {
  Type type = getResultType(op);
  return compute(op, in.getAll(), [&](T a) { return convertToReal(a, type); });
}

static FailureOr<Array> truncateReal(arith::TruncFOp op, Operands &in) {
  if (std::optional<arith::RoundingMode> mode = op.getRoundingmode();
      mode && mode != arith::RoundingMode::to_nearest_even)
    return emitError(op.getLoc())
           << "--check cannot check the rounding mode '" << stringifyEnum(*mode)
           << "'; use 'to_nearest_even'";
  return compute(op, in.getAll(), [](double a) { return a; });
}

static void addCasts(OpTable &ops) {
  ops.addElementwise<arith::ExtSIOp, arith::IndexCastOp, arith::TruncIOp,
                     index::CastSOp>([](int64_t a) { return a; });
  ops.addElementwise<arith::ExtUIOp, arith::IndexCastUIOp, index::CastUOp>(
      [](uint64_t a) { return a; });
  ops.addElementwise<arith::ExtFOp>([](double a) { return a; });
  ops.add(truncateReal);
  ops.add<arith::FPToSIOp, arith::FPToUIOp>(convertToInteger);
  ops.add<arith::SIToFPOp>(convertFromInteger<int64_t>);
  ops.add<arith::UIToFPOp>(convertFromInteger<uint64_t>);
  ops.add([](arith::BitcastOp op, Operands &in) {
    return castBits(in[op.getIn()], getResultType(op));
  });
}

void reference::addArithOps(OpTable &ops) {
  addIntegerArithmetic(ops);
  addRealArithmetic(ops);
  addCasts(ops);
  ops.add(addExtended);
  ops.add<arith::MulSIExtendedOp>(multiplyExtended<int64_t>);
  ops.add<arith::MulUIExtendedOp>(multiplyExtended<uint64_t>);
  ops.add(compareIntegers<arith::CmpIOp>);
  ops.add(compareIntegers<index::CmpOp>);
  ops.add([](arith::CmpFOp op, Operands &in) {
    return compare<double>(op, in, getOrders(op.getPredicate()));
  });
  ops.add([](arith::SelectOp op, Operands &in) -> FailureOr<Array> {
    // One condition may choose between tensors of different shapes.
    if (const Array &condition = in[op.getCondition()]; !condition.getRank())
      return in[condition.front() ? op.getTrueValue() : op.getFalseValue()];
    return compute(op, in.getAll(), [](bool condition, Cell a, Cell b) {
      return condition ? a : b;
    });
  });
}

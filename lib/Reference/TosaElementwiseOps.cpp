//===- TosaElementwiseOps.cpp - TOSA's ops on single elements -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// These follow the pseudocode of the TOSA specification, version 1.0. Where
// that calls a result unpredictable, docs/numerics.md defines it.

#include "Constants.h"
#include "Interpreter.h"
#include "TosaExtremum.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/BuiltinOps.h"

using namespace mlir;
using namespace npu;
using namespace npu::reference;

static void addLogic(OpTable &ops) {
  ops.addElementwise<tosa::BitwiseAndOp, tosa::LogicalAndOp>(
      [](int64_t a, int64_t b) { return a & b; });
  ops.addElementwise<tosa::BitwiseOrOp, tosa::LogicalOrOp>(
      [](int64_t a, int64_t b) { return a | b; });
  ops.addElementwise<tosa::BitwiseXorOp, tosa::LogicalXorOp>(
      [](int64_t a, int64_t b) { return a ^ b; });
  ops.addElementwise<tosa::BitwiseNotOp, tosa::LogicalNotOp>(
      [](int64_t a) { return ~a; });
  ops.addElementwise<tosa::LogicalLeftShiftOp>(shiftLeft);
  ops.addElementwise<tosa::LogicalRightShiftOp>(shiftRightUnsigned);
  ops.add([](tosa::ArithmeticRightShiftOp op, Operands &in) {
    return compute(
        op, in.getAll(), [rounds = op.getRound()](int64_t a, uint64_t amount) {
          bool isUp = rounds && amount && (shiftRightSigned(a, amount - 1) & 1);
          return shiftRightSigned(a, amount) + isUp;
        });
  });
  ops.add([](tosa::ClzOp op, Operands &in) {
    int width = getWidth(getResultType(op));
    return compute(op, in.getAll(),
                   [&](uint64_t a) { return width - std::bit_width(a); });
  });
  ops.addElementwise<tosa::SelectOp>(
      [](bool condition, Cell a, Cell b) { return condition ? a : b; });
  ops.addElementwise<tosa::EqualOp>([](int64_t a, int64_t b) { return a == b; },
                                    [](double a, double b) { return a == b; });
  ops.addElementwise<tosa::GreaterOp>(
      [](int64_t a, int64_t b) { return a > b; },
      [](double a, double b) { return a > b; });
  ops.addElementwise<tosa::GreaterEqualOp>(
      [](int64_t a, int64_t b) { return a >= b; },
      [](double a, double b) { return a >= b; });
}

static void addFunctions(OpTable &ops) {
  ops.addElementwise<tosa::CeilOp>([](double a) { return std::ceil(a); });
  ops.addElementwise<tosa::CosOp>([](double a) { return std::cos(a); });
  ops.addElementwise<tosa::ErfOp>([](double a) { return std::erf(a); });
  ops.addElementwise<tosa::ExpOp>([](double a) { return std::exp(a); });
  ops.addElementwise<tosa::FloorOp>([](double a) { return std::floor(a); });
  ops.addElementwise<tosa::LogOp>([](double a) { return std::log(a); });
  ops.addElementwise<tosa::PowOp>(
      [](double a, double b) { return std::pow(a, b); });
  ops.addElementwise<tosa::ReciprocalOp>([](double a) { return 1 / a; });
  ops.addElementwise<tosa::RsqrtOp>([](double a) { return 1 / std::sqrt(a); });
  ops.addElementwise<tosa::SigmoidOp>(
      [](double a) { return 1 / (1 + std::exp(-a)); });
  ops.addElementwise<tosa::SinOp>([](double a) { return std::sin(a); });
  ops.addElementwise<tosa::TanhOp>([](double a) { return std::tanh(a); });
}

static FailureOr<Array> runMul(tosa::MulOp op, Operands &in) {
  if (isReal(getResultType(op)))
    return compute(op, in.getAll(), [](double a, double b) { return a * b; });
  uint64_t shift = in[op.getShift()].front();
  return compute(op, in.getAll(), [&](int64_t a, int64_t b) {
    return shiftRightSigned(uint64_t(a) * b + (shiftLeft(1, shift) >> 1),
                            shift);
  });
}

static FailureOr<Array> runNegate(tosa::NegateOp op, Operands &in) {
  if (isReal(getResultType(op)))
    return compute(op, in.getAll(), [](double a) { return -a; });
  unsigned width = getWidth(getResultType(op));
  __int128_t zeroPoints =
      __int128_t(in[op.getInput1Zp()].front()) + in[op.getOutputZp()].front();
  return compute(op, in.getAll(), [&](int64_t a) {
    return int64_t(std::clamp<__int128_t>(zeroPoints - a, llvm::minIntN(width),
                                          llvm::maxIntN(width)));
  });
}

template <typename Op>
static FailureOr<Array> runExtremum(Op op, Operands &in) {
  return compute(
      op, in.getAll(),
      Extremum(getResultType(op), isa<tosa::MaximumOp>(*op), op.getNanMode()));
}

static FailureOr<Array> runClamp(tosa::ClampOp op, Operands &in) {
  Type type = getResultType(op);
  Cell low = decodeElement(op.getMinValAttr()),
       high = decodeElement(op.getMaxValAttr());
  if (type.isUnsignedInteger())
    return compute(op, in.getAll(), [&, format = Format(type)](uint64_t a) {
      return std::min(std::max(a, format.encode(low)), format.encode(high));
    });
  Extremum greater(type, /*isMaximum=*/true, op.getNanMode()),
      lesser(type, /*isMaximum=*/false, op.getNanMode());
  return compute(op, in.getAll(),
                 [&](Cell a) { return lesser(greater(a, low), high); });
}

static FailureOr<Array> runTable(tosa::TableOp op, Operands &in) {
  ArrayRef<Cell> table = in[op.getTable()].getCells();
  auto lookUp = [&](int64_t index) {
    return table.empty() ? 0 : table[clampIndex(index, table.size())];
  };
  if (getWidth(in[op.getInput1()].getElementType()) == 8)
    return compute(op, in.getAll(), [&](int64_t a) { return lookUp(a + 128); });
  // The low seven bits interpolate between two entries.
  return compute(op, in.getAll(), [&](int64_t a) {
    int64_t index = (a + 32768) >> 7, base = lookUp(index);
    return base * 128 + (lookUp(index + 1) - base) * (a & 127);
  });
}

/// Returns the one op that uses the result of `op`, if it is an `Op`.
template <typename Op>
static Op getOnlyUser(Operation *op) {
  return op->hasOneUse() ? dyn_cast<Op>(*op->user_begin()) : Op();
}

/// TFLite's converter writes a quantisation as a cast from f32 to i32, perhaps
/// the addition of a zero point, and a cast to i8 or i16. The last would wrap
/// around where TFLite saturates. If `op` is the first, returns the bounds
/// within which its result makes the last saturate.
static FailureOr<std::pair<int64_t, int64_t>>
getQuantizationBounds(tosa::CastOp op, Interpreter &interpreter) {
  auto module = op->getParentOfType<ModuleOp>();
  if (!module || !module->hasAttr("tfl.schema_version") ||
      !getElementTypeOrSelf(op.getInput()).isF32() ||
      !getResultType(op).isInteger(32))
    return failure();
  Operation *last = op;
  int64_t zeroPoint = 0;
  if (auto shift = getOnlyUser<tosa::AddOp>(op)) {
    if (!isa_and_nonnull<tosa::ConstOp, arith::ConstantOp>(
            shift.getInput2().getDefiningOp()))
      return failure();
    FailureOr<Array> addend = interpreter.get(shift.getInput2());
    if (failed(addend) || !addend->size() ||
        !llvm::all_equal(addend->getCells()))
      return failure();
    zeroPoint = addend->front();
    last = shift;
  }
  auto narrowing = getOnlyUser<tosa::CastOp>(last);
  Type type = narrowing ? getResultType(narrowing) : Type();
  if (!type || !(type.isSignlessInteger(8) || type.isSignlessInteger(16)))
    return failure();
  return std::pair(llvm::minIntN(getWidth(type)) - zeroPoint,
                   llvm::maxIntN(getWidth(type)) - zeroPoint);
}

static FailureOr<Array> castReal(tosa::CastOp op, Operands &in) {
  Type type = getResultType(op);
  if (isReal(type))
    return compute(op, in.getAll(), [](double a) { return a; });
  if (type.isInteger(1))
    return compute(op, in.getAll(), [](double a) { return a != 0; });
  unsigned width = getWidth(type);
  if (type.isUnsignedInteger())
    return compute(op, in.getAll(), [&](double a) {
      return truncateToUnsigned(std::nearbyint(a), width);
    });
  std::pair<int64_t, int64_t> bounds =
      getQuantizationBounds(op, in.interpreter)
          .value_or(std::pair(INT64_MIN, INT64_MAX));
  return compute(op, in.getAll(), [&](double a) {
    return std::clamp(truncateToSigned(std::nearbyint(a), width), bounds.first,
                      bounds.second);
  });
}

template <typename T>
static FailureOr<Array> castInteger(tosa::CastOp op, Operands &in) {
  Type type = getResultType(op);
  if (isReal(type))
    return compute(op, in.getAll(),
                   [&](T a) { return convertToReal(a, type); });
  return compute(op, in.getAll(), [isBool = type.isInteger(1)](T a) {
    return isBool ? T(a != 0) : a;
  });
}

static FailureOr<Array> runCast(tosa::CastOp op, Operands &in) {
  Type from = in[op.getInput()].getElementType();
  if (isReal(from))
    return castReal(op, in);
  return from.isUnsignedInteger() || from.isInteger(1)
             ? castInteger<uint64_t>(op, in)
             : castInteger<int64_t>(op, in);
}

static FailureOr<Array> runRescale(tosa::RescaleOp op, Operands &in) {
  unsigned inputWidth = getWidth(in[op.getInput()].getElementType()),
           outputWidth = getWidth(getResultType(op));
  bool isUnsigned = op.getOutputUnsigned();
  // A mask undoes the extension of the sign.
  int64_t inputMask = op.getInputUnsigned() ? llvm::maxUIntN(inputWidth) : -1,
          low = isUnsigned ? 0 : llvm::minIntN(outputWidth),
          high = isUnsigned ? int64_t(llvm::maxUIntN(outputWidth))
                            : llvm::maxIntN(outputWidth),
          inputZero = in[op.getInputZp()].front() & inputMask,
          outputZero = in[op.getOutputZp()].front() & (isUnsigned ? high : -1);
  bool roundsTwice = op.getScale32() &&
                     op.getRoundingMode() == tosa::RoundingMode::DOUBLE_ROUND;
  auto getScale = [&](Value operand) {
    return in[operand].size() == 1 ? in[operand].reshape({}) : in[operand];
  };
  return compute(op,
                 {in[op.getInput()], getScale(op.getMultiplier()),
                  getScale(op.getShift())},
                 [=](int64_t a, int64_t multiplier, uint64_t shift) {
                   int32_t scaled = applyScale((a & inputMask) - inputZero,
                                               multiplier, shift, roundsTwice);
                   return std::clamp<int64_t>(int32_t(scaled + outputZero), low,
                                              high);
                 });
}

static FailureOr<Array> runApplyScale(tosa::ApplyScaleOp op, Operands &in) {
  bool roundsTwice = op.getRoundingMode() == tosa::RoundingMode::DOUBLE_ROUND;
  return compute(op, in.getAll(),
                 [=](int64_t a, int64_t multiplier, uint64_t shift) {
                   return applyScale(a, multiplier, shift, roundsTwice);
                 });
}

void reference::addTosaElementwiseOps(OpTable &ops) {
  addLogic(ops);
  addFunctions(ops);
  ops.addElementwise<tosa::AbsOp>(getMagnitude,
                                  [](double a) { return std::abs(a); });
  ops.addElementwise<tosa::AddOp>([](uint64_t a, uint64_t b) { return a + b; },
                                  [](double a, double b) { return a + b; });
  ops.addElementwise<tosa::SubOp>([](uint64_t a, uint64_t b) { return a - b; },
                                  [](double a, double b) { return a - b; });
  ops.addElementwise<tosa::IntDivOp>(divide);
  ops.add(runMul);
  ops.add(runNegate);
  ops.add(runExtremum<tosa::MaximumOp>);
  ops.add(runExtremum<tosa::MinimumOp>);
  ops.add(runClamp);
  ops.add(runTable);
  ops.add(runCast);
  ops.add(runRescale);
  ops.add(runApplyScale);
}

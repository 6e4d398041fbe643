//===- InputChecks.cpp - Refuses input with no static meaning -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Transforms/StandIns.h"
#include "npu/Transforms/Transforms.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace npu;

/// Starts an error about a type.
using ErrorEmitter = function_ref<InFlightDiagnostic()>;

/// Checks the types of the arguments of `function`, and then each of its ops
/// with the types of its results, up to the first error.
static LogicalResult
checkEach(func::FuncOp function,
          function_ref<LogicalResult(Operation *)> checkOp,
          function_ref<LogicalResult(Type, ErrorEmitter)> checkType) {
  for (auto [index, type] : llvm::enumerate(function.getArgumentTypes())) {
    auto emitError = [&, index = index, type = type] {
      return mlir::emitError(function.getLoc())
             << "argument " << index << " of @" << function.getName() << " is "
             << type;
    };
    if (failed(checkType(type, emitError)))
      return failure();
  }
  WalkResult result =
      function.walk<WalkOrder::PreOrder>([&](Operation *op) -> WalkResult {
        if (failed(checkOp(op)))
          return failure();
        for (Type type : op->getResultTypes()) {
          auto emitError = [&] {
            return mlir::emitError(op->getLoc())
                   << "the result of '" << op->getName() << "' is " << type;
          };
          if (failed(checkType(type, emitError)))
            return failure();
        }
        return success();
      });
  return failure(result.wasInterrupted());
}

/// Returns true for a TOSA op that would take unsigned elements as signed ones,
/// since the lowering drops signs first.
static bool losesSign(Operation *op) {
  auto isUnsigned = [](Type type) {
    return getElementTypeOrSelf(type).isUnsignedInteger();
  };
  if (isa<tosa::CastOp>(op)) {
    Type from = getElementTypeOrSelf(op->getOperand(0)),
         to = getElementTypeOrSelf(op->getResult(0));
    if (!isa<IntegerType>(from) || !isa<IntegerType>(to))
      return isUnsigned(from) || isUnsigned(to);
    return isUnsigned(from) &&
           from.getIntOrFloatBitWidth() < to.getIntOrFloatBitWidth();
  }
  if (auto table = dyn_cast<tosa::TableOp>(op);
      table && getElementTypeOrSelf(table.getInput1()).isSignlessInteger(8))
    return false;
  return isa<tosa::AbsOp, tosa::ArgMaxOp, tosa::ArithmeticRightShiftOp,
             tosa::AvgPool2dOp, tosa::ClampOp, tosa::Conv2DOp, tosa::Conv3DOp,
             tosa::DepthwiseConv2DOp, tosa::GreaterEqualOp, tosa::GreaterOp,
             tosa::MatMulOp, tosa::MaximumOp, tosa::MaxPool2dOp,
             tosa::MinimumOp, tosa::MulOp, tosa::NegateOp, tosa::ReduceMaxOp,
             tosa::ReduceMinOp, tosa::ResizeOp, tosa::TableOp,
             tosa::TransposeConv2DOp>(op) &&
         llvm::any_of(op->getOperandTypes(), isUnsigned);
}

static LogicalResult checkKnown(Operation *op) {
  if (!op->isRegistered())
    return emitError(op->getLoc())
           << "'" << op->getName()
           << "' is not a known op; lower it to TOSA or linalg first";
  if (losesSign(op))
    return emitError(op->getLoc())
           << "'" << op->getName()
           << "' computes on signed integers only; convert unsigned ones with "
              "'tosa.rescale'";
  // LLVM takes a rounding mode as a promise about the processor's own.
  if (auto round = dyn_cast<arith::TruncFOp>(op);
      round &&
      round.getRoundingmode().value_or(arith::RoundingMode::to_nearest_even) !=
          arith::RoundingMode::to_nearest_even)
    return emitError(op->getLoc())
           << "the rounding mode '" << stringifyEnum(*round.getRoundingmode())
           << "' is unsupported; use 'to_nearest_even'";
  if (auto softmax = dyn_cast<linalg::SoftmaxOp>(op)) {
    Type from = getElementTypeOrSelf(softmax.getInput()),
         to = getElementTypeOrSelf(softmax.getOutput());
    if (from != to || !isa<FloatType>(from))
      return emitError(op->getLoc())
             << "a softmax from " << from << " to " << to
             << " has no meaning; give both operands one float type";
  }
  return success();
}

static LogicalResult checkStorage(Type type, ErrorEmitter emitError) {
  if (!isa<ShapedType, IntegerType, FloatType, ComplexType>(type))
    return success();
  if (Type element = getElementTypeOrSelf(type);
      !isSupportedElementType(element))
    return emitError() << ", whose element type " << element
                       << " is unsupported; use integers of up to 64 "
                          "bits, f16, bf16, f32 or f64";
  auto shaped = dyn_cast<ShapedType>(type);
  // A transposition takes a layer for each point beyond a command's loops.
  constexpr int64_t kMaxRank = 16;
  if (shaped && shaped.hasRank() && shaped.getRank() > kMaxRank)
    return emitError() << ", which has " << shaped.getRank()
                       << " dimensions, but the limit is " << kMaxRank
                       << "; collapse some";
  if (shaped && shaped.hasStaticShape() &&
      getDenseBytes(shaped) > kMaxBufferBytes)
    return emitError() << ", which takes " << getDenseBytes(shaped)
                       << " bytes, but the memory limit for a tensor is "
                       << kMaxBufferBytes << "; use a smaller batch or input";
  return success();
}

LogicalResult npu::checkTypes(func::FuncOp function) {
  return checkEach(function, checkKnown, checkStorage);
}

static LogicalResult checkPad(tensor::PadOp pad) {
  if (!pad.getLow().empty() || !pad.getHigh().empty())
    return emitError(pad.getLoc(),
                     "the amount of padding is not static; make it a constant");
  for (int64_t amount :
       llvm::concat<const int64_t>(pad.getStaticLow(), pad.getStaticHigh()))
    if (amount < 0)
      return emitError(pad.getLoc())
             << "the padding of " << amount
             << " is negative; use 'tensor.extract_slice'";
  return success();
}

/// A cast to a dynamic shape is left where its user cannot take the static one.
static LogicalResult checkCast(tensor::CastOp cast) {
  if (!cast.getSource().getType().hasStaticShape() ||
      cast.getType().hasStaticShape() || cast->use_empty())
    return success();
  Operation *user = *cast->user_begin();
  return emitError(user->getLoc())
         << "'" << user->getName()
         << "' has no static meaning for an operand of "
         << cast.getSource().getType()
         << "; give the arguments shapes that fit the model, and make every "
            "size a constant";
}

static LogicalResult checkOp(Operation *op) {
  if (auto call = dyn_cast<func::CallOp>(op)) {
    auto callee = SymbolTable::lookupNearestSymbolFrom<func::FuncOp>(
        op, call.getCalleeAttr());
    return emitError(op->getLoc())
           << "@" << call.getCallee()
           << (callee.isExternal() ? " has no definition; give it a body"
                                   : " cannot be inlined; remove its recursion "
                                     "or its 'no_inline'");
  }
  if (isa<CallOpInterface>(op))
    return emitError(op->getLoc(),
                     "the call cannot be inlined; call a function by name");
  if (auto pad = dyn_cast<tensor::PadOp>(op))
    return checkPad(pad);
  if (auto cast = dyn_cast<tensor::CastOp>(op))
    return checkCast(cast);
  if (auto assertion = dyn_cast<cf::AssertOp>(op);
      assertion && isa<func::FuncOp>(op->getParentOp()) &&
      matchPattern(assertion.getArg(), m_Zero()))
    return emitError(op->getLoc())
           << "the assertion '" << assertion.getMsg()
           << "' always fails; give the arguments shapes that fit the model";
  for (NamedAttribute attribute : op->getAttrs()) {
    auto resource = dyn_cast<DenseResourceElementsAttr>(attribute.getValue());
    std::vector<char> storage;
    if (resource && !isStandIn(resource) && failed(getBytes(resource, storage)))
      return emitError(op->getLoc())
             << "the resource '" << resource.getRawHandle().getKey()
             << "' does not hold the " << getDenseBytes(resource.getType())
             << " bytes of this constant; export the model without eliding its "
                "weights, or count its cycles with --timing-only";
  }
  return success();
}

static LogicalResult checkShape(Type type, ErrorEmitter emitError) {
  // Only views of buffers may have sizes that vary.
  if (auto tensor = dyn_cast<TensorType>(type);
      tensor && !tensor.hasStaticShape())
    return emitError() << ", but shapes must be static; give the "
                          "arguments' with --input or --input-shape, and make "
                          "every other size a constant";
  return success();
}

LogicalResult npu::checkStatic(func::FuncOp function) {
  return checkEach(function, checkOp, checkShape);
}

//===- InputChecks.cpp - Refuses input with no static meaning -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Transforms/Transforms.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace npu;

/// Calls `check` on the type of each argument of `function` and each result of
/// its ops, with a way to start an error about it.
static LogicalResult forEachType(
    func::FuncOp function,
    function_ref<LogicalResult(Type, function_ref<InFlightDiagnostic()>)>
        check) {
  for (auto [index, type] : llvm::enumerate(function.getArgumentTypes())) {
    auto emitError = [&, index = index, type = type] {
      return mlir::emitError(function.getLoc())
             << "argument " << index << " of @" << function.getName() << " is "
             << type;
    };
    if (failed(check(type, emitError)))
      return failure();
  }
  WalkResult result = function.walk([&](Operation *op) -> WalkResult {
    for (Type type : op->getResultTypes()) {
      auto emitError = [&] {
        return mlir::emitError(op->getLoc())
               << "the result of '" << op->getName() << "' is " << type;
      };
      if (failed(check(type, emitError)))
        return failure();
    }
    return success();
  });
  return failure(result.wasInterrupted());
}

LogicalResult npu::checkTypes(func::FuncOp function) {
  WalkResult result = function.walk([](Operation *op) -> WalkResult {
    if (!op->isRegistered())
      return emitError(op->getLoc())
             << "'" << op->getName()
             << "' is not a known op; lower it to TOSA or linalg first";
    return success();
  });
  if (result.wasInterrupted())
    return failure();

  return forEachType(
      function,
      [](Type type,
         function_ref<InFlightDiagnostic()> emitError) -> LogicalResult {
        if (!isa<ShapedType, IntegerType, FloatType, ComplexType>(type))
          return success();
        if (Type element = getElementTypeOrSelf(type);
            !isSupportedElementType(element))
          return emitError() << ", whose element type " << element
                             << " is unsupported; use integers of up to 64 "
                                "bits, f16, bf16, f32 or f64";
        auto shaped = dyn_cast<ShapedType>(type);
        if (shaped && shaped.hasStaticShape() &&
            getDenseBytes(shaped) > kMaxBufferBytes)
          return emitError()
                 << ", which takes " << getDenseBytes(shaped)
                 << " bytes, but the memory limit for a tensor is "
                 << kMaxBufferBytes << "; use a smaller batch or input";
        return success();
      });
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
    for (int64_t amount :
         llvm::concat<const int64_t>(pad.getStaticLow(), pad.getStaticHigh()))
      if (amount < 0 && ShapedType::isStatic(amount))
        return emitError(op->getLoc())
               << "the padding of " << amount
               << " is negative; use 'tensor.extract_slice'";
  for (NamedAttribute attribute : op->getAttrs()) {
    auto resource = dyn_cast<DenseResourceElementsAttr>(attribute.getValue());
    std::vector<char> storage;
    if (resource && failed(getBytes(resource, storage)))
      return emitError(op->getLoc())
             << "the resource '" << resource.getRawHandle().getKey()
             << "' does not hold the " << getDenseBytes(resource.getType())
             << " bytes of this constant; export the model without eliding its "
                "weights";
  }
  return success();
}

LogicalResult npu::checkStatic(func::FuncOp function) {
  if (function.walk([](Operation *op) -> WalkResult { return checkOp(op); })
          .wasInterrupted())
    return failure();
  // Only control flow and views of buffers may have sizes that vary.
  return forEachType(
      function,
      [](Type type,
         function_ref<InFlightDiagnostic()> emitError) -> LogicalResult {
        if (auto tensor = dyn_cast<TensorType>(type);
            tensor && !tensor.hasStaticShape())
          return emitError() << ", but shapes must be static; give the "
                                "arguments' with --input or --input-shape";
        return success();
      });
}

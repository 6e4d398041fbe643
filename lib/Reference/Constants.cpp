//===- Constants.cpp - The values of constants ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Constants.h"

#include "Numbers.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/MLProgram/IR/MLProgram.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace npu;
using namespace npu::reference;

bool reference::isConstant(Operation *op) {
  return isa<arith::ConstantOp, index::BoolConstantOp, index::ConstantOp,
             ml_program::GlobalLoadConstOp, ml_program::GlobalLoadOp,
             tosa::ConstOp, tosa::ConstShapeOp, ub::PoisonOp>(op);
}

/// Returns the attribute that holds the result of `op`, or null.
static Attribute getValue(Operation *op, SymbolTableCollection &symbols) {
  return llvm::TypeSwitch<Operation *, Attribute>(op)
      .Case<arith::ConstantOp, index::BoolConstantOp, index::ConstantOp>(
          [](auto constant) { return constant.getValueAttr(); })
      .Case<tosa::ConstOp, tosa::ConstShapeOp>(
          [](auto constant) { return constant.getValuesAttr(); })
      .Case<ml_program::GlobalLoadConstOp, ml_program::GlobalLoadOp>(
          [&](auto load) {
            ml_program::GlobalOp global = load.getGlobalOp(symbols);
            return global.getIsMutable() ? Attribute() : global.getValueAttr();
          })
      .Case([](ub::PoisonOp poison) {
        return Builder(poison.getContext()).getZeroAttr(poison.getType());
      });
}

Cell reference::decodeElement(Attribute element) {
  if (auto real = dyn_cast<FloatAttr>(element))
    return Format(real.getType())
        .decode(real.getValue().bitcastToAPInt().getZExtValue());
  return cast<IntegerAttr>(element).getValue().getSExtValue();
}

static std::optional<Array> decodeElements(ElementsAttr elements) {
  Type type = elements.getElementType();
  ArrayRef<int64_t> shape = elements.getShapedType().getShape();
  size_t elementBytes = Array::getElementBytes(type);
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(elements)) {
    const AsmResourceBlob *blob = resource.getRawHandle().getBlob();
    if (!blob ||
        blob->getData().size() != elementBytes * elements.getNumElements())
      return std::nullopt;
    return Array::fromBytes(type, shape, blob->getData());
  }

  auto dense = dyn_cast<DenseElementsAttr>(elements);
  if (dense && dense.isSplat())
    return Array(type, shape, decodeElement(dense.getSplatValue<Attribute>()));
  if (dense && getWidth(type) == 8 * elementBytes)
    return Array::fromBytes(type, shape, dense.getRawData());
  Array array(type, shape);
  if (auto integers = elements.tryGetValues<APInt>(); integers && !isReal(type))
    llvm::transform(*integers, array.edit().begin(),
                    [](const APInt &value) { return value.getSExtValue(); });
  else if (auto others = elements.tryGetValues<Attribute>())
    llvm::transform(*others, array.edit().begin(), decodeElement);
  else
    return std::nullopt;
  return array;
}

FailureOr<Array> reference::decodeConstant(Operation *op,
                                           SymbolTableCollection &symbols) {
  auto value = dyn_cast_if_present<TypedAttr>(getValue(op, symbols));
  if (value && isSupported(getElementTypeOrSelf(value.getType()))) {
    if (isa<IntegerAttr, FloatAttr>(value))
      return Array(value.getType(), {}, decodeElement(value));
    if (auto elements = dyn_cast<ElementsAttr>(value))
      if (std::optional<Array> array = decodeElements(elements))
        return *array;
  }
  return emitError(op->getLoc())
         << "--check cannot check '" << op->getName()
         << "', since it has no constant value that the reference can read; "
            "make it an argument, or run without --check";
}

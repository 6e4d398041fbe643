//===- Dialect.cpp - The dialect and its generated parts ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Commands.h"
#include "TypeIDCheck.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/Transforms/InliningUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace npu;

#include "npu/Dialect/NPUDialect.cpp.inc"
#include "npu/Dialect/NPUEnums.cpp.inc"
#include "npu/Dialect/NPUInterfaces.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "npu/Dialect/NPUTypes.cpp.inc"

namespace {
struct NPUInlinerInterface : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;

  bool isLegalToInline(Operation *, Region *, bool, IRMapping &) const final {
    return true;
  }
  bool isLegalToInline(Region *, Region *, bool, IRMapping &) const final {
    return true;
  }
};

struct NPUAsmInterface : OpAsmDialectInterface {
  using OpAsmDialectInterface::OpAsmDialectInterface;

  AliasResult getAlias(Attribute attribute, raw_ostream &os) const final {
    if (!isa<LayerInfoAttr>(attribute))
      return AliasResult::NoAlias;
    os << "layer";
    return AliasResult::FinalAlias;
  }
};
} // namespace

void NPUDialect::initialize() {
  checkTypeIDs(getContext());
  registerAttributes();
  addTypes<
#define GET_TYPEDEF_LIST
#include "npu/Dialect/NPUTypes.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "npu/Dialect/NPUOps.cpp.inc"
      >();
  addInterfaces<NPUAsmInterface, NPUInlinerInterface>();
}

Operation *NPUDialect::materializeConstant(OpBuilder &builder, Attribute value,
                                           Type type, Location loc) {
  return arith::ConstantOp::materialize(builder, value, type, loc);
}

template <typename ElementT>
static bool isArrayOf(Attribute attribute) {
  auto array = dyn_cast<ArrayAttr>(attribute);
  return array && llvm::all_of(array, llvm::IsaPred<ElementT>);
}

/// Callers size their buffers by the signature, and commands by the function.
static LogicalResult verifySignature(func::FuncOp function,
                                     FunctionType signature) {
  auto isStatic = [](Type type) {
    auto shaped = dyn_cast<ShapedType>(type);
    return (!shaped || shaped.hasStaticShape()) &&
           isSupportedElementType(getElementTypeOrSelf(type));
  };
  auto agree = [&](Type lhs, Type rhs) {
    return isStatic(lhs) && isStatic(rhs) &&
           getDenseBytes(getBufferType(lhs)) ==
               getDenseBytes(getBufferType(rhs));
  };
  if (llvm::all_of_zip(signature.getInputs(), function.getArgumentTypes(),
                       agree) &&
      llvm::all_of_zip(signature.getResults(), function.getResultTypes(),
                       agree))
    return success();
  return function.emitError()
         << "'npu.signature' is " << signature
         << ", whose sizes are not those of " << function.getFunctionType()
         << "; make them agree, or remove it";
}

LogicalResult NPUDialect::verifyOperationAttribute(Operation *op,
                                                   NamedAttribute attribute) {
  auto expect = [&](bool holds, StringRef what) -> LogicalResult {
    if (holds)
      return success();
    return op->emitError() << "'" << attribute.getName().getValue()
                           << "' must be " << what;
  };
  Attribute value = attribute.getValue();
  if (attribute.getName() == getTargetAttrHelper().getName())
    return expect(isa<TargetAttr>(value) && isa<ModuleOp>(op),
                  "an #npu.target on a module");
  if (attribute.getName() == getOffloadAttrHelper().getName() ||
      attribute.getName() == getPackedAttrHelper().getName() ||
      attribute.getName() == getScheduledAttrHelper().getName())
    return expect(isa<UnitAttr>(value) && isa<func::FuncOp>(op),
                  "a unit attribute on a 'func.func'");
  if (attribute.getName() == getHostCodeAttrHelper().getName())
    return expect(isa<UnitAttr>(value) && isa<ModuleOp>(op),
                  "a unit attribute on a module");
  if (attribute.getName() == getDescriptionAttrHelper().getName() ||
      attribute.getName() == getOptionsAttrHelper().getName() ||
      attribute.getName() == getLayoutAttrHelper().getName())
    return expect(isa<StringAttr>(value), "a string");
  if (attribute.getName() == getLayersAttrHelper().getName())
    return expect(isArrayOf<LayerInfoAttr>(value),
                  "an array of #npu.layer_info");
  if (attribute.getName() == getSourcesAttrHelper().getName())
    return expect(isArrayOf<LocationAttr>(value), "an array of locations");
  if (attribute.getName() == getSignatureAttrHelper().getName()) {
    auto type = dyn_cast<TypeAttr>(value);
    auto signature = type ? dyn_cast<FunctionType>(type.getValue()) : nullptr;
    if (auto function = dyn_cast<func::FuncOp>(op); function && signature)
      return verifySignature(function, signature);
    return expect(bool(signature), "a function type");
  }
  return op->emitError() << "unknown attribute '"
                         << attribute.getName().getValue() << "'";
}

Target npu::getTarget(Operation *op) {
  for (; op; op = op->getParentOp())
    if (auto target = op->getAttrOfType<TargetAttr>(
            NPUDialect::TargetAttrHelper::getNameStr()))
      return target.getTarget();
  return Target::getDefault();
}

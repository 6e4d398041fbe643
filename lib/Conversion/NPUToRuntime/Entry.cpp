//===- Entry.cpp - The symbols of a converted program ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Conversion/Entry.h"

#include "npu/Dialect/NPU.h"

#include "mlir/AsmParser/AsmParser.h"

using namespace mlir;
using namespace npu;

SmallVector<LLVM::LLVMFuncOp> npu::getEntries(ModuleOp module) {
  return llvm::filter_to_vector(
      module.getOps<LLVM::LLVMFuncOp>(), [](LLVM::LLVMFuncOp function) {
        return function.getName().ends_with(kEntrySuffix) &&
               NPUDialect::SignatureAttrHelper(function.getContext())
                   .isAttrPresent(function);
      });
}

StringRef npu::getProgramName(LLVM::LLVMFuncOp entry) {
  return entry.getName().drop_back(kEntrySuffix.size());
}

FunctionType npu::getSignature(LLVM::LLVMFuncOp entry) {
  return cast<FunctionType>(NPUDialect::SignatureAttrHelper(entry.getContext())
                                .getAttr(entry)
                                .getValue());
}

void npu::describeInText(LLVM::LLVMFuncOp entry) {
  MLIRContext *context = entry.getContext();
  NPUDialect::LayersAttrHelper layers(context);
  if (!layers.isAttrPresent(entry))
    return;
  std::string text;
  llvm::raw_string_ostream(text)
      << ArrayAttr::get(context, {TargetAttr::get(context, getTarget(entry)),
                                  layers.getAttr(entry)});
  NPUDialect::DescriptionAttrHelper(context).setAttr(
      entry, StringAttr::get(context, text));
  layers.removeAttr(entry);
}

LogicalResult npu::restoreDescription(LLVM::LLVMFuncOp entry) {
  MLIRContext *context = entry.getContext();
  StringAttr text = NPUDialect::DescriptionAttrHelper(context).getAttr(entry);
  if (!text)
    return success();
  auto parts = dyn_cast_if_present<ArrayAttr>(parseAttribute(text, context));
  if (!parts || parts.size() != 2 || !isa<TargetAttr>(parts[0]) ||
      !isa<ArrayAttr>(parts[1]) ||
      !llvm::all_of(cast<ArrayAttr>(parts[1]), llvm::IsaPred<LayerInfoAttr>))
    return emitError(entry.getLoc(),
                     "the description of the program is corrupt");
  NPUDialect::TargetAttrHelper target(context);
  if (!target.isAttrPresent(entry->getParentOp()))
    target.setAttr(entry->getParentOp(), cast<TargetAttr>(parts[0]));
  NPUDialect::LayersAttrHelper(context).setAttr(entry,
                                                cast<ArrayAttr>(parts[1]));
  return success();
}

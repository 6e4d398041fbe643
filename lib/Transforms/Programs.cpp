//===- Programs.cpp - Finds the functions that are for the NPU ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Transforms/Transforms.h"

using namespace mlir;

bool npu::isOffloaded(func::FuncOp function) {
  return function->hasAttr(NPUDialect::OffloadAttrHelper::getNameStr());
}

bool npu::hasHostCode(ModuleOp module) {
  return module->hasAttr(NPUDialect::HostCodeAttrHelper::getNameStr());
}

bool npu::isProgram(func::FuncOp function) {
  auto module = function->getParentOfType<ModuleOp>();
  return function.isPublic() && !function.isExternal() &&
         !(module && hasHostCode(module));
}

SmallVector<func::FuncOp> npu::getCandidates(ModuleOp module) {
  auto functions = module.getOps<func::FuncOp>();
  bool hasMarks = llvm::any_of(functions, isOffloaded);
  return llvm::filter_to_vector(functions, [&](func::FuncOp function) {
    return hasMarks ? isOffloaded(function) && !function.isExternal()
                    : isProgram(function);
  });
}

FailureOr<size_t> npu::selectProgram(Location loc, ArrayRef<StringRef> names,
                                     StringRef entry) {
  if (names.empty())
    return emitError(loc, "there is no public function to compile");
  if (entry.empty() && names.size() == 1)
    return 0;
  if (const StringRef *found = llvm::find(names, entry); found != names.end())
    return found - names.begin();
  InFlightDiagnostic error = emitError(loc);
  if (!entry.empty())
    error << "there is no public function @" << entry << "; ";
  error << "choose one with --entry: ";
  llvm::interleaveComma(names, error);
  return error;
}

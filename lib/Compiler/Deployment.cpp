//===- Deployment.cpp - Compiles ahead of time ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Compiler/Deployment.h"

#include "FloatRoutines.h"
#include "Header.h"
#include "Jit.h"
#include "Processor.h"

#include "mlir/ExecutionEngine/OptUtils.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace mlir;
using namespace npu;

/// Makes the weights the third argument of the entry, and returns their bytes.
static std::vector<char> takeWeights(ScheduledProgram &program) {
  auto entry = getEntries(*program.module).front();
  auto global = program.module->lookupSymbol<LLVM::GlobalOp>(
      (program.name + kConstantsSuffix).str());
  std::vector<char> bytes = getResourceBytes(global)->take_front(
      npu_get_buffer_bytes(program.table, NPU_BUFFER_CONSTANTS));
  constexpr unsigned kPosition = 2;
  (void)entry.insertArgument(kPosition, entry.getArgument(0).getType(),
                             /*argAttrs=*/{}, program.loc);
  entry.walk([&](LLVM::AddressOfOp address) {
    if (address.getGlobalName() != global.getName())
      return;
    address.replaceAllUsesWith(entry.getArgument(kPosition));
    address.erase();
  });
  global.erase();
  return bytes;
}

/// Leaves the entry and the table as the only symbols that others see.
static void exportSymbols(llvm::Module &module, StringRef name,
                          StringRef symbol) {
  for (llvm::GlobalValue &value : module.global_values()) {
    if (value.hasWeakLinkage())
      llvm::appendToCompilerUsed(module, &value);
    if (!value.isDeclaration() && !value.hasAppendingLinkage())
      value.setLinkage(llvm::GlobalValue::InternalLinkage);
  }
  for (auto [from, to] :
       {std::pair(kEntrySuffix, ""), {kTableSuffix, "_table"}}) {
    llvm::GlobalValue *value = module.getNamedValue((name + from).str());
    value->setName(symbol + to);
    value->setLinkage(llvm::GlobalValue::ExternalLinkage);
  }
}

/// Spares firmware two things that it may not have linked or set up: Arm's
/// unwinder, and a table of the addresses of globals.
static void dropRuntimeNeeds(llvm::Module &module) {
  if (isArm32(module.getTargetTriple()))
    for (llvm::Function &function : module)
      function.setDoesNotThrow();
  if (module.getTargetTriple().isOSUnknown())
    for (llvm::GlobalValue &value : module.global_values())
      value.setDSOLocal(true);
}

static LogicalResult emitObject(const ScheduledProgram &program,
                                StringRef symbol, llvm::TargetMachine &machine,
                                SmallString<0> &object) {
  // The translation takes the alignment of pointers from the data layout.
  program.module.get()->setAttr(
      LLVM::LLVMDialect::getDataLayoutAttrName(),
      StringAttr::get(program.loc.getContext(),
                      machine.createDataLayout().getStringRepresentation()));
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module =
      translateModuleToLLVMIR(program.module.get(), context, symbol);
  if (!module)
    return failure();
  module->setTargetTriple(machine.getTargetTriple());
  exportSymbols(*module, program.name, symbol);
  if (llvm::Error error = makeOptimizingTransformer(
          /*optLevel=*/2, /*sizeLevel=*/0, &machine)(module.get()))
    return emitError(program.loc, llvm::toString(std::move(error)));
  if (llvm::Error error = defineFloatRoutines(*module, machine))
    return emitError(program.loc, llvm::toString(std::move(error)));
  dropRuntimeNeeds(*module);

  llvm::raw_svector_ostream os(object);
  llvm::legacy::PassManager passes;
  if (machine.addPassesToEmitFile(passes, os, /*DwoOut=*/nullptr,
                                  llvm::CodeGenFileType::ObjectFile))
    return emitError(program.loc) << "LLVM writes no object files for "
                                  << machine.getTargetTriple().str();
  passes.run(*module);
  return success();
}

FailureOr<Deployment> npu::deploy(ScheduledProgram program,
                                  const DeploymentOptions &options) {
  llvm::Expected<std::unique_ptr<llvm::TargetMachine>> machine =
      createTargetMachine(options);
  if (!machine)
    return emitError(UnknownLoc::get(program.loc.getContext()),
                     llvm::toString(machine.takeError()));
  Simulator simulator(getTarget(*program.module));
  if (failed(program.check(npu_run(simulator.getDriver(), program.table,
                                   nullptr, nullptr, nullptr),
                           simulator)) ||
      failed(program.lowerToLLVM()))
    return failure();

  std::string symbol = "npu_" + options.name + "_" + program.name;
  std::replace_if(
      symbol.begin(), symbol.end(), [](char c) { return !llvm::isAlnum(c); },
      '_');
  Deployment deployment{
      {},
      {},
      {},
      Report(simulator.getTimeline(), program.layers, program.loc),
      simulator.getTimeline()};
  llvm::raw_string_ostream header(deployment.header);
  writeHeader(program, symbol, !options.embedsWeights, header);
  if (!options.embedsWeights)
    deployment.weights = takeWeights(program);
  if (failed(emitObject(program, symbol, **machine, deployment.object)))
    return failure();
  return deployment;
}

//===- Deployment.cpp - Compiles ahead of time ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Compiler/Deployment.h"

#include "Header.h"
#include "Jit.h"

#include "mlir/ExecutionEngine/OptUtils.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/SubtargetFeature.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace mlir;
using namespace npu;

/// LLVM would only warn, on the standard error, of a name that it lacks.
static LogicalResult checkProcessor(Location loc, const llvm::Target &target,
                                    const llvm::Triple &triple, StringRef cpu,
                                    const llvm::SubtargetFeatures &features) {
  std::unique_ptr<llvm::MCSubtargetInfo> info(
      target.createMCSubtargetInfo(triple, "", ""));
  if (!cpu.empty() && !info->isCPUStringValid(cpu))
    return emitError(loc) << "'" << cpu << "' is no processor of "
                          << triple.str() << "; 'llc -mcpu=help' lists them";
  for (StringRef feature : features.getFeatures())
    if (!llvm::SubtargetFeatures::hasFlag(feature) ||
        llvm::none_of(info->getAllProcessorFeatures(),
                      [&](const llvm::SubtargetFeatureKV &known) {
                        return feature.drop_front() == known.Key;
                      }))
      return emitError(loc) << "'" << feature << "' is no feature of "
                            << triple.str() << "; write it as in +avx2";
  return success();
}

static FailureOr<std::unique_ptr<llvm::TargetMachine>>
createMachine(Location loc, const DeploymentOptions &options) {
  [[maybe_unused]] static const bool initialized = [] {
    llvm::InitializeAllTargets();
    llvm::InitializeAllTargetMCs();
    llvm::InitializeAllAsmPrinters();
    return true;
  }();
  llvm::Triple triple(llvm::Triple::normalize(
      options.triple.empty() ? llvm::sys::getProcessTriple() : options.triple));
  std::string problem;
  const llvm::Target *target =
      llvm::TargetRegistry::lookupTarget(triple, problem);
  if (!target || !triple.isLittleEndian() || triple.isArch16Bit())
    return emitError(loc)
           << "'" << options.triple
           << "' is no triple of a little-endian processor of 32 "
              "or 64 bits, such as aarch64-linux-gnu";
  bool isNative = options.cpu == "native";
  StringRef cpu = isNative ? llvm::sys::getHostCPUName() : options.cpu;
  llvm::SubtargetFeatures features(options.features);
  if (failed(checkProcessor(loc, *target, triple, cpu, features)))
    return failure();
  if (isNative) {
    llvm::SubtargetFeatures own;
    for (const auto &[feature, isPresent] : llvm::sys::getHostCPUFeatures())
      own.AddFeature(feature, isPresent);
    own.addFeaturesVector(features.getFeatures());
    features = own;
  }

  llvm::TargetOptions settings;
  settings.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  return std::unique_ptr<llvm::TargetMachine>(target->createTargetMachine(
      triple, cpu, features.getString(), settings, llvm::Reloc::PIC_));
}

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

static LogicalResult emitObject(const ScheduledProgram &program,
                                StringRef symbol, llvm::TargetMachine &machine,
                                SmallString<0> &object) {
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module =
      translateModuleToLLVMIR(program.module.get(), context, symbol);
  if (!module)
    return failure();
  module->setTargetTriple(machine.getTargetTriple());
  module->setDataLayout(machine.createDataLayout());
  exportSymbols(*module, program.name, symbol);
  if (llvm::Error error = makeOptimizingTransformer(
          /*optLevel=*/2, /*sizeLevel=*/0, &machine)(module.get()))
    return emitError(program.loc, llvm::toString(std::move(error)));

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
  FailureOr<std::unique_ptr<llvm::TargetMachine>> machine =
      createMachine(UnknownLoc::get(program.loc.getContext()), options);
  Simulator simulator(getTarget(*program.module));
  if (failed(machine) ||
      failed(program.check(npu_run(simulator.getDriver(), program.table,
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

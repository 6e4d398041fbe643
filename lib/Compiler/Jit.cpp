//===- Jit.cpp - Compiles the LLVM dialect for this process ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Jit.h"

#include "npu/Runtime/Runtime.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/ExecutionEngine/OptUtils.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "llvm/ExecutionEngine/Orc/JITTargetMachineBuilder.h"
#include "llvm/ExecutionEngine/Orc/Mangling.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

using namespace mlir;

std::optional<ArrayRef<char>> npu::getResourceBytes(Operation *op) {
  auto global = dyn_cast_if_present<LLVM::GlobalOp>(op);
  auto value = dyn_cast_if_present<DenseResourceElementsAttr>(
      global ? global.getValueOrNull() : nullptr);
  if (!value || !global.getConstant() || !value.getRawHandle().getBlob())
    return std::nullopt;
  return value.getData();
}

static llvm::Expected<std::unique_ptr<ExecutionEngine>>
createEngine(ModuleOp module, npu::Optimization level) {
  [[maybe_unused]] static const bool initialized =
      !llvm::InitializeNativeTarget() &&
      !llvm::InitializeNativeTargetAsmPrinter();
  llvm::Expected<llvm::orc::JITTargetMachineBuilder> host =
      llvm::orc::JITTargetMachineBuilder::detectHost();
  if (!host)
    return host.takeError();
  host->setCodeGenOptLevel(llvm::CodeGenOptLevel::Less);
  host->getOptions().AllowFPOpFusion = llvm::FPOpFusion::Strict;
  llvm::Expected<std::unique_ptr<llvm::TargetMachine>> machine =
      host->createTargetMachine();
  if (!machine)
    return machine.takeError();

  // Weights would take LLVM a second for each 100 MB.
  SmallVector<std::pair<StringRef, const void *>> symbols = {
      {"npu_run", reinterpret_cast<const void *>(&npu_run)},
      // Host ops do not check for null.
      {"malloc", reinterpret_cast<const void *>(&llvm::safe_malloc)}};
  for (auto global : module.getOps<LLVM::GlobalOp>()) {
    if (std::optional<ArrayRef<char>> bytes = npu::getResourceBytes(global)) {
      symbols.emplace_back(global.getName(), bytes->data());
      global.removeValueAttr();
      global.setLinkage(LLVM::Linkage::External);
      global.setAlignment(std::nullopt);
    }
  }

  ExecutionEngineOptions options;
  auto optimizer = makeOptimizingTransformer(
      /*optLevel=*/2, /*sizeLevel=*/level == npu::Optimization::Quick ? 2 : 0,
      machine->get());
  if (level != npu::Optimization::None)
    options.transformer = optimizer;
  options.enableGDBNotificationListener =
      options.enablePerfNotificationListener = false;
  llvm::Expected<std::unique_ptr<ExecutionEngine>> engine =
      ExecutionEngine::create(module, options, std::move(*machine));
  if (!engine)
    return engine;
  (*engine)->registerSymbols([&](llvm::orc::MangleAndInterner intern) {
    llvm::orc::SymbolMap map;
    for (auto [name, address] : symbols)
      map[intern(name)] = {llvm::orc::ExecutorAddr::fromPtr(address),
                           llvm::JITSymbolFlags::Exported};
    return map;
  });
  return engine;
}

std::unique_ptr<ExecutionEngine> npu::compileForHost(ModuleOp module,
                                                     Optimization level) {
  llvm::Expected<std::unique_ptr<ExecutionEngine>> engine =
      createEngine(module, level);
  if (engine)
    return std::move(*engine);
  emitError(module.getLoc())
      << "cannot compile for the host: " << llvm::toString(engine.takeError());
  return nullptr;
}

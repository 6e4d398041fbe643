//===- Jit.cpp - Compiles the LLVM dialect for this process ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// MLIR's ExecutionEngine does much the same, but it cannot link an object that
// another process compiled.

#include "Jit.h"

#include "Routines.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/ExecutionEngine/OptUtils.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/ExecutionEngine/Orc/CompileUtils.h"
#include "llvm/ExecutionEngine/Orc/JITTargetMachineBuilder.h"
#include "llvm/ExecutionEngine/SectionMemoryManager.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/DynamicLibrary.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"

using namespace mlir;
using namespace npu;

static constexpr llvm::StringLiteral kPackedSuffix = ".packed";

std::optional<ArrayRef<char>> npu::getResourceBytes(Operation *op) {
  auto global = dyn_cast_if_present<LLVM::GlobalOp>(op);
  auto value = dyn_cast_if_present<DenseResourceElementsAttr>(
      global ? global.getValueOrNull() : nullptr);
  if (!value || !global.getConstant() || !value.getRawHandle().getBlob())
    return std::nullopt;
  return value.getData();
}

//===----------------------------------------------------------------------===//
// Compiling
//===----------------------------------------------------------------------===//

static llvm::Expected<std::unique_ptr<llvm::TargetMachine>>
createHostMachine() {
  [[maybe_unused]] static const bool initialized =
      !llvm::InitializeNativeTarget() &&
      !llvm::InitializeNativeTargetAsmPrinter();
  llvm::Expected<llvm::orc::JITTargetMachineBuilder> host =
      llvm::orc::JITTargetMachineBuilder::detectHost();
  if (!host)
    return host.takeError();
  host->setCodeGenOptLevel(llvm::CodeGenOptLevel::Less);
  host->getOptions().AllowFPOpFusion = llvm::FPOpFusion::Strict;
  return host->createTargetMachine();
}

/// Only declares the resources, which would take LLVM a second for each 100 MB.
static std::unique_ptr<llvm::Module>
translateWithoutResources(ModuleOp module, llvm::LLVMContext &context) {
  SmallVector<std::pair<Operation *, DictionaryAttr>> originals;
  for (auto global : module.getOps<LLVM::GlobalOp>()) {
    if (!getResourceBytes(global))
      continue;
    originals.emplace_back(global, global->getAttrDictionary());
    global.removeValueAttr();
    global.setLinkage(LLVM::Linkage::External);
    global.setAlignment(std::nullopt);
  }
  std::unique_ptr<llvm::Module> code = translateModuleToLLVMIR(module, context);
  for (auto [global, attributes] : originals)
    global->setAttrs(attributes);
  return code;
}

/// Adds the form of `function` that `JitEngine::lookupPacked` returns.
static void addPackedForm(llvm::Function &function) {
  llvm::IRBuilder<> builder(function.getContext());
  llvm::Type *pointer = builder.getPtrTy();
  auto *packed = llvm::Function::Create(
      llvm::FunctionType::get(builder.getVoidTy(), pointer, /*isVarArg=*/false),
      llvm::Function::ExternalLinkage, function.getName() + kPackedSuffix,
      function.getParent());
  builder.SetInsertPoint(
      llvm::BasicBlock::Create(function.getContext(), "", packed));
  auto loadAddress = [&](size_t index) {
    return builder.CreateLoad(
        pointer, builder.CreateConstGEP1_64(pointer, packed->getArg(0), index));
  };
  SmallVector<llvm::Value *> arguments;
  for (llvm::Argument &argument : function.args())
    arguments.push_back(builder.CreateLoad(argument.getType(),
                                           loadAddress(argument.getArgNo())));
  llvm::Value *result = builder.CreateCall(&function, arguments);
  if (!result->getType()->isVoidTy())
    builder.CreateStore(result, loadAddress(arguments.size()));
  builder.CreateRetVoid();
}

static llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
emitObject(ModuleOp module, Optimization level) {
  std::unique_ptr<llvm::TargetMachine> machine;
  if (llvm::Error error = createHostMachine().moveInto(machine))
    return error;
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> code =
      translateWithoutResources(module, context);
  if (!code)
    return llvm::createStringError(
        "the module cannot be translated to LLVM IR");
  code->setDataLayout(machine->createDataLayout());
  code->setTargetTriple(machine->getTargetTriple());
  for (auto function : module.getOps<LLVM::LLVMFuncOp>())
    if (function.isPublic() && !function.isExternal())
      addPackedForm(*code->getFunction(function.getName()));
  // A caller may have a lack of memory throw an exception through this code.
  for (llvm::Function &function : *code)
    if (!function.isDeclaration())
      function.setUWTableKind(llvm::UWTableKind::Sync);

  auto optimize = makeOptimizingTransformer(
      /*optLevel=*/2, /*sizeLevel=*/level == Optimization::Quick ? 2 : 0,
      machine.get());
  if (level != Optimization::None)
    if (llvm::Error error = optimize(code.get()))
      return error;
  return llvm::orc::SimpleCompiler(*machine)(*code);
}

std::unique_ptr<JitEngine> npu::compileForHost(ModuleOp module,
                                               Optimization level) {
  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> object =
      emitObject(module, level);
  if (object)
    return JitEngine::link(module, (*object)->getBuffer());
  emitError(module.getLoc())
      << "cannot compile for the host: " << llvm::toString(object.takeError());
  return nullptr;
}

//===----------------------------------------------------------------------===//
// Linking
//===----------------------------------------------------------------------===//

/// Holds the linked code, and finds what it refers to.
class JitEngine::Linker : public llvm::SectionMemoryManager {
public:
  Linker(llvm::StringMap<const void *> symbols, const llvm::Triple &host)
      // On AArch64, sections must lie near each other.
      : SectionMemoryManager(/*MM=*/nullptr, /*ReserveAlloc=*/host.isAArch64()),
        prefix(host.isOSBinFormatMachO() ? "_" : ""),
        symbols(std::move(symbols)) {}
  ~Linker() override { deregisterEHFrames(); }

  llvm::Error load(StringRef contents) {
    auto file = llvm::object::ObjectFile::createObjectFile({contents, "jit"});
    if (!file)
      return file.takeError();
    loader.loadObject(**file);
    if (!loader.hasError())
      loader.finalizeWithMemoryManagerLocking();
    return loader.hasError() ? llvm::createStringError(loader.getErrorString())
                             : llvm::Error::success();
  }

  uint64_t findDefinition(StringRef name) const {
    return loader.getSymbol((prefix + name).str()).getAddress();
  }

private:
  uint64_t getSymbolAddress(const std::string &symbol) override {
    StringRef name = StringRef(symbol).substr(prefix.size());
    const void *address = symbols.lookup(name);
    if (!address)
      address = findRoutine(name);
    // A module in the LLVM dialect may call any function by name.
    if (!address)
      address = llvm::sys::DynamicLibrary::getPermanentLibrary(nullptr)
                    .getAddressOfSymbol(name.str().c_str());
    return reinterpret_cast<uintptr_t>(address);
  }

  StringRef prefix;
  llvm::StringMap<const void *> symbols;
  llvm::RuntimeDyld loader{*this, *this};
};

JitEngine::JitEngine(StringRef object, llvm::StringMap<const void *> symbols)
    : object(object),
      linker(std::make_unique<Linker>(
          std::move(symbols), llvm::Triple(llvm::sys::getProcessTriple()))) {}

JitEngine::~JitEngine() = default;

std::unique_ptr<JitEngine>
JitEngine::link(ModuleOp module, StringRef object,
                llvm::StringMap<const void *> functions) {
  llvm::StringMap<const void *> symbols = std::move(functions);
  for (auto global : module.getOps<LLVM::GlobalOp>())
    if (std::optional<ArrayRef<char>> bytes = getResourceBytes(global))
      symbols[global.getName()] = bytes->data();
  std::unique_ptr<JitEngine> engine(new JitEngine(object, std::move(symbols)));
  if (llvm::Error error = engine->linker->load(engine->object)) {
    emitError(module.getLoc())
        << "cannot link for the host: " << llvm::toString(std::move(error));
    return nullptr;
  }
  return engine;
}

llvm::Expected<void *> JitEngine::lookup(StringRef name) const {
  if (uint64_t address = linker->findDefinition(name))
    return llvm::orc::ExecutorAddr(address).toPtr<void *>();
  return llvm::createStringError("there is no function '" + name + "'");
}

llvm::Expected<void (*)(void **)>
JitEngine::lookupPacked(StringRef name) const {
  llvm::Expected<void *> address = lookup((name + kPackedSuffix).str());
  if (!address)
    return address.takeError();
  return reinterpret_cast<void (*)(void **)>(*address);
}

//===- Program.cpp - The compiler, for callers on any thread --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Program.h"

#include "HostHeap.h"

#include "npu/Compiler/Npy.h"
#include "npu/Compiler/Session.h"
#include "npu/Transforms/Decisions.h"
#include "npu/Transforms/TargetFile.h"
#include "npu/Transforms/Transforms.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/IR/BuiltinDialect.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Memory.h"
#include "llvm/Support/Path.h"

#include <mutex>

using namespace mlir;
using namespace npu;
using namespace npu::python;

namespace {
/// The diagnostics that a thread has caused and not yet taken. Runs that go on
/// at once emit theirs through the same context.
struct Diagnostics {
  static Diagnostics &get() {
    static thread_local Diagnostics diagnostics;
    return diagnostics;
  }

  void endMessage() {
    if (!text.empty())
      (severity == DiagnosticSeverity::Error ? errors : messages)
          .push_back(llvm::json::fixUTF8(StringRef(text).rtrim()));
    text.clear();
  }

  std::string text;
  DiagnosticSeverity severity = DiagnosticSeverity::Error;
  std::vector<std::string> errors, messages;
};

/// Appends to the text of the calling thread's diagnostics.
class DiagnosticStream : public raw_ostream {
public:
  DiagnosticStream() : raw_ostream(/*unbuffered=*/true) {}

private:
  void write_impl(const char *data, size_t size) override {
    Diagnostics::get().text.append(data, size);
  }
  uint64_t current_pos() const override {
    return Diagnostics::get().text.size();
  }
};
} // namespace

class npu::python::SharedSession {
public:
  explicit SharedSession(StringRef name) : name(name), session(name, os) {
    Diagnostics::get() = {};
    // This handler sees a diagnostic before the session's prints it.
    session.getContext()->getDiagEngine().registerHandler(
        [](Diagnostic &diagnostic) {
          Diagnostics::get().endMessage();
          Diagnostics::get().severity = diagnostic.getSeverity();
          return failure();
        });
  }

  Session *operator->() { return &session; }

  /// Throws the errors that have been emitted, unless `isOk`.
  void require(bool isOk) {
    if (isOk)
      return;
    takeMessages();
    throw Error(llvm::join(std::exchange(Diagnostics::get().errors, {}), "\n"));
  }

  /// Returns the diagnostics other than errors since the last call.
  std::vector<std::string> takeMessages() {
    Diagnostics::get().endMessage();
    return std::exchange(Diagnostics::get().messages, {});
  }

  const std::string name;
  std::mutex mutex;

private:
  DiagnosticStream os;
  Session session;
};

static ArrayType getArrayType(Type type) {
  auto shaped = dyn_cast<ShapedType>(type);
  return {getNpyTypeCode(getElementTypeOrSelf(type)),
          shaped ? shaped.getShape() : ArrayRef<int64_t>()};
}

/// MLIR and LLVM leak, or abort, if an allocation fails inside them. So this
/// throws beforehand, unless there is room for `sizeBytes`.
static void requireMemory(size_t sizeBytes) {
  using llvm::sys::Memory;
  std::error_code error;
  llvm::sys::OwningMemoryBlock probe(
      Memory::allocateMappedMemory(sizeBytes, /*NearBlock=*/nullptr,
                                   Memory::MF_READ | Memory::MF_WRITE, error));
  if (error)
    throw std::bad_alloc();
}

Executable::Executable(StringRef module, StringRef object, StringRef entry,
                       llvm::MemoryBufferRef source) {
  // The ops of a kernel take many times the bytes of its machine code.
  constexpr size_t kContextBytes = 16 << 20, kBytesPerObjectByte = 64;
  std::unique_ptr<llvm::MemoryBuffer> bytecode =
      copySource(module, "<compiled>");
  requireMemory(kContextBytes + kBytesPerObjectByte * object.size());
  session = std::make_unique<SharedSession>(source.getBufferIdentifier());
  OwningOpRef<ModuleOp> parsed = (*session)->parse(std::move(bytecode));
  session->require(bool(parsed));
  if (!isBytecode(source))
    (*session)->addQuotedText(source);
  model = Model::restore(std::move(parsed), object, entry,
                         HostHeap::getFunctions());
  session->require(bool(model));

  FunctionType signature = model->getSignature();
  llvm::append_range(argumentTypes,
                     llvm::map_range(signature.getInputs(), getArrayType));
  llvm::append_range(resultTypes,
                     llvm::map_range(signature.getResults(), getArrayType));
}

Executable::~Executable() = default;

std::vector<Tensor> Executable::run(ArrayRef<ArrayRef<char>> arguments,
                                    const std::stop_token &stop) {
  std::unique_lock lock(session->mutex);
  Stopwatch running;
  session->require(succeeded(model->ensureTimed(stop)));
  if (!dependsOnData)
    dependsOnData = model->getTimeline().dependsOnData;
  FunctionType signature = model->getSignature();
  std::vector<Tensor> inputs(signature.getInputs().begin(),
                             signature.getInputs().end()),
      results(signature.getResults().begin(), signature.getResults().end());
  // A run uses the context only to check that it can be made.
  if (model->computesValues() && arguments.size() == inputs.size() &&
      llvm::none_of(signature.getInputs(), hasSpareBits))
    lock.unlock();

  SmallVector<const void *> sources;
  for (auto [bytes, input] : llvm::zip(arguments, inputs)) {
    if (bytes.size() != input.getBytes().size())
      throw std::invalid_argument("an argument has the wrong size");
    llvm::copy(bytes, input.getBytes().begin());
    sources.push_back(input.getBytes().data());
  }
  HostHeap heap;
  session->require(succeeded(
      model->run(sources,
                 llvm::map_to_vector(results,
                                     [](Tensor &result) -> void * {
                                       return result.getBytes().data();
                                     }),
                 stop)));

  if (!lock)
    lock.lock();
  for (Tensor &result : results)
    result = extendForNpy(std::move(result));
  // Other values may take a hundred times as long, if they are denormal.
  constexpr double kMaxQuickSeconds = 0.01;
  quick = running.getSeconds() < kMaxQuickSeconds && !*dependsOnData;
  return results;
}

std::string
Executable::print(double compileSeconds, const std::stop_token &stop,
                  function_ref<void(const Report &, raw_ostream &)> write) {
  std::lock_guard lock(session->mutex);
  session->require(succeeded(model->ensureTimed(stop)));
  std::string text;
  llvm::raw_string_ostream os(text);
  write(model->getReport(compileSeconds), os);
  return text;
}

std::string Executable::getReport(double compileSeconds,
                                  const std::stop_token &stop) {
  return print(compileSeconds, stop, [](const Report &report, raw_ostream &os) {
    report.writeJson(os);
  });
}

std::string Executable::getPage(double compileSeconds,
                                const std::stop_token &stop) {
  if (llvm::Error error = checkPageSupport())
    throw Error(llvm::toString(std::move(error)));
  return print(compileSeconds, stop,
               [&](const Report &report, raw_ostream &os) {
                 writePage(report, *report.timeline,
                           llvm::sys::path::filename(session->name), os);
               });
}

std::string Executable::getTrace(const std::stop_token &stop) {
  return print(/*compileSeconds=*/0, stop,
               [&](const Report &report, raw_ostream &os) {
                 writeTrace(report, *report.timeline, os);
               });
}

Program::Program(StringRef source, StringRef name)
    : session(std::make_unique<SharedSession>(name)),
      module((*session)->parse(copySource(source, name))) {
  session->require(bool(module));
}

Program::~Program() = default;

static Program::Argument describe(Type type, Location loc) {
  auto named = dyn_cast<NameLoc>(loc);
  std::string name = named ? llvm::json::fixUTF8(named.getName()) : "";
  auto shaped = dyn_cast<ShapedType>(type);
  if (shaped && !shaped.hasRank())
    return {name, std::nullopt};
  std::vector<std::optional<int64_t>> sizes;
  for (int64_t size : shaped ? shaped.getShape() : ArrayRef<int64_t>())
    sizes.push_back(ShapedType::isDynamic(size) ? std::nullopt
                                                : std::optional(size));
  return {name, sizes};
}

std::vector<Program::Argument> Program::getArguments(const std::string &entry) {
  std::lock_guard lock(session->mutex);
  NPUDialect::SignatureAttrHelper signature(module->getContext());
  SmallVector<FunctionOpInterface> functions;
  for (func::FuncOp function : getCandidates(*module))
    if (entry.empty() || function.getName() == entry)
      functions.push_back(function);
  for (LLVM::LLVMFuncOp function : getEntries(*module))
    if (entry.empty() || getProgramName(function) == entry)
      functions.push_back(function);
  if (functions.size() != 1)
    return {};

  // Once it is being lowered, a function's own arguments are not the model's.
  std::vector<Argument> arguments;
  if (TypeAttr declared = signature.getAttr(functions.front()))
    for (Type type : cast<FunctionType>(declared.getValue()).getInputs())
      arguments.push_back(describe(type, module->getLoc()));
  else
    for (BlockArgument argument : functions.front().getArguments())
      arguments.push_back(describe(argument.getType(), argument.getLoc()));
  return arguments;
}

void Program::takeResources(Program &donor) {
  std::scoped_lock lock(session->mutex, donor.session->mutex);
  DialectResourceBlobManager &own =
      DenseResourceElementsHandle::getManagerInterface(module->getContext())
          .getBlobManager();
  donor.module.get()->getAttrDictionary().walk(
      [&](DenseResourceElementsAttr resource) {
        DenseResourceElementsHandle handle = resource.getRawHandle();
        auto *entry = own.lookup(handle.getKey());
        if (entry && !entry->getBlob() && handle.getBlob())
          entry->setBlob(std::move(*handle.getBlob()));
      });
}

std::string Program::encode(ModuleOp source) {
  std::string bytecode;
  llvm::raw_string_ostream os(bytecode);
  session->require(succeeded(writeBytecodeToFile(source, os)));
  return bytecode;
}

std::string Program::getBytecode() {
  std::lock_guard lock(session->mutex);
  return encode(*module);
}

OwningOpRef<ModuleOp> Program::prepareCopy(const std::optional<Target> &target,
                                           const PipelineOptions &options,
                                           bool computesValues) {
  OwningOpRef<ModuleOp> copy = module->clone();
  session->require(!target || succeeded(setTarget(*copy, *target)));
  session->require(succeeded(npu::prepare(*copy, options, computesValues)));
  return copy;
}

std::pair<std::string, Target>
Program::prepare(const std::optional<Target> &target,
                 const PipelineOptions &options) {
  std::lock_guard lock(session->mutex);
  OwningOpRef<ModuleOp> copy =
      prepareCopy(target, options, /*computesValues=*/false);
  return {encode(*copy), getTarget(*copy)};
}

Compiled Program::compile(const std::optional<Target> &target,
                          const PipelineOptions &options, bool computesValues) {
  std::lock_guard lock(session->mutex);
  std::unique_ptr<Model> model = Model::compile(
      prepareCopy(target, options, computesValues), options, computesValues);
  session->require(bool(model));
  return {session->takeMessages(), encode(model->getModule()),
          model->getObject().str()};
}

std::string Program::time(const std::optional<Target> &target,
                          const PipelineOptions &options) {
  std::lock_guard lock(session->mutex);
  std::unique_ptr<Model> model =
      Model::compile(prepareCopy(target, options, /*computesValues=*/false),
                     options, /*computesValues=*/false);
  session->require(model && succeeded(model->ensureTimed()));
  std::string text;
  llvm::raw_string_ostream os(text);
  model->getReport(/*compileSeconds=*/0).writeJson(os);
  return text;
}

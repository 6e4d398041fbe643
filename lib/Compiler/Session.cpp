//===- Session.cpp - One source model, and the context for it -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Compiler/Session.h"

#include "ElidedWeights.h"

#include "npu/Dialect/NPU.h"
#include "npu/Transforms/TextFile.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace npu;

/// Upstream's handler shows a layer's name only if it has no line to show.
class Session::Printer : public SourceMgrDiagnosticHandler {
public:
  Printer(StringRef name, llvm::SourceMgr &sources, MLIRContext *context,
          raw_ostream &os)
      : SourceMgrDiagnosticHandler(sources, context, os), name(name) {
    setHandler([this](Diagnostic &diagnostic) {
      print(diagnostic, /*showsLine=*/true);
      for (Diagnostic &note : diagnostic.getNotes())
        print(note, note.getLocation() != diagnostic.getLocation());
    });
  }

private:
  static llvm::SourceMgr::DiagKind getKind(DiagnosticSeverity severity) {
    switch (severity) {
    case DiagnosticSeverity::Note:
      return llvm::SourceMgr::DK_Note;
    case DiagnosticSeverity::Warning:
      return llvm::SourceMgr::DK_Warning;
    case DiagnosticSeverity::Error:
      return llvm::SourceMgr::DK_Error;
    case DiagnosticSeverity::Remark:
      return llvm::SourceMgr::DK_Remark;
    }
    llvm_unreachable("unknown severity");
  }

  void print(const Diagnostic &diagnostic, bool showsLine) {
    Location loc = diagnostic.getLocation();
    std::string message;
    if (auto layer = loc->findInstanceOf<NameLoc>();
        layer && showsLine &&
        !StringRef(diagnostic.str())
             .contains(("layer '" + layer.getName().str() + "'"))) {
      llvm::raw_string_ostream prefix(message);
      prefix << "in layer '";
      prefix.write_escaped(layer.getName()) << "': ";
    }
    message += diagnostic.str();
    // A binary file has no lines.
    if (auto place = loc->findInstanceOf<FileLineColLoc>();
        place && place.getLine())
      return emitDiagnostic(place, message, diagnostic.getSeverity(),
                            showsLine);
    llvm::SMDiagnostic(name, getKind(diagnostic.getSeverity()), message)
        .print(/*ProgName=*/nullptr, os);
  }

  std::string name;
};

Session::Session(StringRef name, raw_ostream &os)
    : context(MLIRContext::Threading::DISABLED),
      sources(std::make_shared<llvm::SourceMgr>()),
      printer(std::make_unique<Printer>(name, *sources, &context, os)) {
  DialectRegistry registry;
  registerDialects(registry);
  context.appendDialectRegistry(registry);
  context.loadDialect<NPUDialect>();
  // `npu-prepare` has the better message for an unknown op.
  context.allowUnregisteredDialects();
  context.printOpOnDiagnostic(false);
}

Session::~Session() = default;

/// Bytecode uses its resources in place, and so must be as aligned as any of
/// them.
static constexpr llvm::Align kSourceAlignment = llvm::Align::Constant<4096>();

std::unique_ptr<llvm::MemoryBuffer> npu::copySource(StringRef contents,
                                                    StringRef name) {
  auto copy = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(
      contents.size(), name, kSourceAlignment);
  if (!copy)
    llvm::report_bad_alloc_error("cannot copy the model");
  llvm::copy(contents, copy->getBufferStart());
  return copy;
}

llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
npu::makeParsable(std::unique_ptr<llvm::MemoryBuffer> source) {
  StringRef contents;
  if (llvm::Error error =
          dropByteOrderMark(source->getBuffer()).moveInto(contents))
    return error;
  if (contents.size() == source->getBufferSize() &&
      llvm::isAddrAligned(kSourceAlignment, contents.data()))
    return source;
  return copySource(contents, source->getBufferIdentifier());
}

/// Verifies `module`, with a place and a way out for the errors in the bodies
/// that the parser makes up for linalg's named ops.
static LogicalResult verifySource(ModuleOp module) {
  module.walk([](linalg::LinalgOp op) {
    for (Region &region : op->getRegions())
      for (Operation &nested : region.getOps())
        if (isa<UnknownLoc>(nested.getLoc()))
          nested.setLoc(op.getLoc());
  });
  ScopedDiagnosticHandler addWayOut(module.getContext(), [](Diagnostic &error) {
    std::string message = error.str();
    if (StringRef(message).contains("must be signless") &&
        StringRef(message).contains("but got 'ui"))
      error << "; give linalg signless integers, such as 'i8', and make them "
               "unsigned with 'cast = #linalg.type_fn<cast_unsigned>' or "
               "'arith.extui'";
    return failure();
  });
  return verify(module);
}

OwningOpRef<ModuleOp>
Session::parse(std::unique_ptr<llvm::MemoryBuffer> source) {
  assert(!sources->getNumBuffers() && "a session has one source");
  auto parsable = makeParsable(std::move(source));
  if (!parsable) {
    emitError(UnknownLoc::get(&context), llvm::toString(parsable.takeError()));
    return nullptr;
  }
  sources->AddNewSourceBuffer(std::move(*parsable), SMLoc());
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(
      sources, ParserConfig(&context, /*verifyAfterParse=*/false));
  if (!module || failed(verifySource(*module)))
    return nullptr;
  // Converters name functions too, which are not layers.
  for (Operation &op : module->getOps())
    if (auto named = dyn_cast<NameLoc>(op.getLoc()))
      op.setLoc(named.getChildLoc());
  return module;
}

void Session::addQuotedText(llvm::MemoryBufferRef text) {
  sources->AddNewSourceBuffer(
      llvm::MemoryBuffer::getMemBuffer(text, /*RequiresNullTerminator=*/false),
      SMLoc());
}

LogicalResult npu::prepare(ModuleOp module, const PipelineOptions &options,
                           bool computesValues) {
  if (!computesValues)
    replaceElidedWeights(module);
  auto passes = PassManager::on<ModuleOp>(module.getContext());
  buildPreparation(passes, options);
  return passes.run(module);
}

std::string npu::formatShape(ArrayRef<int64_t> shape) {
  auto sizes =
      llvm::map_range(shape, [](int64_t size) { return std::to_string(size); });
  return shape.empty() ? "scalar" : llvm::join(sizes, "x");
}

//===- Session.h - One source model, and the context for it ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_COMPILER_SESSION_H
#define NPU_COMPILER_SESSION_H

#include "npu/Compiler/Pipeline.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/SourceMgr.h"

namespace npu {

/// What a program needs to compile a model if it has no MLIR context of its
/// own. A session must outlive what is made in it, and serves one thread at a
/// time. Sessions share nothing.
class Session {
public:
  /// Diagnostics go to `os`, with their place and their source layer. `name`
  /// is the place of those that have none.
  Session(llvm::StringRef name, llvm::raw_ostream &os);
  ~Session();

  mlir::MLIRContext *getContext() { return &context; }

  /// Parses text or bytecode. Returns null after emitting an error.
  mlir::OwningOpRef<mlir::ModuleOp>
  parse(std::unique_ptr<llvm::MemoryBuffer> source);

  /// After `parse`, lets diagnostics quote the lines of another file, from
  /// which the module was made. Its `text` must outlive the session.
  void addQuotedText(llvm::MemoryBufferRef text);

private:
  class Printer;

  mlir::MLIRContext context;
  std::shared_ptr<llvm::SourceMgr> sources;
  std::unique_ptr<Printer> printer;
};

/// Copies a model to a buffer that `Session::parse` need not copy again.
std::unique_ptr<llvm::MemoryBuffer> copySource(llvm::StringRef contents,
                                               llvm::StringRef name);

/// Returns `source` as MLIR's parser needs it: without a byte order mark, and
/// aligned for the resources of bytecode.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
makeParsable(std::unique_ptr<llvm::MemoryBuffer> source);

/// Runs `buildPreparation`'s passes. Without `computesValues`, weights that
/// were elided get stand-ins first.
mlir::LogicalResult prepare(mlir::ModuleOp module,
                            const PipelineOptions &options,
                            bool computesValues = true);

/// Writes a shape as `PipelineOptions::inputShapes` takes it.
std::string formatShape(llvm::ArrayRef<int64_t> shape);

} // namespace npu

#endif // NPU_COMPILER_SESSION_H

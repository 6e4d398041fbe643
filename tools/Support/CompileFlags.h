//===- CompileFlags.h - What the tools that compile share -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_TOOLS_SUPPORT_COMPILEFLAGS_H
#define NPU_TOOLS_SUPPORT_COMPILEFLAGS_H

#include "CommandLine.h"
#include "Process.h"
#include "Progress.h"

#include "npu/Compiler/Session.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Error.h"

namespace npu {

/// Returns a model file as MLIR, or null if it is MLIR already. `shapes` are
/// those that the user gave, if any, as in `PipelineOptions::inputShapes`. The
/// converter may fill them in.
using Converter =
    llvm::function_ref<llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>(
        llvm::StringRef path, std::vector<std::string> &shapes)>;

/// The converter of a tool that has none. It says where to find one.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
requireMlir(llvm::StringRef path, std::vector<std::string> &shapes);

/// The flags that name a model, a target and a schedule.
class CompileFlags {
public:
  /// Parses the command line, with these flags and those of `own`.
  mlir::LogicalResult parse(llvm::ArrayRef<const char *> arguments,
                            llvm::StringRef overview,
                            llvm::cl::OptionCategory &own);

  /// Reads and prepares the model, and sets `options` to compile it with.
  /// `defaultShapes` serve unless the flags have some. Returns null after an
  /// error. If `parsed` is given, it gets a copy of the model as it was read.
  mlir::OwningOpRef<mlir::ModuleOp>
  load(Session &session, Progress &progress, Converter convert,
       std::vector<std::string> defaultShapes, bool computesValues,
       PipelineOptions &options,
       mlir::OwningOpRef<mlir::ModuleOp> *parsed = nullptr) const;

  llvm::StringRef getModelPath() const { return model; }
  /// Returns the files that these flags, and the command line itself, are read
  /// from.
  std::vector<std::string> getSources() const;

private:
  template <typename T>
  using Flag = llvm::cl::opt<T>;

  CommandLine commandLine;
  llvm::cl::OptionCategory source{"Model options"};
  Flag<std::string> model{llvm::cl::Positional, llvm::cl::Required,
                          llvm::cl::desc("<model>"), llvm::cl::cat(source)};
  Flag<std::string> target{
      "target",
      llvm::cl::desc("edge (default), micro, strict, large, or a JSON file"),
      llvm::cl::value_desc("name|file"), llvm::cl::cat(source)};
  Flag<std::string> entry{"entry",
                          llvm::cl::desc("The function, if several are public"),
                          llvm::cl::value_desc("name"), llvm::cl::cat(source)};
  llvm::cl::list<std::string> shapes{
      "input-shape", llvm::cl::desc("The shape of an argument, in order"),
      llvm::cl::value_desc("1x224x224x3"), llvm::cl::cat(source)};

  llvm::cl::OptionCategory schedule{"Schedule options"};
  Flag<std::string> tile{
      "tile", llvm::cl::desc("Tile sizes for every convolution"),
      llvm::cl::value_desc("h=28,w=28,ci=16,co=32"), llvm::cl::cat(schedule)};
  Flag<std::string> layout{
      "layout",
      llvm::cl::desc("The layout that convolutions and pools compute in"),
      llvm::cl::value_desc("auto|nhwc|nchw"), llvm::cl::init("auto"),
      llvm::cl::cat(schedule)};
  Flag<bool> remarks{"remarks", llvm::cl::desc("Say why each layout won"),
                     llvm::cl::cat(schedule)};
  Flag<unsigned> buffers{
      "buffers",
      llvm::cl::desc(
          "The slots of every streamed buffer; with 1, nothing overlaps"),
      llvm::cl::cat(schedule)};
  Flag<unsigned> maxChain{"max-chain",
                          llvm::cl::desc("The longest descriptor chain"),
                          llvm::cl::cat(schedule)};
  Flag<bool> fuse{
      "fuse", llvm::cl::desc("If false, every activation goes through DRAM"),
      llvm::cl::init(true), llvm::cl::cat(schedule)};
  Flag<bool> hostFallback{
      "host-fallback",
      llvm::cl::desc("If false, an op that the NPU cannot run is an error"),
      llvm::cl::init(true), llvm::cl::cat(schedule)};
};

} // namespace npu

#endif // NPU_TOOLS_SUPPORT_COMPILEFLAGS_H

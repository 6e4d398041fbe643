//===- CompileFlags.cpp - What the tools that compile share ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CompileFlags.h"

#include "npu/Machine/Target.h"

#include "mlir/Support/FileUtilities.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace npu;

using Buffer = std::unique_ptr<llvm::MemoryBuffer>;

llvm::Expected<Buffer> npu::requireMlir(StringRef path,
                                        std::vector<std::string> &) {
  if (path.ends_with_insensitive(".tflite") ||
      path.ends_with_insensitive(".onnx"))
    return llvm::createStringError(
        "this tool reads only MLIR; for '" + path +
        "', use the Python package's `npu run`, which takes the flags of "
        "npu-run, or its `npu convert`");
  return nullptr;
}

LogicalResult CompileFlags::parse(ArrayRef<const char *> arguments,
                                  StringRef overview,
                                  llvm::cl::OptionCategory &own) {
  llvm::cl::HideUnrelatedOptions({&source, &own, &schedule});
  if (failed(commandLine.expand(arguments)) || failed(commandLine.getFlags()))
    return failure();
  arguments = commandLine.getArguments();
  if (!llvm::cl::ParseCommandLineOptions(arguments.size(), arguments.data(),
                                         overview, &llvm::errs()))
    return fail("the command line is not valid; see " +
                llvm::sys::path::filename(arguments.front()) + " --help");
  for (const Flag<unsigned> *count : {&buffers, &maxChain})
    if (count->getNumOccurrences() && !count->getValue())
      return fail("--" + count->ArgStr + " must be at least 1");
  return success();
}

std::vector<std::string> CompileFlags::getSources() const {
  std::vector<std::string> sources = commandLine.getResponseFiles();
  sources.push_back(model);
  if (!Target::getBuiltin(target.getValue()))
    sources.push_back(target);
  return sources;
}

static llvm::Expected<Buffer>
readModel(StringRef path, std::vector<std::string> &shapes, Converter convert) {
  llvm::Expected<Buffer> converted = convert(path, shapes);
  if (!converted || *converted)
    return converted;
  std::string message;
  if (Buffer file = openInputFile(path, &message))
    return file;
  return llvm::createStringError(message);
}

OwningOpRef<ModuleOp> CompileFlags::load(Session &session, Progress &progress,
                                         Converter convert,
                                         std::vector<std::string> defaultShapes,
                                         bool computesValues,
                                         PipelineOptions &options,
                                         OwningOpRef<ModuleOp> *parsed) const {
  if (!shapes.empty())
    defaultShapes.assign(shapes.begin(), shapes.end());
  llvm::Expected<Buffer> contents = readModel(model, defaultShapes, convert);
  if (!contents) {
    progress.makeRoom();
    return (void)fail(llvm::toString(contents.takeError())), nullptr;
  }

  progress.setActivity("compiling");
  options.target = target.getValue();
  options.entry = entry.getValue();
  options.inputShapes = defaultShapes;
  options.tile = tile.getValue();
  options.layout = layout.getValue();
  options.remarks = remarks.getValue();
  options.buffers = buffers.getValue();
  options.maxChain = maxChain.getValue();
  options.fuse = fuse.getValue();
  options.hostFallback = hostFallback.getValue();
  OwningOpRef<ModuleOp> module = session.parse(std::move(*contents));
  if (module && parsed)
    *parsed = module->clone();
  return module && succeeded(prepare(*module, options, computesValues))
             ? std::move(module)
             : nullptr;
}

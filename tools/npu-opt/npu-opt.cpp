//===- npu-opt.cpp - mlir-opt with the npu dialect and passes -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CommandLine.h"
#include "OutputFiles.h"
#include "Process.h"

#include "npu/Compiler/OptionText.h"
#include "npu/Compiler/Session.h"
#include "npu/Machine/Target.h"

#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Support/FileUtilities.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

using namespace mlir;
using namespace npu;

namespace {
/// The files that a command reads and writes, many of which are named in the
/// flags of upstream or in the options of a pass.
class Files {
public:
  /// Each also checks the options of this project's passes.
  LogicalResult addFlag(CommandLine::Flag flag);
  LogicalResult addPipeline(StringRef text);

  /// Fails if an output would replace a source or another output.
  llvm::Error check() const;

  std::vector<std::string> sources, outputs;

private:
  LogicalResult addPass(StringRef name, StringRef text, bool allowsEmpty);

  /// The folder of `--mlir-print-ir-tree-dir`.
  StringRef treeFolder;
};
} // namespace

LogicalResult Files::addPass(StringRef name, StringRef text, bool allowsEmpty) {
  SmallVector<TextOption> options = splitOptions(text);
  if (llvm::Error error = checkOptions(options, allowsEmpty))
    return fail("in " + name + ", " + llvm::toString(std::move(error)));
  for (auto [key, value] : options)
    if (key == "target" && value && !Target::getBuiltin(*value))
      sources.emplace_back(*value);
  return success();
}

LogicalResult Files::addPipeline(StringRef text) {
  llvm::Regex start("([-a-z]*npu[-a-z]*)[[:space:]]*[{]");
  for (SmallVector<StringRef> match; start.match(text, &match);) {
    text = text.drop_front(match[0].end() - text.begin());
    StringRef options = takeUntilUnnested(text, '}');
    // MLIR prints a pass with all of its options, and those not set are empty.
    if (failed(addPass(match[1], options, /*allowsEmpty=*/true)))
      return failure();
    text = text.drop_front(options.size());
  }
  return success();
}

LogicalResult Files::addFlag(CommandLine::Flag flag) {
  constexpr StringRef kSources[] = {"irdl-file", "load-dialect-plugin",
                                    "load-pass-plugin"};
  constexpr StringRef kOutputs[] = {
      "log-actions-to", "mlir-generate-reproducer",
      "mlir-pass-pipeline-crash-reproducer", "profile-actions-to",
      "remarks-output-file"};
  if (flag.name == "pass-pipeline" || flag.name == "p")
    return addPipeline(flag.value);
  if (flag.name.contains("npu"))
    return addPass(flag.name, flag.value, /*allowsEmpty=*/false);
  if (llvm::is_contained(kSources, flag.name))
    sources.emplace_back(flag.value);
  else if (llvm::is_contained(kOutputs, flag.name))
    outputs.emplace_back(flag.value);
  else if (flag.name == "mlir-print-ir-tree-dir")
    treeFolder = flag.value;
  return success();
}

/// Returns true if `path` is among the files that MLIR prints in `treeFolder`,
/// which are in a subfolder for each module.
static bool isInTree(StringRef path, StringRef treeFolder) {
  SmallString<0> real, root;
  if (treeFolder.empty() || llvm::sys::fs::real_path(path, real) ||
      llvm::sys::fs::real_path(treeFolder, root))
    return false;
  llvm::sys::path::append(root, "builtin_module_");
  return real.starts_with(root);
}

llvm::Error Files::check() const {
  for (StringRef source : sources)
    if (isInTree(source, treeFolder))
      return llvm::createStringError("printing the IR in '" + treeFolder +
                                     "' could replace the input '" + source +
                                     "'; name another folder");
  return OutputFiles::checkPaths(outputs, sources);
}

/// Reads and writes files as the other tools do. Upstream's `main` cannot load
/// all bytecode, and a failure there removes the file that it was to replace.
static LogicalResult run(const CommandLine &commandLine, StringRef inputPath,
                         StringRef outputPath, DialectRegistry &registry,
                         const MlirOptMainConfig &config) {
  FailureOr<SmallVector<CommandLine::Flag>> flags = commandLine.getFlags();
  if (failed(flags))
    return failure();
  Files named;
  named.sources = commandLine.getResponseFiles();
  named.sources.emplace_back(inputPath);
  named.outputs.emplace_back(outputPath);
  for (CommandLine::Flag flag : *flags)
    if (failed(named.addFlag(flag)))
      return failure();

  std::string message;
  std::unique_ptr<llvm::MemoryBuffer> file = openInputFile(inputPath, &message);
  if (!file)
    return fail(message);
  auto source = makeParsable(std::move(file));
  if (!source)
    return fail("'" + inputPath + "': " + llvm::toString(source.takeError()));
  if (config.shouldRunReproducer() &&
      failed(named.addPipeline((*source)->getBuffer())))
    return failure();
  if (llvm::Error error = named.check())
    return fail(llvm::toString(std::move(error)));

  if (outputPath == "-") {
    LogicalResult result =
        MlirOptMain(llvm::outs(), std::move(*source), registry, config);
    return failure(failed(flushStandardOutput()) || failed(result));
  }
  std::string output;
  llvm::raw_string_ostream buffer(output);
  if (failed(MlirOptMain(buffer, std::move(*source), registry, config)))
    return failure();
  OutputFiles files;
  files.add(outputPath, [&](raw_ostream &os) { os << output; });
  llvm::Error error = files.write();
  return error ? fail(llvm::toString(std::move(error))) : success();
}

int main(int argc, char **argv) {
  registerAllPasses();
  npu::registerPasses();
  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  npu::registerDialects(registry);
  CommandLine commandLine;
  if (failed(commandLine.expand({argv, argv + argc})))
    return EXIT_FAILURE;
  ArrayRef<const char *> arguments = commandLine.getArguments();
  auto [input, output] = registerAndParseCLIOptions(
      arguments.size(), const_cast<char **>(arguments.data()),
      "The npu optimiser\n", registry);
  auto config = MlirOptMainConfig::createFromCLOptions();
  if (config.shouldShowDialects() || config.shouldListPasses())
    return asMainReturnCode(MlirOptMain(argc, argv, input, output, registry));
  InitTool init(argc, argv);
  return asMainReturnCode(run(commandLine, input, output, registry, config));
}

//===- npu-opt.cpp - mlir-opt with the npu dialect and passes -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "OutputFiles.h"
#include "Process.h"

#include "npu/Compiler/Session.h"

#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Support/FileUtilities.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

using namespace mlir;
using namespace npu;

/// Reads and writes files as the other tools do. Upstream's `main` cannot load
/// all bytecode, and a failure there removes the file that it was to replace.
static LogicalResult run(StringRef inputPath, StringRef outputPath,
                         DialectRegistry &registry,
                         const MlirOptMainConfig &config) {
  std::string message;
  std::unique_ptr<llvm::MemoryBuffer> file = openInputFile(inputPath, &message);
  if (!file)
    return fail(message);
  auto source = makeParsable(std::move(file));
  if (!source)
    return fail("'" + inputPath + "': " + llvm::toString(source.takeError()));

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
  auto [input, output] =
      registerAndParseCLIOptions(argc, argv, "The npu optimiser\n", registry);
  auto config = MlirOptMainConfig::createFromCLOptions();
  if (config.shouldShowDialects() || config.shouldListPasses())
    return asMainReturnCode(MlirOptMain(argc, argv, input, output, registry));
  InitTool init(argc, argv);
  return asMainReturnCode(run(input, output, registry, config));
}

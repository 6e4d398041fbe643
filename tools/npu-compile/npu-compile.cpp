//===- npu-compile.cpp - Compiles a model ahead of time -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CompileFlags.h"
#include "OutputFiles.h"

#include "npu/Compiler/Deployment.h"

#include "llvm/Support/Path.h"

using namespace mlir;
using namespace npu;
namespace cl = llvm::cl;

namespace {
struct Flags : CompileFlags {
  cl::OptionCategory own{"Output options"};
  cl::opt<std::string> object{"o", cl::Required,
                              cl::desc("Where to save the object file"),
                              cl::value_desc("model.o"), cl::cat(own)};
  cl::opt<std::string> header{"header", cl::desc("Where to save the C header"),
                              cl::value_desc("model.h"), cl::cat(own)};
  cl::opt<std::string> weights{
      "weights", cl::desc("Save the weights here, and not in the object"),
      cl::value_desc("model.bin"), cl::cat(own)};
  cl::opt<std::string> report{
      "report", cl::desc("Where to save the report, as JSON or as a page"),
      cl::value_desc("file.json|file.html"), cl::cat(own)};
  cl::opt<std::string> name{
      "name",
      cl::desc("@main becomes npu_NAME_main; by default, the object's name"),
      cl::value_desc("name"), cl::cat(own)};
  cl::opt<std::string> triple{
      "triple", cl::desc("The control processor; by default, this host"),
      cl::value_desc("aarch64-linux-gnu"), cl::cat(own)};
  cl::opt<std::string> cpu{
      "cpu", cl::desc("Its model; by default, Clang's for the triple"),
      cl::value_desc("name|native"), cl::cat(own)};
  cl::opt<std::string> features{"features", cl::desc("Its optional features"),
                                cl::value_desc("+avx2,+fma"), cl::cat(own)};
};
} // namespace

static FailureOr<Deployment> compile(const Flags &flags, Session &session) {
  Progress progress("reading the model");
  ScopedDiagnosticHandler makeRoom(session.getContext(), [&](Diagnostic &) {
    return progress.makeRoom(), failure();
  });
  PipelineOptions options;
  OwningOpRef<ModuleOp> module = flags.load(session, progress, requireMlir, {},
                                            /*computesValues=*/true, options);
  if (!module)
    return failure();
  FailureOr<ScheduledProgram> program =
      ScheduledProgram::schedule(std::move(module), options);
  if (failed(program))
    return failure();
  std::string name = flags.name.empty()
                         ? llvm::sys::path::stem(flags.object).str()
                         : flags.name.getValue();
  return deploy(std::move(*program),
                {name, flags.triple, flags.cpu, flags.features,
                 /*embedsWeights=*/flags.weights.empty()});
}

static LogicalResult run(const Flags &flags) {
  if (llvm::Error error = OutputFiles::checkReport(flags.report))
    return fail(llvm::toString(std::move(error)));
  if (llvm::Error error = OutputFiles::checkPaths(
          {flags.object, flags.header, flags.weights, flags.report},
          flags.getSources()))
    return fail(llvm::toString(std::move(error)));
  Stopwatch compiling;
  Session session(flags.getModelPath(), llvm::errs());
  FailureOr<Deployment> deployment = compile(flags, session);
  if (failed(deployment))
    return failure();
  deployment->report.compileSeconds = compiling.getSeconds();

  OutputFiles files(flags.getSources());
  auto add = [&](StringRef path, StringRef contents) {
    if (!path.empty())
      files.add(path, [=](raw_ostream &os) { os << contents; });
  };
  add(flags.object, deployment->object);
  add(flags.header, deployment->header);
  add(flags.weights, {deployment->weights.data(), deployment->weights.size()});
  if (!flags.report.empty())
    files.addReport(flags.report, deployment->report, deployment->timeline,
                    flags.getModelPath());
  llvm::Error error = files.write();
  return error ? fail(llvm::toString(std::move(error))) : success();
}

int main(int argc, char **argv) {
  InitTool init(argc, argv);
  Flags flags;
  return failed(flags.parse({argv, argv + argc},
                            "Compiles a model to an object file and a header\n",
                            flags.own)) ||
         failed(run(flags));
}

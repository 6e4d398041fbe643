//===- NpuRunMain.cpp - The npu-run command, as a function ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "NpuRunMain.h"

#include "LayerFolder.h"
#include "OutputFiles.h"

#include "npu/Compiler/Inspector.h"
#include "npu/Compiler/Npy.h"
#include "npu/Compiler/Report.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace npu;
namespace cl = llvm::cl;

namespace {
struct Flags : CompileFlags {
  cl::OptionCategory run{"Run options"};
  cl::list<std::string> inputs{
      "input",
      cl::desc("An argument, in order; by default, seeded random data"),
      cl::value_desc("file.npy"), cl::cat(run)};
  cl::list<std::string> outputs{"output",
                                cl::desc("Where to save a result, in order"),
                                cl::value_desc("file.npy"), cl::cat(run)};
  cl::opt<bool> check{
      "check",
      cl::desc("Compare the results with those of a plain interpreter"),
      cl::cat(run)};
  cl::opt<std::string> dumpLayers{
      "dump-layers", cl::desc("Where to save the result of every layer"),
      cl::value_desc("folder"), cl::cat(run)};
  cl::list<std::string> reports{
      "report", cl::desc("Where to save the report, as JSON or as a page"),
      cl::value_desc("file.json|file.html"), cl::cat(run)};
  cl::opt<std::string> trace{"trace",
                             cl::desc("Where to save a trace for Perfetto"),
                             cl::value_desc("file.json"), cl::cat(run)};
  cl::opt<bool> timingOnly{
      "timing-only",
      cl::desc("Count cycles and bytes without computing values"),
      cl::cat(run)};
  cl::opt<unsigned> repeat{"repeat",
                           cl::desc("Compile once, and run this often"),
                           cl::init(1), cl::cat(run)};
  cl::opt<uint64_t> shuffle{
      "shuffle",
      cl::desc("After each run, execute the commands again in a random order "
               "that their dependencies allow, and compare the bits"),
      cl::value_desc("seed"), cl::cat(run)};

  /// Every file that the command reads.
  std::vector<std::string> sources;
};
} // namespace

static LogicalResult checkFlags(const Flags &flags) {
  if (!flags.repeat)
    return fail("--repeat must be at least 1");
  if (flags.timingOnly &&
      (flags.check || !flags.outputs.empty() || !flags.dumpLayers.empty()))
    return fail("--timing-only computes no values for --check, --output or "
                "--dump-layers; drop one of them");
  if (flags.timingOnly && flags.shuffle.getNumOccurrences())
    return fail("--timing-only executes no commands for --shuffle; drop one of "
                "them");
  for (StringRef path : flags.reports)
    if (llvm::Error error = OutputFiles::checkReport(path))
      return fail(llvm::toString(std::move(error)));
  SmallVector<std::string> paths = {flags.trace};
  llvm::append_range(paths, flags.outputs);
  llvm::append_range(paths, flags.reports);
  if (!flags.dumpLayers.empty()) {
    if (llvm::Error error = checkLayerFolder(flags.dumpLayers, flags.sources))
      return fail(llvm::toString(std::move(error)));
    // The folder is made at the end, and a path may lead through it.
    if (!llvm::sys::fs::exists(flags.dumpLayers))
      llvm::erase_if(
          paths, [](StringRef path) { return !llvm::sys::fs::exists(path); });
  }
  if (llvm::Error error = OutputFiles::checkPaths(paths, flags.sources))
    return fail(llvm::toString(std::move(error)));
  return success();
}

static FailureOr<std::vector<Tensor>> readInputs(const Flags &flags,
                                                 MLIRContext *context) {
  std::vector<Tensor> tensors;
  for (const std::string &path : flags.inputs) {
    llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> file =
        llvm::MemoryBuffer::getFile(path);
    if (!file)
      return fail("cannot read '" + path + "': " + file.getError().message());
    llvm::Expected<Tensor> tensor = parseNpy((*file)->getBuffer(), context);
    if (!tensor)
      return fail("'" + path + "': " + llvm::toString(tensor.takeError()));
    tensors.push_back(std::move(*tensor));
  }
  return tensors;
}

static void addResults(OutputFiles &files, const Flags &flags,
                       const Model &model, const Report &report,
                       ArrayRef<Tensor> results) {
  for (auto [path, result] : llvm::zip(flags.outputs, results))
    files.add(path,
              [&result = result](raw_ostream &os) { writeNpy(result, os); });
  for (const std::string &path : flags.reports)
    files.addReport(path, report, model.getTimeline(), flags.getModelPath());
  if (!flags.trace.empty())
    files.add(flags.trace, [&](raw_ostream &os) {
      writeTrace(report, model.getTimeline(), os);
    });
}

/// Fails unless a run that is shuffled by `seed` has the bits of `expected`.
static LogicalResult checkShuffled(Model &model, uint64_t seed,
                                   ArrayRef<Tensor> inputs,
                                   ArrayRef<Tensor> expected) {
  model.setShuffleSeed(seed);
  FailureOr<std::vector<Tensor>> results = model.run(inputs);
  model.setShuffleSeed(std::nullopt);
  if (failed(results))
    return failure();
  for (auto [index, result] : llvm::enumerate(*results))
    if (!llvm::equal(result.getBytes(), expected[index].getBytes()))
      return emitError(model.getLoc())
             << "result " << index << " has other bits with --shuffle=" << seed
             << " than in program order, though no race was found; this is a "
                "fault of the simulator";
  return success();
}

static LogicalResult run(const Flags &flags, Converter convert) {
  Stopwatch compiling;
  Session session(flags.getModelPath(), llvm::errs());
  FailureOr<std::vector<Tensor>> inputs =
      readInputs(flags, session.getContext());
  if (failed(inputs))
    return failure();

  std::optional<Progress> progress(std::in_place, "reading the model");
  ScopedDiagnosticHandler makeRoom(session.getContext(), [&](Diagnostic &) {
    if (progress)
      progress->makeRoom();
    return failure();
  });
  std::vector<std::string> shapes;
  for (const Tensor &input : *inputs)
    shapes.push_back(formatShape(input.getType().getShape()));
  PipelineOptions options;
  OwningOpRef<ModuleOp> parsed;
  OwningOpRef<ModuleOp> module =
      flags.load(session, *progress, convert, shapes, !flags.timingOnly,
                 options, flags.check ? &parsed : nullptr);
  if (!module)
    return failure();
  std::optional<Inspector> inspector;
  if (flags.check || !flags.dumpLayers.empty())
    inspector.emplace(std::move(parsed), *module, options);
  std::unique_ptr<Model> model =
      Model::compile(std::move(module), options, !flags.timingOnly);
  if (!model)
    return failure();
  double compileSeconds = compiling.getSeconds();

  FunctionType signature = model->getSignature();
  if (!flags.outputs.empty() &&
      flags.outputs.size() != signature.getNumResults())
    return emitError(model->getLoc())
           << "the model has " << signature.getNumResults() << " results, but "
           << flags.outputs.size()
           << " were named; give --output once for each";
  if (inputs->empty() && !flags.timingOnly)
    for (auto [seed, type] : llvm::enumerate(signature.getInputs()))
      inputs->push_back(Tensor::getRandom(type, seed));

  FailureOr<std::vector<Tensor>> results = std::vector<Tensor>();
  for (unsigned i = 0; i < flags.repeat; ++i) {
    progress->setActivity(
        flags.repeat == 1
            ? "running"
            : llvm::formatv("run {0} of {1}", i + 1, flags.repeat.getValue())
                  .str());
    if (!flags.timingOnly)
      results = model->run(*inputs);
    if (failed(results) && flags.inputs.empty() && !inputs->empty())
      llvm::errs() << "note: the inputs were random; give real ones with "
                      "--input, or use --timing-only\n";
    if (failed(results) || (flags.timingOnly && failed(model->runDry())))
      return failure();
    if (flags.shuffle.getNumOccurrences() &&
        failed(checkShuffled(*model, flags.shuffle + i, *inputs, *results)))
      return failure();
  }
  FailureOr<Agreement> agreement = Agreement::Direct;
  if (flags.check) {
    progress->setActivity("checking");
    agreement = inspector->check(*model, *inputs, *results);
  }
  // The layers are wanted most where the check fails.
  OutputFiles files(flags.sources);
  FailureOr<std::vector<LayerValue>> layers = std::vector<LayerValue>();
  if (!flags.dumpLayers.empty()) {
    progress->setActivity("dumping the layers");
    if (layers = inspector->getLayerValues(*model, *inputs); failed(layers))
      return failure();
    if (llvm::Error error = addLayerFolder(files, flags.dumpLayers, *layers))
      return progress->makeRoom(), fail(llvm::toString(std::move(error)));
  }
  progress.reset();

  Report report = model->getReport(compileSeconds);
  if (succeeded(agreement))
    addResults(files, flags, *model, report, *results);
  if (llvm::Error error = files.write())
    return fail(llvm::toString(std::move(error)));
  if (failed(agreement) || files.usesStandardOutput())
    return agreement;
  report.writeTable(llvm::outs());
  if (flags.check)
    llvm::outs() << "check        " << describe(*agreement) << "\n";
  return success();
}

int npu::npuRunMain(ArrayRef<const char *> arguments, Converter convert,
                    PartLister listParts) {
  Flags flags;
  if (failed(flags.parse(arguments,
                         "Compiles a model and runs it on the software NPU\n",
                         flags.run)))
    return EXIT_FAILURE;
  flags.sources = flags.getSources();
  llvm::append_range(flags.sources, flags.inputs);
  if (listParts)
    llvm::append_range(flags.sources, listParts(flags.getModelPath()));
  bool isOk = succeeded(checkFlags(flags)) && succeeded(run(flags, convert));
  return succeeded(flushStandardOutput()) && isOk ? EXIT_SUCCESS : EXIT_FAILURE;
}

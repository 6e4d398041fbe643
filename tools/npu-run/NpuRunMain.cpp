//===- NpuRunMain.cpp - The npu-run command, as a function ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "NpuRunMain.h"

#include "OutputFiles.h"
#include "Progress.h"

#include "npu/Compiler/Inspector.h"
#include "npu/Compiler/Npy.h"
#include "npu/Compiler/Report.h"
#include "npu/Compiler/Session.h"

#include "mlir/Support/FileUtilities.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/WithColor.h"

using namespace mlir;
using namespace npu;
namespace cl = llvm::cl;

namespace {
struct Flags {
  cl::OptionCategory run{"Run options"};
  cl::opt<std::string> model{cl::Positional, cl::Required, cl::desc("<model>"),
                             cl::cat(run)};
  cl::opt<std::string> target{
      "target",
      cl::desc("edge (default), micro, strict, large, or a JSON file"),
      cl::value_desc("name|file"), cl::cat(run)};
  cl::opt<std::string> entry{
      "entry", cl::desc("The function to run, if several are public"),
      cl::value_desc("name"), cl::cat(run)};
  cl::list<std::string> inputs{
      "input",
      cl::desc("An argument, in order; by default, seeded random data"),
      cl::value_desc("file.npy"), cl::cat(run)};
  cl::list<std::string> shapes{"input-shape",
                               cl::desc("The shape of an argument, in order"),
                               cl::value_desc("1x224x224x3"), cl::cat(run)};
  cl::list<std::string> outputs{"output",
                                cl::desc("Where to save a result, in order"),
                                cl::value_desc("file.npy"), cl::cat(run)};
  cl::opt<bool> check{
      "check",
      cl::desc(
          "Compare the results with those of upstream MLIR's plain lowering"),
      cl::cat(run)};
  cl::opt<std::string> dumpLayers{
      "dump-layers", cl::desc("Where to save the result of every layer"),
      cl::value_desc("folder"), cl::cat(run)};
  cl::list<std::string> reports{"report", cl::desc("Where to save the report"),
                                cl::value_desc("file.json"), cl::cat(run)};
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

  cl::OptionCategory schedule{"Schedule options"};
  cl::opt<std::string> tile{
      "tile", cl::desc("Tile sizes for every convolution"),
      cl::value_desc("h=28,w=28,ci=16,co=32"), cl::cat(schedule)};
  cl::opt<std::string> layout{
      "layout", cl::desc("The layout that convolutions and pools compute in"),
      cl::value_desc("auto|nhwc|nchw"), cl::init("auto"), cl::cat(schedule)};
  cl::opt<bool> remarks{"remarks", cl::desc("Say why each layout won"),
                        cl::cat(schedule)};
  cl::opt<unsigned> buffers{
      "buffers",
      cl::desc("The slots of every streamed buffer; with 1, nothing overlaps"),
      cl::cat(schedule)};
  cl::opt<unsigned> maxChain{
      "max-chain", cl::desc("The longest descriptor chain"), cl::cat(schedule)};
  cl::opt<bool> fuse{"fuse",
                     cl::desc("If false, every activation goes through DRAM"),
                     cl::init(true), cl::cat(schedule)};
  cl::opt<bool> hostFallback{
      "host-fallback",
      cl::desc("If false, an op that the NPU cannot run is an error"),
      cl::init(true), cl::cat(schedule)};
};
} // namespace

static LogicalResult fail(const Twine &message) {
  llvm::WithColor::error() << message << '\n';
  return failure();
}

static LogicalResult checkFlags(const Flags &flags) {
  for (const cl::opt<unsigned> *count :
       {&flags.repeat, &flags.buffers, &flags.maxChain})
    if (count->getNumOccurrences() && !count->getValue())
      return fail("--" + count->ArgStr + " must be at least 1");
  if (flags.timingOnly &&
      (flags.check || !flags.outputs.empty() || !flags.dumpLayers.empty()))
    return fail("--timing-only computes no values for --check, --output or "
                "--dump-layers; drop one of them");
  for (StringRef path : flags.reports)
    if (path.ends_with_insensitive(".html"))
      return fail("cannot write '" + path +
                  "': reports are JSON; name a .json file");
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

static std::vector<std::string> getShapes(const Flags &flags,
                                          ArrayRef<Tensor> inputs) {
  std::vector<std::string> shapes(flags.shapes.begin(), flags.shapes.end());
  if (shapes.empty())
    for (const Tensor &input : inputs)
      shapes.push_back(formatShape(input.getType().getShape()));
  return shapes;
}

static void setOptions(PipelineOptions &options, const Flags &flags,
                       ArrayRef<std::string> shapes) {
  options.target = flags.target.getValue();
  options.entry = flags.entry.getValue();
  options.tile = flags.tile.getValue();
  options.layout = flags.layout.getValue();
  options.remarks = flags.remarks.getValue();
  options.buffers = flags.buffers.getValue();
  options.maxChain = flags.maxChain.getValue();
  options.fuse = flags.fuse.getValue();
  options.hostFallback = flags.hostFallback.getValue();
  options.inputShapes = shapes;
}

static llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
readModel(StringRef path, std::vector<std::string> &shapes, Converter convert) {
  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> converted =
      convert(path, shapes);
  if (!converted || *converted)
    return converted;
  std::string message;
  if (std::unique_ptr<llvm::MemoryBuffer> file = openInputFile(path, &message))
    return file;
  return llvm::createStringError(message);
}

static void addResults(OutputFiles &files, const Flags &flags,
                       const Model &model, const Report &report,
                       ArrayRef<Tensor> results) {
  for (auto [path, result] : llvm::zip(flags.outputs, results))
    files.add(path,
              [&result = result](raw_ostream &os) { writeNpy(result, os); });
  for (const std::string &path : flags.reports)
    files.add(path, [&](raw_ostream &os) { report.writeJson(os); });
  if (!flags.trace.empty())
    files.add(flags.trace, [&](raw_ostream &os) {
      writeTrace(model.getTimeline(), model.getLayers(), os);
    });
}

static LogicalResult run(const Flags &flags, Converter convert) {
  Stopwatch compiling;
  Session session(flags.model, llvm::errs());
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
  std::vector<std::string> shapes = getShapes(flags, *inputs);
  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> source =
      readModel(flags.model, shapes, convert);
  if (!source) {
    progress.reset();
    return fail(llvm::toString(source.takeError()));
  }

  progress->setActivity("compiling");
  PipelineOptions options;
  setOptions(options, flags, shapes);
  OwningOpRef<ModuleOp> module = session.parse(std::move(*source));
  if (!module || failed(prepare(*module, options, !flags.timingOnly)))
    return failure();
  std::optional<Inspector> inspector;
  if (flags.check || !flags.dumpLayers.empty())
    inspector.emplace(*module, options);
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
    if (failed(results) || (flags.timingOnly && failed(model->runDry())))
      return failure();
  }
  FailureOr<Agreement> agreement = Agreement::Direct;
  if (flags.check) {
    progress->setActivity("checking");
    agreement = inspector->check(*model, *inputs, *results);
  }
  // The layers are wanted most where the check fails.
  OutputFiles files;
  FailureOr<std::vector<LayerValue>> layers = std::vector<LayerValue>();
  if (!flags.dumpLayers.empty()) {
    progress->setActivity("dumping the layers");
    if (layers = inspector->getLayerValues(*model, *inputs); failed(layers))
      return failure();
    files.addLayers(flags.dumpLayers, *layers);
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
    llvm::outs() << "check        the results match the reference"
                 << (*agreement == Agreement::AfterRounding
                         ? ", but for floats at the boundary of two integers\n"
                         : "\n");
  return success();
}

int npu::npuRunMain(ArrayRef<const char *> arguments, Converter convert) {
  Flags flags;
  cl::HideUnrelatedOptions({&flags.run, &flags.schedule});
  cl::ParseCommandLineOptions(
      arguments.size(), arguments.data(),
      "Compiles a model and runs it on the software NPU\n");
  bool isOk = succeeded(checkFlags(flags)) && succeeded(run(flags, convert));
  llvm::outs().flush();
  return isOk ? EXIT_SUCCESS : EXIT_FAILURE;
}

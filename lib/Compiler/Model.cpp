//===- Model.cpp - A program, compiled and ready to run -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Compiler/Model.h"

#include "Jit.h"

#include "npu/Compiler/Npy.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace npu;

Model::Model(ScheduledProgram source)
    : program(std::move(source)), target(getTarget(*program.module)) {}

Model::~Model() = default;

std::unique_ptr<Model> Model::compile(OwningOpRef<ModuleOp> prepared,
                                      const PipelineOptions &options,
                                      bool computesValues) {
  FailureOr<ScheduledProgram> program =
      ScheduledProgram::schedule(std::move(prepared), options, computesValues);
  if (failed(program))
    return nullptr;
  std::unique_ptr<Model> model(new Model(std::move(*program)));
  return !computesValues || succeeded(model->load()) ? std::move(model)
                                                     : nullptr;
}

StringRef Model::getObject() const {
  return engine ? engine->getObject() : StringRef();
}

std::unique_ptr<Model> Model::restore(OwningOpRef<ModuleOp> module,
                                      StringRef object, StringRef entry,
                                      llvm::StringMap<const void *> functions) {
  // No pass has anything left to do.
  PipelineOptions options;
  options.entry = entry.str();
  std::unique_ptr<Model> model =
      compile(std::move(module), options, /*computesValues=*/false);
  if (!model || object.empty())
    return model;
  model->engine =
      JitEngine::link(model->getModule(), object, std::move(functions));
  return succeeded(model->bind()) ? std::move(model) : nullptr;
}

LogicalResult Model::load() {
  if (failed(program.lowerToLLVM()))
    return failure();
  engine = compileForHost(*program.module, program.hasHostOps()
                                               ? Optimization::Full
                                               : Optimization::None);
  return bind();
}

LogicalResult Model::bind() {
  if (!engine)
    return failure();
  if (llvm::Error error =
          engine->lookupPacked((program.name + kEntrySuffix).str())
              .moveInto(entry))
    return emitError(getLoc())
           << "cannot link the program: " << llvm::toString(std::move(error));
  return success();
}

FailureOr<double> Model::runOnDevice(const std::stop_token &stop,
                                     function_ref<npu_status(Device &)> start) {
  std::unique_lock lock(mutex);
  if (idleDevices.empty())
    idleDevices.push_back(std::make_unique<Device>(target));
  std::unique_ptr<Device> device = std::move(idleDevices.back());
  idleDevices.pop_back();
  device->simulator.setShuffleSeed(shuffleSeed);
  lock.unlock();

  device->simulator.setStopToken(stop);
  Stopwatch running;
  npu_status status = start(*device);
  double seconds = running.getSeconds();

  lock.lock();
  Simulator &simulator = idleDevices.emplace_back(std::move(device))->simulator;
  if (failed(program.check(status, simulator)))
    return failure();
  if (!timeline || timeline->dependsOnData)
    timeline = simulator.shareTimeline();
  return seconds;
}

void Model::setShuffleSeed(std::optional<uint64_t> seed) {
  std::lock_guard lock(mutex);
  shuffleSeed = seed;
}

LogicalResult Model::countRun(FailureOr<double> seconds) {
  std::lock_guard lock(mutex);
  if (succeeded(seconds))
    runSeconds += (*seconds - runSeconds) / ++numRuns;
  return seconds;
}

bool Model::dependsOnData() const {
  std::lock_guard lock(mutex);
  return timeline->dependsOnData;
}

Report Model::getReport(double compileSeconds) const {
  std::lock_guard lock(mutex);
  Report report(*timeline, getLayers(), getLoc());
  report.timeline = timeline;
  report.compileSeconds = compileSeconds;
  report.runSeconds = runSeconds;
  return report;
}

FailureOr<double> Model::timeCommands(const std::stop_token &stop) {
  return runOnDevice(stop, [&](Device &device) {
    return npu_run(device.simulator.getDriver(), program.table, nullptr,
                   nullptr, nullptr);
  });
}

LogicalResult Model::runDry() { return countRun(timeCommands({})); }

LogicalResult Model::ensureTimed(const std::stop_token &stop) {
  if (std::lock_guard lock(mutex); timeline)
    return success();
  FailureOr<double> seconds = timeCommands(stop);
  runSeconds = seconds.value_or(0);
  return seconds;
}

/// An integer such as an i4 comes in wider storage, which could hold more.
/// Returns the index and the value of the first that does.
static std::optional<std::pair<int64_t, int64_t>>
findOutOfRange(Type type, const void *data) {
  if (!hasSpareBits(type))
    return std::nullopt;
  auto element = cast<IntegerType>(getElementTypeOrSelf(type));
  auto shaped = dyn_cast<ShapedType>(type);
  int64_t elementBytes = getElementBytes(element);
  for (int64_t index : llvm::seq(shaped ? shaped.getNumElements() : 1)) {
    uint64_t stored = 0;
    std::memcpy(&stored, static_cast<const char *>(data) + index * elementBytes,
                elementBytes);
    int64_t value = element.isUnsigned()
                        ? stored
                        : llvm::SignExtend64(stored, 8 * elementBytes);
    if (!llvm::isUIntN(element.getWidth(), stored) &&
        (element.isUnsigned() || !llvm::isIntN(element.getWidth(), value)))
      return std::pair(index, value);
  }
  return std::nullopt;
}

LogicalResult Model::run(ArrayRef<const void *> arguments,
                         ArrayRef<void *> results,
                         const std::stop_token &stop) {
  FunctionType signature = getSignature();
  if (!entry)
    return emitError(getLoc(), "the model was compiled for timing only");
  if (arguments.size() != signature.getNumInputs())
    return emitError(getLoc()) << "the model takes " << signature.getNumInputs()
                               << " arguments, but got " << arguments.size();
  if (results.size() != signature.getNumResults())
    return emitError(getLoc())
           << "the model has " << signature.getNumResults()
           << " results, but got room for " << results.size();

  for (const auto &[index, type, data] :
       llvm::enumerate(signature.getInputs(), arguments)) {
    if (auto found = findOutOfRange(type, data)) {
      std::lock_guard lock(mutex);
      return emitError(getLoc())
             << "element " << found->first << " of argument " << index << " is "
             << found->second << ", which does not fit in "
             << getElementTypeOrSelf(type);
    }
  }
  return countRun(runOnDevice(stop, [&](Device &device) {
    device.scratch.resize(
        npu_get_buffer_bytes(program.table, NPU_BUFFER_SCRATCH));
    SmallVector<const void *> values = {device.simulator.getDriver(),
                                        device.scratch.data()};
    llvm::append_range(values, arguments);
    llvm::append_range(values, results);
    int32_t status;
    SmallVector<void *> pointers =
        llvm::map_to_vector(values, [](const void *&value) -> void * {
          return static_cast<void *>(&value);
        });
    pointers.push_back(&status);
    entry(pointers.data());
    return npu_status(status);
  }));
}

FailureOr<std::vector<Tensor>> Model::run(ArrayRef<Tensor> arguments) {
  FunctionType signature = getSignature();
  for (auto [index, pair] :
       llvm::enumerate(llvm::zip(arguments, signature.getInputs()))) {
    auto [argument, type] = pair;
    auto shaped = dyn_cast<ShapedType>(type);
    RankedTensorType given = argument.getType();
    if (given.getShape() !=
            (shaped ? shaped.getShape() : ArrayRef<int64_t>()) ||
        getNpyElementType(given.getElementType()) !=
            getNpyElementType(getElementTypeOrSelf(type)))
      return emitError(getLoc()) << "argument " << index << " is " << type
                                 << ", but the input given for it is " << given;
  }
  std::vector<Tensor> results(signature.getResults().begin(),
                              signature.getResults().end());
  auto getData = [](auto &tensor) { return tensor.getBytes().data(); };
  if (failed(run(
          llvm::to_vector_of<const void *>(llvm::map_range(arguments, getData)),
          llvm::to_vector_of<void *>(llvm::map_range(results, getData)))))
    return failure();
  return results;
}

//===- Model.h - A program, compiled and ready to run ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_COMPILER_MODEL_H
#define NPU_COMPILER_MODEL_H

#include "npu/Compiler/ScheduledProgram.h"
#include "npu/Compiler/Tensor.h"

#include <mutex>
#include <stop_token>

namespace npu {

class JitEngine;

/// A compiled program on a software NPU of its own. Whatever fails has emitted
/// an error through the context, which must outlive the model.
class Model {
public:
  /// Compiles a module that `buildPreparation`'s passes have left. Without
  /// `computesValues` no code is generated, and it can only be timed.
  static std::unique_ptr<Model>
  compile(mlir::OwningOpRef<mlir::ModuleOp> prepared,
          const PipelineOptions &options, bool computesValues = true);
  ~Model();

  /// What `restore` takes to make the same model in another process on this
  /// machine. There is no object if the model can only be timed.
  mlir::ModuleOp getModule() const { return *program.module; }
  llvm::StringRef getObject() const;
  /// The model's code finds `functions` before any others of their names.
  static std::unique_ptr<Model>
  restore(mlir::OwningOpRef<mlir::ModuleOp> module, llvm::StringRef object,
          llvm::StringRef entry, llvm::StringMap<const void *> functions = {});

  /// The types of the arguments and results, as the source declared them.
  mlir::FunctionType getSignature() const { return program.signature; }
  mlir::Location getLoc() const { return program.loc; }
  llvm::ArrayRef<LayerInfoAttr> getLayers() const { return program.layers; }

  mlir::FailureOr<std::vector<Tensor>> run(llvm::ArrayRef<Tensor> arguments);
  /// Runs on dense buffers that have the sizes of the signature's types. Once
  /// the model is timed, threads may do so at once, each on an NPU of its own.
  /// Once `stop` is requested, the run soon fails with the error "interrupted".
  /// After any failure the results are undefined, and the model can run again.
  mlir::LogicalResult run(llvm::ArrayRef<const void *> arguments,
                          llvm::ArrayRef<void *> results,
                          const std::stop_token &stop = {});
  /// Shuffles later runs, as `Simulator::setShuffleSeed` does.
  void setShuffleSeed(std::optional<uint64_t> seed);
  /// Checks and times the commands without executing them.
  mlir::LogicalResult runDry();

  /// Does so unless it has run.
  mlir::LogicalResult ensureTimed(const std::stop_token &stop = {});
  bool computesValues() const { return entry; }
  /// Returns true if data decides the trips of a host op's loop, and so the
  /// time of a run. The model must have been timed.
  bool dependsOnData() const;
  /// The record of the last run that succeeded, valid until the next one ends.
  /// It is the same for all runs, unless data decides the trips of a host op.
  const Timeline &getTimeline() const { return *timeline; }
  /// Its report, with the mean time of the runs. Only the caller knows when it
  /// began to compile. Other threads may be running the model.
  Report getReport(double compileSeconds) const;

private:
  explicit Model(ScheduledProgram program);

  /// What a run has to itself.
  struct Device {
    explicit Device(const Target &target) : simulator(target) {}

    Simulator simulator;
    std::vector<char> scratch;
  };

  mlir::LogicalResult load();
  /// Finds what a run calls in `engine`, which is null if it could not be made.
  mlir::LogicalResult bind();
  /// Calls `start` with a device that is idle, and returns how long it took.
  mlir::FailureOr<double>
  runOnDevice(const std::stop_token &stop,
              llvm::function_ref<npu_status(Device &)> start);
  mlir::LogicalResult countRun(mlir::FailureOr<double> seconds);
  mlir::FailureOr<double> timeCommands(const std::stop_token &stop);

  ScheduledProgram program;
  Target target;
  std::unique_ptr<JitEngine> engine;
  /// Takes a pointer to each argument of the program, and one to its status.
  void (*entry)(void **) = nullptr;

  /// Guards what follows.
  mutable std::mutex mutex;
  std::vector<std::unique_ptr<Device>> idleDevices;
  std::shared_ptr<const Timeline> timeline;
  std::optional<uint64_t> shuffleSeed;
  int64_t numRuns = 0;
  /// The mean of the runs, or before any, the time that `ensureTimed` took.
  double runSeconds = 0;
};

} // namespace npu

#endif // NPU_COMPILER_MODEL_H

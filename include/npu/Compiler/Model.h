//===- Model.h - A program, compiled and ready to run ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_COMPILER_MODEL_H
#define NPU_COMPILER_MODEL_H

#include "npu/Compiler/ScheduledProgram.h"
#include "npu/Compiler/Tensor.h"

namespace mlir {
class ExecutionEngine;
} // namespace mlir

namespace npu {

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

  /// The types of the arguments and results, as the source declared them.
  mlir::FunctionType getSignature() const { return program.signature; }
  mlir::Location getLoc() const { return program.loc; }
  llvm::ArrayRef<LayerInfoAttr> getLayers() const { return program.layers; }

  mlir::FailureOr<std::vector<Tensor>> run(llvm::ArrayRef<Tensor> arguments);
  /// Runs on dense buffers that have the sizes of the signature's types.
  mlir::LogicalResult run(llvm::ArrayRef<const void *> arguments,
                          llvm::ArrayRef<void *> results);
  /// Checks and times the commands without executing them.
  mlir::LogicalResult runDry();

  /// Does so unless it has run.
  mlir::LogicalResult ensureTimed() {
    return numRuns ? mlir::success() : runDry();
  }
  /// The record of the last run.
  const Timeline &getTimeline() const { return simulator.getTimeline(); }
  /// Its report, with the mean time of the runs. Only the caller knows when it
  /// began to compile.
  Report getReport(double compileSeconds) const;

private:
  explicit Model(ScheduledProgram program);

  mlir::LogicalResult load();
  mlir::LogicalResult finishRun(npu_status status, const Stopwatch &running);

  ScheduledProgram program;
  std::unique_ptr<mlir::ExecutionEngine> engine;
  /// Takes a pointer to each argument of the program, and one to its status.
  void (*entry)(void **) = nullptr;
  std::vector<char> scratch;
  Simulator simulator;
  int64_t numRuns = 0;
  double totalRunSeconds = 0;
};

} // namespace npu

#endif // NPU_COMPILER_MODEL_H

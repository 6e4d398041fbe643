//===- ScheduledProgram.h - A function, as a command table ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_COMPILER_SCHEDULEDPROGRAM_H
#define NPU_COMPILER_SCHEDULEDPROGRAM_H

#include "npu/Compiler/Pipeline.h"
#include "npu/Compiler/Report.h"
#include "npu/Conversion/Entry.h"
#include "npu/Runtime/Runtime.h"
#include "npu/Simulator/Simulator.h"

namespace npu {

/// One scheduled program, before any code is generated for it. Whatever fails
/// has emitted an error through the context, which must outlive it.
class ScheduledProgram {
public:
  /// Takes a module that `buildPreparation`'s passes have left.
  static mlir::FailureOr<ScheduledProgram>
  schedule(mlir::OwningOpRef<mlir::ModuleOp> prepared,
           const PipelineOptions &options, bool computesValues = true);

  /// Brings the kernels and the host ops to the LLVM dialect.
  mlir::LogicalResult lowerToLLVM();

  /// Explains the `status` of a run on `simulator`, unless that succeeded.
  mlir::LogicalResult check(npu_status status,
                            const Simulator &simulator) const;

  bool hasHostOps() const;

  /// Holds the entry and what it needs, and nothing else.
  mlir::OwningOpRef<mlir::ModuleOp> module;
  std::string name;
  mlir::Location loc;
  /// The types of the arguments and results, as the source declared them.
  mlir::FunctionType signature;
  llvm::SmallVector<LayerInfoAttr> layers;
  const npu_table *table = nullptr;

private:
  ScheduledProgram(mlir::OwningOpRef<mlir::ModuleOp> module,
                   mlir::LLVM::LLVMFuncOp entry);

  llvm::SmallVector<mlir::Location> sources;
};

} // namespace npu

#endif // NPU_COMPILER_SCHEDULEDPROGRAM_H

//===- CommandTable.h - A flat program as the runtime's table -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_TRANSFORMS_COMMANDTABLE_H
#define NPU_TRANSFORMS_COMMANDTABLE_H

#include "npu/Dialect/MemoryMap.h"
#include "npu/Simulator/Checker.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace npu {

struct CommandTable {
  /// Returns the index of the kernel that runs `command`, the encoding of `op`.
  using KernelFinder = llvm::function_ref<uint32_t(
      VectorOpInterface op, const npu_vector_command &command)>;

  /// Fails with an error unless `function` is flat and allocated.
  static mlir::FailureOr<CommandTable> build(mlir::func::FuncOp function,
                                             KernelFinder findKernel);

  /// Runs the table of `function` on the simulator, without values. Fails with
  /// the error that a real run would stop at.
  mlir::LogicalResult dryRun(mlir::func::FuncOp function) const;

  /// Starts with an `npu_table`.
  std::vector<uint64_t> words;
  /// Indexed by the `source` of a header.
  llvm::SmallVector<mlir::Location> sources;
  /// Indexed by the `function` of a host command.
  llvm::SmallVector<HostOp> hostOps;
  MemoryMap memory;
};

/// Emits `fault` as an error at its source, with a note at the other, if any.
mlir::LogicalResult emitFault(const Fault &fault,
                              llvm::ArrayRef<mlir::Location> sources,
                              mlir::Location fallback);

} // namespace npu

#endif // NPU_TRANSFORMS_COMMANDTABLE_H

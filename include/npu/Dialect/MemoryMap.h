//===- MemoryMap.h - Where the buffers of a function are ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_DIALECT_MEMORYMAP_H
#define NPU_DIALECT_MEMORYMAP_H

#include "npu/Dialect/NPU.h"

#include "mlir/Interfaces/FunctionInterfaces.h"

namespace npu {

/// A position in SRAM, or in one of the DRAM buffers of a run.
struct Address {
  /// As `Access::memory`.
  int64_t memory;
  int64_t offsetBytes;
};

/// Returns the number of the result that each returned allocation is, or an
/// error unless each result is the whole of a distinct allocation in DRAM.
mlir::FailureOr<llvm::DenseMap<mlir::Value, unsigned>>
findResultBuffers(mlir::FunctionOpInterface function);

/// Maps the buffers of a flat function, once allocated, to those of a run.
class MemoryMap {
public:
  static mlir::FailureOr<MemoryMap> build(mlir::FunctionOpInterface function);

  Address lookup(mlir::Value buffer) const;

  /// Indexed as the buffers of an `npu_job`.
  std::vector<int64_t> bufferBytes;
  /// Each with its offset in the buffer of constants.
  llvm::SmallVector<std::pair<ConstantOp, int64_t>> constants;

private:
  llvm::DenseMap<mlir::Value, Address> roots;
};

/// Fails with an error at `loc` if no program may take so much DRAM.
mlir::LogicalResult checkDramBytes(mlir::Location loc, uint64_t bytes);

} // namespace npu

#endif // NPU_DIALECT_MEMORYMAP_H

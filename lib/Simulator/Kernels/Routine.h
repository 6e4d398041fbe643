//===- Routine.h - The work of a matrix command ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_SIMULATOR_KERNELS_ROUTINE_H
#define NPU_LIB_SIMULATOR_KERNELS_ROUTINE_H

#include "Reduction.h"
#include "Staging.h"

namespace npu::kernels {

/// All that it takes to compute a matrix command, wherever its operands are.
struct Routine {
  explicit Routine(const npu_matrix_command &command);

  /// Computes a box of the outputs.
  struct Part {
    Part(const Problem &problem, const Plan &plan);

    /// Takes the addresses to which the views below are relative.
    void reduce(const std::byte *inputBase, const std::byte *filterBase,
                const std::byte *initBase, std::byte *outputBase) const;

    Staged input, filter, init, output;
    ReductionKernel kernel;
    std::vector<Reduction::Row> rows;
    std::vector<Reduction::Tap> taps;
    int64_t numLanes, numGroups, numFilters;
    int32_t inputZeroPoint;
  };

  size_t getMemorySize() const;

  std::vector<Part> parts;
  /// What it writes, from the address of the output.
  ByteRange written;
};

} // namespace npu::kernels

#endif // NPU_LIB_SIMULATOR_KERNELS_ROUTINE_H

//===- Staging.h - Operands in the form that kernels take -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_SIMULATOR_KERNELS_STAGING_H
#define NPU_LIB_SIMULATOR_KERNELS_STAGING_H

#include "Plan.h"
#include "View.h"

namespace npu::kernels {

/// Brings operands into the encoding of a plan, contiguous along its lanes.
/// Each view that it returns is indexed by the loops of the problem alone, with
/// C counting packs, and lasts until the same operand is staged again. An
/// operand that has the form already is not copied.
class Stager {
public:
  /// The result has no padding to test for and no ring to wrap around.
  View stageInput(const Problem &problem, const Plan &plan);
  View stageFilter(const Problem &problem, const Plan &plan);
  /// Yields the identity of the operator if the command has no init.
  View stageInit(const Problem &problem, const Plan &plan);

  /// Returns where the kernel is to put its sums.
  View stageOutput(const Problem &problem, const Plan &plan);
  /// Makes the output of what the kernel has put in `sums`.
  void finishOutput(const Problem &problem, const View &sums);

  /// Returns how many elements `stageInput` needs room for, which may be more
  /// than an integer holds.
  static double countInputElements(const Problem &problem, const Plan &plan);

  /// Rows of the input that are evenly spaced in SRAM and adjacent once staged.
  struct Run {
    int64_t stagedRow, storedRow, storedStep, count;
  };

private:
  View stage(const View &source, PerLoop extents, const Encoding &encoding,
             unsigned laneLoop, Buffer &buffer);
  void copyChannels(View to, View from, PerLoop extents,
                    const Encoding &encoding);

  Buffer input, filter, init, output, scratch;
  std::array<std::vector<Run>, NPU_NUM_AXES> runs;
};

} // namespace npu::kernels

#endif // NPU_LIB_SIMULATOR_KERNELS_STAGING_H

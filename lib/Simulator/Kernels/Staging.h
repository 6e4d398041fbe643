//===- Staging.h - Operands in the form that kernels take -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_SIMULATOR_KERNELS_STAGING_H
#define NPU_LIB_SIMULATOR_KERNELS_STAGING_H

#include "Copy.h"
#include "Plan.h"

namespace npu::kernels {

/// An operand in the encoding of a plan, contiguous along its lanes.
struct Staged {
  /// It is indexed by the loops of the problem alone, with C counting packs.
  View view;
  /// What fills a buffer from the operand, or for an output, the operand from a
  /// buffer. With no copies, `view` is of the operand itself.
  CopyList copies;
};

/// The result has no padding to test for and no ring to wrap around.
Staged stageInput(const Problem &problem, const Plan &plan);
Staged stageFilter(const Problem &problem, const Plan &plan);
/// Yields the identity of the operator if the command has no init.
Staged stageInit(const Problem &problem, const Plan &plan);
Staged stageOutput(const Problem &problem, const Plan &plan);

/// Returns how many elements `stageInput` needs room for, which may be more
/// than an integer holds.
double countStagedInput(const Problem &problem, const Plan &plan);

} // namespace npu::kernels

#endif // NPU_LIB_SIMULATOR_KERNELS_STAGING_H

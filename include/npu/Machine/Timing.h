//===- Timing.h - How long a command takes --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_MACHINE_TIMING_H
#define NPU_MACHINE_TIMING_H

// The cycle formulas of docs/machine.md. The planner, the scheduler and the
// simulator all call these, on the very commands that are executed.

#include "npu/Machine/Commands.h"

namespace npu {

/// The outputs of a compute command as the lanes see them: `outer` rows of
/// `inner` consecutive elements.
struct LaneShape {
  int64_t outer;
  int64_t inner;
};

struct MatrixWork {
  LaneShape shape;
  int64_t reduction;
  int64_t elementBytes;
  /// False for the engine's other mode, `window`.
  bool isDot;

  int64_t getMacs() const { return shape.outer * shape.inner * reduction; }
};

struct VectorWork {
  LaneShape shape;
  int64_t ops;
  bool gathers;
};

MatrixWork getWork(const npu_matrix_command &command);
VectorWork getWork(const npu_vector_command &command);

/// Drops the loops of extent 1 and merges neighbours that every operand steps
/// through uniformly. One loop always remains.
void simplifyLoops(npu_vector_command &command);

/// The duration of a descriptor whose runs and bursts are already counted.
int64_t getDmaCycles(int64_t runs, int64_t bursts, const npu_target &target);

/// The DRAM buffer of `descriptor` must start on a burst boundary.
int64_t getCycles(const npu_descriptor &descriptor, const npu_target &target);
int64_t getCycles(const npu_matrix_command &command, const npu_target &target);
int64_t getCycles(const npu_vector_command &command, const npu_target &target);
int64_t getCycles(const npu_host_command &command, const npu_target &target);

/// The products a cycle that the matrix engine sums with every lane busy.
double getPeakMacsPerCycle(const MatrixWork &work, const npu_target &target);

} // namespace npu

#endif // NPU_MACHINE_TIMING_H

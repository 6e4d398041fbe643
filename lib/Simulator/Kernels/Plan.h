//===- Plan.h - How to compute a matrix command ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_SIMULATOR_KERNELS_PLAN_H
#define NPU_LIB_SIMULATOR_KERNELS_PLAN_H

#include "Reduction.h"
#include "View.h"

namespace npu::kernels {

/// The loops that slide along an axis of the input.
constexpr unsigned getOutputLoop(unsigned axis) { return NPU_LOOP_D + axis; }
constexpr unsigned getKernelLoop(unsigned axis) { return NPU_LOOP_T + axis; }

/// A box of the outputs of a command, with the operands that belong to it.
struct Problem {
  /// Covers all of `command`.
  explicit Problem(const npu_matrix_command &command);

  /// Keeps `count` iterations, from `first`, of a loop other than a reduction.
  Problem slice(unsigned loop, int64_t first, int64_t count) const;

  bool hasFilter() const {
    return command.operation == NPU_MATRIX_DOT ||
           command.operation == NPU_MATRIX_DEPTHWISE;
  }

  const npu_matrix_command &command;
  PerLoop extents = kUnitExtents;
  /// The row of the input at which the first window starts.
  std::array<int64_t, NPU_NUM_AXES> firstRows;
  View input, filter, init, output;
};

/// The form in which a kernel takes an operand.
struct Encoding {
  npu_type type;
  /// What staging subtracts from each element.
  int64_t zeroPoint = 0;
  int64_t channelsPerLane = 1;
};

/// Choices that decide the speed of a problem, but never its result.
struct Plan {
  /// The loop along which the lanes of a vector lie.
  unsigned laneLoop;
  LaneKind laneKind;
  Format format;
  Encoding input, filter, accumulator;
  /// The part of the input's zero point that is left to the kernel.
  int32_t kernelZeroPoint = 0;
};

Plan choosePlan(const Problem &problem);

} // namespace npu::kernels

#endif // NPU_LIB_SIMULATOR_KERNELS_PLAN_H

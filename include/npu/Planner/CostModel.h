//===- CostModel.h - What a plan for a layer costs ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_PLANNER_COSTMODEL_H
#define NPU_PLANNER_COSTMODEL_H

#include "npu/Planner/Layer.h"

namespace npu {

/// The time that the two compute engines spend on a nest.
struct ComputeCost {
  int64_t matrixCycles = 0;
  int64_t vectorCycles = 0;
  int64_t commands = 0;
};

/// What staging one operand in one way takes.
struct StagingCost {
  Staging staging;
  int64_t sramBytes = 0;
  Extents stridesBytes = {};
  int64_t transfers = 0;
  int64_t descriptors = 0;
  int64_t dmaCycles = 0;
  int64_t dramBytes = 0;
};

struct LayerCost {
  /// What the planner minimises: mostly cycles, then traffic and idle work.
  int64_t getScore() const;
  int64_t countCommands() const { return compute.commands + descriptors; }
  /// Adds the work and the buffers of a layer that runs alongside.
  LayerCost &operator+=(const LayerCost &other);
  /// Sets `controlCycles` and `cycles`, given the time for which the DMA engine
  /// must
  /// idle and the chains that the slots force.
  void finish(int64_t idleDmaCycles, int64_t chains, bool isSerial,
              const Target &target);

  /// From the first submit to the end of the last command, on an idle machine.
  int64_t cycles = 0;
  /// The part of that before the engines can start, and after they finish.
  int64_t fillCycles = 0;
  int64_t drainCycles = 0;
  /// The time for which the engines are busy or wait for a buffer of one slot.
  int64_t computeCycles = 0;
  ComputeCost compute;
  int64_t dmaCycles = 0;
  int64_t descriptors = 0;
  int64_t controlCycles = 0;
  int64_t dramBytes = 0;
  int64_t sramBytes = 0;
};

/// Applies the machine's formulas to a command for each size of tile.
/// `stagings` has an entry for each operand.
ComputeCost getComputeCost(const Nest &nest, const StagingCost *stagings,
                           const Target &target);

/// The same with tiles so large that cutting them costs nothing.
ComputeCost getLeastComputeCost(const Layer &layer, const Target &target);

StagingCost getStagingCost(const Nest &nest, int operand,
                           const Staging &staging, const Target &target);

/// Overlaps the parts as far as their slots allow, or not at all if `isSerial`.
LayerCost combineCosts(const Nest &nest, const ComputeCost &compute,
                       const StagingCost *stagings, bool isSerial,
                       const Target &target);

LayerCost getCost(const Layer &layer, const LayerPlan &plan, bool isSerial,
                  const Target &target);

} // namespace npu

#endif // NPU_PLANNER_COSTMODEL_H

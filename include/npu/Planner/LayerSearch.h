//===- LayerSearch.h - Finds the best plan for one layer ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_PLANNER_LAYERSEARCH_H
#define NPU_PLANNER_LAYERSEARCH_H

#include "npu/Planner/CostModel.h"

namespace npu {

/// Tile sizes that the user sets for every convolution; 0 is the whole extent.
struct FixedTile {
  int64_t height = 0;
  int64_t width = 0;
  int64_t inputChannels = 0;
  int64_t outputChannels = 0;
};

/// The choices that the user takes from the planner.
struct PlanOptions {
  bool isSerial() const { return slots == 1; }
  /// Returns the slots that `operand` must have, or 0. An accumulator is not
  /// streamed, but nothing can use a second one in a serial schedule.
  int64_t getSlots(const LayerOperand &operand) const {
    return operand.kind != LayerOperand::Kind::Local || isSerial() ? slots : 0;
  }

  std::optional<FixedTile> tile;
  /// Of every streamed buffer, or 0.
  int64_t slots = 0;
  bool fuse = true;
};

struct PlannedLayer {
  LayerPlan plan;
  LayerCost cost;
};

/// Searches tile sizes, loop orders and stagings for a plan whose buffers fit
/// in `budgetBytes`. If none does, returns the one that needs least.
PlannedLayer planLayer(const Layer &layer, int64_t budgetBytes,
                       const PlanOptions &options, const Target &target);

/// Gives the buffers of `plan` more slots, as far as `budgetBytes` allow.
PlannedLayer deepenPlan(const Layer &layer, LayerPlan plan, int64_t budgetBytes,
                        const PlanOptions &options, const Target &target);

} // namespace npu

#endif // NPU_PLANNER_LAYERSEARCH_H

//===- GraphSearch.h - Plans a whole graph --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_PLANNER_GRAPHSEARCH_H
#define NPU_PLANNER_GRAPHSEARCH_H

#include "npu/Planner/Graph.h"
#include "npu/Planner/LayerSearch.h"

namespace npu {

struct PlannedGroup {
  /// The index of its first layer in the graph.
  int first;
  /// The steps of each shared loop. A single layer has none.
  std::vector<int64_t> steps;
  std::vector<PlannedLayer> layers;
  /// The tensors that never leave it.
  std::vector<int> rings;
  LayerCost cost;
  /// What it adds to the whole, once it overlaps with the group before.
  int64_t predictedCycles = 0;
};

/// A tensor that stays in SRAM between groups.
struct Residence {
  int tensor;
  int64_t address = 0;
  /// The tensor whose buffer it takes over, or -1.
  int replaces = -1;
};

struct GraphPlan {
  int64_t getCycles() const;
  int64_t countCommands() const;

  std::vector<PlannedGroup> groups;
  /// A tensor comes after the one that it replaces.
  std::vector<Residence> residences;
};

/// Cuts the layers into groups and chooses the tensors that stay in SRAM,
/// within `capacityBytes`. A layer that cannot fit gets its smallest plan.
GraphPlan planGraph(const Graph &graph, int64_t capacityBytes,
                    const PlanOptions &options, const Target &target);

} // namespace npu

#endif // NPU_PLANNER_GRAPHSEARCH_H

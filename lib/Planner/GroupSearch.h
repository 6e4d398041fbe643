//===- GroupSearch.h - Finds the best plan for a run of layers ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_PLANNER_GROUPSEARCH_H
#define NPU_LIB_PLANNER_GROUPSEARCH_H

#include "npu/Planner/GraphSearch.h"
#include "npu/Planner/Group.h"

#include <algorithm>
#include <map>
#include <unordered_map>

namespace npu {

/// Where the tensors around a group are, and what that leaves it.
struct GroupContext {
  bool isResident(int tensor) const {
    return std::ranges::contains(resident, tensor);
  }
  bool contains(int layer) const { return first <= layer && layer < end; }
  size_t size() const { return end - first; }

  /// The group is the layers [first, end).
  int first;
  int end;
  std::vector<int> resident;
  /// Tensors that the group writes in the place of others that it reads.
  std::vector<std::pair<int, int>> replaced;
  int64_t budgetBytes;
};

/// Plans groups of one graph, and remembers what can serve again: networks
/// repeat their layers, and groups overlap.
class GroupPlanner {
public:
  GroupPlanner(const Graph &graph, const PlanOptions &options,
               const Target &target);

  /// Returns false if the layers [first, end) cannot be a group, nor any longer
  /// run that ends with them.
  bool mayExtendBack(int first, int end) const;

  /// Returns a score that no plan for `context` beats.
  int64_t getLowerBound(const GroupContext &context) const;

  /// Returns the best group that fits, if any does. A single layer always has a
  /// plan, which is its smallest if none fits.
  std::optional<PlannedGroup> plan(const GroupContext &context);

  /// Spends the SRAM that `group` leaves on more slots.
  void deepen(PlannedGroup &group, const GroupContext &context) const;

private:
  class Search;

  /// A layer's own part of a group's plan. Its shared loops start at 0.
  struct Part {
    LayerPlan plan;
    LayerCost cost;
    int64_t tiles = 0;
    int64_t accumulatorBytes = 0;
  };
  using PartKey = std::array<int32_t, 3 + 3 * kMaxSharedLoops>;
  struct PartKeyHash {
    size_t operator()(const PartKey &key) const;
  };

  bool isRing(int tensor, const GroupContext &context) const;
  /// Returns a bit for each operand of a layer that needs no buffer of its own.
  OperandSet getPlacement(int index, const GroupContext &context) const;
  Layer place(int index, OperandSet placement) const;

  PlannedGroup planSingle(const GroupContext &context);
  const Part &getPart(int index, OperandSet placement, const Member &member,
                      size_t numShared, int64_t accumulatorBytes);

  const Graph &graph;
  const PlanOptions &options;
  const Target &target;
  /// For each layer, the first that differs from it in its tensors alone.
  std::vector<int> kinds;
  /// For each layer, in a single tile. Vector work has no such bound: a thin
  /// tile can need no gather.
  std::vector<int64_t> leastMatrixCycles;
  /// By kind and placement: plans, each with the budget that it was made for.
  std::map<std::pair<int, OperandSet>,
           std::vector<std::pair<int64_t, PlannedLayer>>>
      singles;
  std::unordered_map<PartKey, Part, PartKeyHash> parts;
};

/// Tries the loops that the layers of one context could share.
class GroupPlanner::Search {
public:
  Search(GroupPlanner &planner, const GroupContext &context);

  std::optional<PlannedGroup> run();

private:
  /// Cuts `loop` of the last layer into steps of `size` at `level`, and follows
  /// that back through the others. Fails if it does not map through them.
  bool propagate(size_t level, int loop, int64_t size, bool isInnermost,
                 bool lags);
  /// Tries the sizes of steps along `loop`, inside the first `level` loops.
  void searchSteps(size_t level, int loop);
  /// Returns false if the present cuts are too large for SRAM.
  bool tryCuts(bool lags);
  /// Returns the cost of the rings, and adds the operands that those of shared
  /// inputs serve to the placements `served`.
  LayerCost getRingCost(std::vector<OperandSet> &served) const;
  /// Adds the layers, all but their accumulators, to the cost of the rings.
  LayerCost combine(LayerCost cost, const std::vector<const Part *> &parts,
                    bool lags) const;
  void record(const std::vector<const Part *> &parts, const LayerCost &cost);

  GroupPlanner &planner;
  const Graph &graph;
  const GroupContext &context;
  std::vector<OperandSet> placements;
  std::vector<int> rings;
  /// The tensors in DRAM that several operands read.
  std::vector<int> sharedInputs;
  Group group;
  std::vector<int64_t> steps;
  std::optional<PlannedGroup> best;
};

} // namespace npu

#endif // NPU_LIB_PLANNER_GROUPSEARCH_H

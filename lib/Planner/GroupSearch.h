//===- GroupSearch.h - Finds the best plan for a run of layers ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_PLANNER_GROUPSEARCH_H
#define NPU_LIB_PLANNER_GROUPSEARCH_H

#include "npu/Planner/GraphSearch.h"
#include "npu/Planner/Group.h"

#include <map>

namespace npu {

/// Where the tensors around a group are, and what that leaves it.
struct GroupContext {
  bool isResident(int tensor) const {
    return std::count(resident.begin(), resident.end(), tensor);
  }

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

  /// Returns the best group that fits, if any does. A single layer always has a
  /// plan, which is its smallest if none fits.
  std::optional<PlannedGroup> plan(const GroupContext &context);

  /// Spends the SRAM that `group` leaves on more slots.
  void deepen(PlannedGroup &group, const GroupContext &context) const;

private:
  /// One shared loop, for each layer of a group.
  struct Cut {
    int loop;
    Stripe rows;
  };
  using Cuts = std::vector<Cut>;

  /// A layer's own part of a group's plan. Its shared loops start at 0.
  struct Part {
    LayerPlan plan;
    LayerCost cost;
    int64_t tiles = 0;
    int64_t accumulatorBytes = 0;
  };

  bool isRing(int tensor, const GroupContext &context) const;
  /// Returns the layer with those operands in SRAM that are so in `context`.
  Layer place(int index, const GroupContext &context) const;
  uint32_t getPlacement(int index, const GroupContext &context) const;

  PlannedGroup planSingle(const GroupContext &context);
  /// Follows `size` steps of a loop of the last layer back through the others.
  std::optional<Cuts> propagate(const GroupContext &context, int loop,
                                int64_t size, bool isInnermost,
                                bool lags) const;
  /// Tries the sizes of steps along `loop`, inside the `outer` loops.
  void searchSteps(const GroupContext &context, const std::vector<Cuts> &outer,
                   int loop, std::optional<PlannedGroup> &best);
  const Part &getPart(int index, const GroupContext &context,
                      const std::vector<Cuts> &cuts, int64_t accumulatorBytes);
  /// Returns false if the group's rings and streams alone are too large.
  bool tryCuts(const GroupContext &context, const std::vector<Cuts> &cuts,
               bool lags, std::optional<PlannedGroup> &best);
  bool canReplace(const GroupContext &context,
                  const std::vector<Cuts> &cuts) const;

  const Graph &graph;
  const PlanOptions &options;
  const Target &target;
  /// For each layer, the first that differs from it in its tensors alone.
  std::vector<int> kinds;
  /// By kind and placement: plans, each with the budget that it was made for.
  std::map<std::pair<int, uint32_t>,
           std::vector<std::pair<int64_t, PlannedLayer>>>
      singles;
  std::map<std::array<int64_t, 12>, Part> parts;
};

} // namespace npu

#endif // NPU_LIB_PLANNER_GROUPSEARCH_H

//===- GraphSearch.cpp - Plans a whole graph ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// Dynamic programming over the cuts between layers. The state at a cut is the
// set of tensors that cross it in SRAM. Those tensors then get addresses that
// leave each group one gap for its own buffers; a group for which there is none
// is planned again with less.

#include "npu/Planner/GraphSearch.h"

#include "GroupSearch.h"
#include "Placement.h"

#include "npu/Machine/Arithmetic.h"

#include <algorithm>
#include <limits>

using namespace npu;

using Kind = LayerOperand::Kind;

int64_t GraphPlan::getCycles() const {
  int64_t cycles = 0;
  for (const PlannedGroup &group : groups)
    cycles += group.predictedCycles;
  return cycles;
}

int64_t GraphPlan::countCommands() const {
  int64_t commands = 0;
  for (const PlannedGroup &group : groups)
    commands += group.cost.countCommands();
  return commands;
}

namespace {
/// The best way found to reach a cut with some tensors in SRAM.
struct Path {
  int64_t score = 0;
  std::vector<int> resident;
  /// The last group, and the path to its start.
  GroupContext context = {};
  PlannedGroup group = {};
  size_t previous = 0;
};

class GraphPlanner {
public:
  GraphPlanner(const Graph &graph, int64_t capacityBytes,
               const PlanOptions &options, const Target &target)
      : graph(graph), target(target),
        capacityBytes(capacityBytes / target.getSramAlignBytes() *
                      target.getSramAlignBytes()),
        options(options), groups(graph, options, target),
        reservedBytes(graph.layers.size()) {}

  GraphPlan run();

private:
  int64_t getSizeBytes(int tensor) const {
    return roundUp(graph.tensors[tensor].getSizeBytes(),
                   target.getSramAlignBytes());
  }
  int findReplaced(int tensor, const GroupContext &context) const;
  /// Tries each of `created` in DRAM and in SRAM, and then plans the group.
  void extend(size_t from, GroupContext context, std::vector<int> created);
  void addPath(size_t from, GroupContext context);
  std::vector<Path> search();

  /// Gives the resident tensors of `route` their addresses. If a group is left
  /// without room, reserves that for the next search and fails.
  std::optional<GraphPlan> place(std::vector<Path> &route);
  void predict(GraphPlan &plan, const std::vector<Path> &route) const;

  const Graph &graph;
  const Target &target;
  int64_t capacityBytes;
  const PlanOptions &options;
  GroupPlanner groups;
  bool allowsResidence = true;
  /// For each layer, the SRAM that the gaps between resident tensors waste.
  std::vector<int64_t> reservedBytes;
  /// For each cut.
  std::vector<std::vector<Path>> paths;
};
} // namespace

//===----------------------------------------------------------------------===//
// Cuts and residence
//===----------------------------------------------------------------------===//

/// Returns a resident tensor that is last read, element for element, by the
/// stage that writes `tensor`, or -1.
int GraphPlanner::findReplaced(int tensor, const GroupContext &context) const {
  int writer = graph.tensors[tensor].writers.front();
  const Layer &layer = graph.layers[writer];
  const Stage &stage = layer.stages.back();
  const LayerOperand &output = layer.operands[stage.operands.back()];
  if (stage.isMatrix() ||
      (layer.stages.size() == layer.mainStage + 1 &&
       layer.loops.size() != output.dims.size()) ||
      output.tensor != tensor || !output.isPrefix ||
      graph.tensors[tensor].writers.size() > 1)
    return -1;
  for (size_t i = 0; i < stage.numInputs; ++i) {
    const LayerOperand &input = layer.operands[stage.operands[i]];
    auto isSame = [&](const LayerOperand &other) {
      return other.tensor == input.tensor;
    };
    auto isAlike = [](const OperandDim &lhs, const OperandDim &rhs) {
      return lhs.loop == rhs.loop;
    };
    if (input.kind == Kind::Input && context.isResident(input.tensor) &&
        input.isPrefix &&
        graph.tensors[input.tensor].writers.back() < context.first &&
        graph.getLastUse(input.tensor) == writer &&
        graph.tensors[input.tensor].type == graph.tensors[tensor].type &&
        std::ranges::count_if(layer.operands, isSame) == 1 &&
        std::equal(input.dims.begin(), input.dims.end(), output.dims.begin(),
                   output.dims.end(), isAlike))
      return input.tensor;
  }
  return -1;
}

void GraphPlanner::extend(size_t from, GroupContext context,
                          std::vector<int> created) {
  if (created.empty())
    return addPath(from, std::move(context));
  int tensor = created.back();
  created.pop_back();

  // What is likely to be best goes first, and then bounds the rest.
  int replaced = findReplaced(tensor, context);
  GroupContext onChip = context;
  onChip.resident.push_back(tensor);
  if (replaced >= 0) {
    GroupContext inPlace = onChip;
    inPlace.replaced.emplace_back(tensor, replaced);
    extend(from, std::move(inPlace), created);
  }
  onChip.budgetBytes -= getSizeBytes(tensor);
  if (onChip.budgetBytes > 0 && (replaced < 0 || context.size() > 1))
    extend(from, std::move(onChip), created);
  extend(from, std::move(context), std::move(created));
}

void GraphPlanner::addPath(size_t from, GroupContext context) {
  if (!context.resident.empty())
    context.budgetBytes -= *std::max_element(
        &reservedBytes[context.first], &reservedBytes[context.end - 1] + 1);
  if (context.budgetBytes <= 0 && !context.resident.empty())
    return;
  std::vector<int> resident;
  std::copy_if(context.resident.begin(), context.resident.end(),
               std::back_inserter(resident), [&](int tensor) {
                 return graph.getLastUse(tensor) >= context.end;
               });
  std::ranges::sort(resident);
  std::vector<Path> &known = paths[context.end];
  auto same = std::ranges::find_if(
      known, [&](const Path &path) { return path.resident == resident; });
  int64_t score = paths[context.first][from].score;
  if (same != known.end() &&
      same->score <= score + groups.getLowerBound(context))
    return;

  // With all of SRAM, a layer that does not fit stays, for its error.
  std::optional<PlannedGroup> group = groups.plan(context);
  bool fits = group && group->cost.sramBytes <= context.budgetBytes;
  if (!group || (!fits && !context.resident.empty()))
    return;
  score += group->cost.getScore() + (fits ? 0 : int64_t{1} << 48);
  if (same == known.end())
    same = known.emplace(known.end());
  else if (same->score <= score)
    return;
  *same = {score, std::move(resident), std::move(context), std::move(*group),
           from};
}

std::vector<Path> GraphPlanner::search() {
  constexpr size_t kMaxPaths = 8, kMaxCreated = 3;
  int numLayers = graph.layers.size();
  paths.assign(numLayers + 1, {});
  paths.front().emplace_back();
  for (int end = 1; end <= numLayers; ++end) {
    std::vector<int> created;
    for (int first = end - 1;
         first >= 0 && (first + 1 == end || groups.mayExtendBack(first, end));
         --first) {
      for (const LayerOperand &operand : graph.layers[first].operands) {
        const GraphTensor *tensor = operand.kind == Kind::Output
                                        ? &graph.tensors[operand.tensor]
                                        : nullptr;
        if (options.fuse && allowsResidence && tensor && tensor->isFree &&
            tensor->writers.front() == first &&
            graph.getLastUse(operand.tensor) >= end &&
            created.size() < kMaxCreated)
          created.push_back(operand.tensor);
      }
      for (size_t from = 0; from < paths[first].size(); ++from) {
        GroupContext context{
            first, end, paths[first][from].resident, {}, capacityBytes};
        for (int tensor : context.resident)
          context.budgetBytes -= getSizeBytes(tensor);
        extend(from, std::move(context), created);
      }
    }
    // The path with nothing in SRAM can always go on, so it is always kept.
    std::vector<Path> &known = paths[end];
    std::ranges::sort(known, [](const Path &lhs, const Path &rhs) {
      return std::tuple(!lhs.resident.empty(), lhs.score, lhs.resident) <
             std::tuple(!rhs.resident.empty(), rhs.score, rhs.resident);
    });
    known.resize(std::min(known.size(), kMaxPaths));
    std::ranges::sort(known, [](const Path &lhs, const Path &rhs) {
      return std::tie(lhs.score, lhs.resident) <
             std::tie(rhs.score, rhs.resident);
    });
  }

  std::vector<Path> route;
  for (size_t end = numLayers, index = 0; end > 0;
       end = route.back().context.first, index = route.back().previous)
    route.push_back(paths[end][index]);
  std::ranges::reverse(route);
  return route;
}

//===----------------------------------------------------------------------===//
// The whole
//===----------------------------------------------------------------------===//

std::optional<GraphPlan> GraphPlanner::place(std::vector<Path> &route) {
  std::vector<int64_t> neededBytes;
  neededBytes.reserve(route.size());
  for (const Path &path : route)
    neededBytes.push_back(path.group.cost.sramBytes);
  Placement placement(capacityBytes, neededBytes);
  GraphPlan plan;
  std::map<int, size_t> buffers;
  for (size_t group = 0; group < route.size(); ++group) {
    const GroupContext &context = route[group].context;
    for (auto [tensor, old] : context.replaced) {
      buffers[tensor] = buffers[old];
      plan.residences.push_back({tensor, 0, old});
    }
    for (int tensor : context.resident) {
      if (!buffers.contains(tensor)) {
        buffers[tensor] = placement.add(getSizeBytes(tensor), group);
        plan.residences.push_back({tensor});
      }
      placement.extend(buffers[tensor], group);
    }
  }
  placement.solve();
  for (Residence &residence : plan.residences)
    residence.address = placement.getAddress(buffers[residence.tensor]);

  bool fits = true;
  for (size_t group = 0; group < route.size(); ++group) {
    GroupContext &context = route[group].context;
    int64_t gapBytes = placement.getGapBytes(group);
    if (!context.resident.empty() && gapBytes < neededBytes[group]) {
      fits = false;
      for (int layer = context.first; layer < context.end; ++layer)
        reservedBytes[layer] += context.budgetBytes - gapBytes;
      continue;
    }
    context.budgetBytes = gapBytes;
    groups.deepen(plan.groups.emplace_back(route[group].group), context);
  }
  return fits ? std::optional(plan) : std::nullopt;
}

void GraphPlanner::predict(GraphPlan &plan,
                           const std::vector<Path> &route) const {
  // While the engines finish one group, the DMA engine can use the time that it
  // has to spare to load for the next, into the SRAM that is free or freed
  // early.
  int64_t spareCycles = 0;
  for (size_t i = 0; i < plan.groups.size(); ++i) {
    PlannedGroup &group = plan.groups[i];
    const LayerCost &cost = group.cost;
    group.predictedCycles = cost.cycles;
    if (!i || graph.followsBarrier[group.first])
      spareCycles = 0;
    else if (options.isSerial())
      group.predictedCycles -= target.submit_cycles;
    else
      group.predictedCycles =
          std::max({cost.computeCycles + cost.drainCycles +
                        std::max<int64_t>(cost.fillCycles - spareCycles, 0),
                    cost.dmaCycles - spareCycles,
                    cost.controlCycles - target.submit_cycles});
    int64_t freeBytes =
        route[i].context.budgetBytes - cost.sramBytes + cost.sramBytes / 8;
    spareCycles = std::min(group.predictedCycles + spareCycles - cost.dmaCycles,
                           freeBytes / target.dram_bytes_per_cycle);
    spareCycles = std::max<int64_t>(spareCycles, 0);
  }
}

GraphPlan GraphPlanner::run() {
  // Without resident tensors there is nothing that can fail.
  constexpr int kMaxAttempts = 8;
  for (int attempt = 1;; ++attempt) {
    allowsResidence = attempt < kMaxAttempts;
    std::vector<Path> route = search();
    if (std::optional<GraphPlan> plan = place(route)) {
      predict(*plan, route);
      return *plan;
    }
  }
}

GraphPlan npu::planGraph(const Graph &graph, int64_t capacityBytes,
                         const PlanOptions &options, const Target &target) {
  return GraphPlanner(graph, capacityBytes, options, target).run();
}

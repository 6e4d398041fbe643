//===- LayoutSearch.cpp - Chooses NHWC or NCHW for a graph ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// Each tensor may lie in the few orders that the convolutions around it would
// like. Dynamic programming goes through the layers in order; its state is the
// order of each tensor that is still to be read, and the conversions that have
// been made of it, which later readers share.

#include "npu/Planner/LayoutSearch.h"

#include "npu/Machine/Arithmetic.h"
#include "npu/Planner/CostModel.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

using namespace npu;

using Kind = LayerOperand::Kind;

namespace {
/// Where the tensors between layers are assumed to be.
enum class Traffic { OnChip, ThroughDram };
} // namespace

//===----------------------------------------------------------------------===//
// Costs
//===----------------------------------------------------------------------===//

/// The vector engine's time to write `operand` in `order` from another.
static int64_t getGatherCycles(const LayerOperand &operand,
                               const DimOrder &order, const Target &target) {
  int64_t inner = operand.dims[order.back()].slide.extent;
  return operand.getSizeBytes() / operand.elementBytes / inner *
         ceilDiv(inner, target.lanes) * target.gather_factor;
}

/// The time to transpose an input into `order` before its layer.
static int64_t getConversionCycles(const LayerOperand &operand,
                                   const DimOrder &order, Traffic traffic,
                                   const Target &target) {
  int64_t dmaCycles = 2 * operand.getSizeBytes() / target.dram_bytes_per_cycle;
  return target.submit_cycles +
         std::max(getGatherCycles(operand, order, target),
                  traffic == Traffic::OnChip ? 0 : dmaCycles);
}

/// The time of the layer itself, without conversions before it.
static int64_t getLayerCycles(Layer layer, const LayerLayout &layout,
                              Traffic traffic, const Target &target) {
  int64_t dramBytes = 0, gatherCycles = 0;
  for (size_t i = 0; i < layer.operands.size(); ++i) {
    LayerOperand &operand = layer.operands[i];
    const auto &[stored, needed] = layout.operands[i];
    if (operand.kind != Kind::Local &&
        (operand.isConstant || traffic == Traffic::ThroughDram))
      dramBytes += operand.getSizeBytes();
    // Each element of such an operand is a run of its own.
    if (!operand.isConstant && !stored.empty() &&
        operand.dims[stored.back()].isSparse)
      dramBytes += operand.getSizeBytes() / operand.elementBytes *
                   (target.dram_burst_bytes +
                    target.dma_run_cycles * target.dram_bytes_per_cycle);
    if (operand.kind == Kind::Output && stored != needed)
      gatherCycles += getGatherCycles(operand, stored, target);
    std::vector<OperandDim> dims(needed.size());
    int64_t strideBytes = operand.elementBytes;
    for (int position = needed.size() - 1; position >= 0; --position) {
      dims[position] = operand.dims[needed[position]];
      dims[position].strideBytes =
          std::exchange(strideBytes, strideBytes * dims[position].slide.extent);
    }
    operand.dims = std::move(dims);
  }

  // A map runs along its first output, and a reduction along its largest input.
  for (Stage &stage : layer.stages) {
    const std::vector<OperandDim> *leading =
        &layer.operands[stage.operands[stage.numInputs]].dims;
    for (size_t i = 0;
         leading->size() < stage.loops.size() && i < stage.numInputs; ++i)
      leading = &layer.operands[stage.operands[i]].dims;
    if (!stage.isMatrix() && leading->size() == stage.loops.size() &&
        !leading->empty() && leading->front().loop != kNoLoop)
      std::transform(leading->rbegin(), leading->rend(), stage.loops.begin(),
                     [](const OperandDim &dim) { return dim.loop; });
    stage.canRunInPlace = false;
    stage.onlyNarrows &= layout.operands[stage.operands.front()].stored ==
                         layout.operands[stage.operands.back()].stored;
  }

  ComputeCost cost = getLeastComputeCost(layer, target);
  int64_t vectorCycles = cost.vectorCycles + gatherCycles;
  // What is not the limit still counts a little: it must be overlapped.
  return std::max({cost.matrixCycles, vectorCycles,
                   dramBytes / target.dram_bytes_per_cycle}) +
         (cost.matrixCycles + vectorCycles) / 8;
}

/// Identifies an input transposed into an order, so that readers can share it.
using Conversion = std::tuple<int, int64_t, int64_t, DimOrder>;

/// Returns the cycles of `layer` and of its conversions that are not in `made`,
/// to which it adds them.
static int64_t getCycles(const Layer &layer, const LayerLayout &layout,
                         int64_t ownCycles, std::set<Conversion> &made,
                         Traffic traffic, const Target &target) {
  for (size_t i = 0; i < layer.operands.size(); ++i) {
    const LayerOperand &operand = layer.operands[i];
    const auto &[stored, needed] = layout.operands[i];
    if (operand.kind == Kind::Input && stored != needed &&
        made.emplace(operand.tensor, operand.offsetBytes,
                     operand.getSizeBytes(), needed)
            .second)
      ownCycles += getConversionCycles(operand, needed, traffic, target);
  }
  return ownCycles;
}

int64_t npu::estimateCycles(const Layer &layer, Layout layout,
                            const LayoutChoice &choice, const Target &target) {
  std::set<Conversion> made;
  LayerLayout resolved(layer, layout, choice.orders);
  return getCycles(layer, resolved,
                   getLayerCycles(layer, resolved, Traffic::OnChip, target),
                   made, Traffic::OnChip, target);
}

static int64_t getCycles(const Graph &graph, const LayoutChoice &choice,
                         Traffic traffic, const Target &target) {
  std::set<Conversion> made;
  int64_t cycles = 0;
  for (size_t i = 0; i < graph.layers.size(); ++i) {
    LayerLayout resolved(graph.layers[i], choice.layouts[i], choice.orders);
    cycles +=
        getCycles(graph.layers[i], resolved,
                  getLayerCycles(graph.layers[i], resolved, traffic, target),
                  made, traffic, target);
  }
  return cycles;
}

//===----------------------------------------------------------------------===//
// Search
//===----------------------------------------------------------------------===//

/// Returns the orders worth trying for each tensor, the declared one first.
static std::vector<std::vector<DimOrder>> getCandidates(const Graph &graph) {
  constexpr size_t kMaxCandidates = 4;
  std::vector<std::vector<DimOrder>> candidates;
  std::vector<bool> canMove;
  for (const GraphTensor &tensor : graph.tensors) {
    candidates.push_back({getIdentity(tensor.shape.size())});
    canMove.push_back(tensor.isFree);
  }
  for (const Layer &layer : graph.layers)
    for (const LayerOperand &operand : layer.operands)
      if (operand.kind != Kind::Local && !operand.isSlice())
        canMove[operand.tensor] = false;

  // Offers each whole operand of `layer` the order in which `from` would lie.
  auto spread = [&](const Layer &layer, const LayerOperand &from,
                    const DimOrder &fromOrder) {
    for (const LayerOperand &operand : layer.operands) {
      if (operand.kind == Kind::Local || !canMove[operand.tensor] ||
          operand.dims.size() != fromOrder.size())
        continue;
      DimOrder order;
      for (int position : fromOrder)
        for (const OperandDim &dim : operand.dims)
          if (dim.loop == from.dims[position].loop &&
              !std::ranges::contains(order, dim.tensorDim))
            order.push_back(dim.tensorDim);
      std::vector<DimOrder> &known = candidates[operand.tensor];
      if (order.size() == known.front().size() &&
          known.size() < kMaxCandidates && !std::ranges::contains(known, order))
        known.push_back(order);
    }
  };
  auto visit = [&](const Layer &layer) {
    const Stage &stage = layer.getMainStage();
    for (int index : {stage.operands.front(), stage.operands.back()})
      for (Layout layout : {Layout::NHWC, Layout::NCHW})
        if (hasLayout(layer))
          spread(layer, layer.operands[index],
                 getOrder(layer, layer.operands[index], layout));
    for (const LayerOperand &operand : layer.operands) {
      for (size_t i = 0; !stage.isMatrix() && operand.isSlice() &&
                         i < candidates[operand.tensor].size();
           ++i) {
        DimOrder order = candidates[operand.tensor][i];
        spread(layer, operand, sortDims(operand, [&](const OperandDim &dim) {
                 return std::ranges::find(order, dim.tensorDim);
               }));
      }
    }
  };
  std::for_each(graph.layers.begin(), graph.layers.end(), visit);
  std::for_each(graph.layers.rbegin(), graph.layers.rend(), visit);
  return candidates;
}

namespace {
/// The candidate that each tensor in use has, and the conversions made of them.
using State = std::pair<std::map<int, int>, std::set<Conversion>>;

/// The choices for one layer, and a link to those for the layer before.
struct Step {
  int64_t cycles;
  int previous;
  Layout layout;
  std::vector<std::pair<int, int>> orders;
};

class LayoutSolver {
public:
  LayoutSolver(const Graph &graph, Traffic traffic, const Target &target)
      : graph(graph), traffic(traffic), target(target),
        candidates(getCandidates(graph)) {
    for (const std::vector<DimOrder> &known : candidates)
      orders.push_back(known.front());
  }

  LayoutChoice solve(std::optional<Layout> forced);

private:
  /// Gives the tensors of the layer from `operand` on an order, in every way.
  void extend(int index, size_t operand, const State &state, const Step &step);

  const Graph &graph;
  Traffic traffic;
  const Target &target;
  std::vector<std::vector<DimOrder>> candidates;
  /// Those of the state that is being extended.
  std::vector<DimOrder> orders;
  std::map<State, Step> next;
  std::map<std::vector<int>, std::pair<LayerLayout, int64_t>> layerCosts;
};
} // namespace

void LayoutSolver::extend(int index, size_t operand, const State &state,
                          const Step &step) {
  const Layer &layer = graph.layers[index];
  for (; operand < layer.operands.size(); ++operand) {
    int tensor = layer.operands[operand].tensor;
    if (tensor < 0 || candidates[tensor].size() == 1 ||
        state.first.contains(tensor))
      continue;
    for (size_t order = 0; order < candidates[tensor].size(); ++order) {
      State chosen = state;
      Step extended = step;
      chosen.first[tensor] = order;
      extended.orders.emplace_back(tensor, order);
      extend(index, operand + 1, chosen, extended);
    }
    return;
  }

  std::vector<int> key = {int(step.layout)};
  for (const LayerOperand &used : layer.operands) {
    if (auto order = state.first.find(used.tensor);
        order != state.first.end()) {
      key.push_back(order->second);
      orders[used.tensor] = candidates[used.tensor][order->second];
    }
  }
  auto cost = layerCosts.find(key);
  if (cost == layerCosts.end()) {
    LayerLayout layout(layer, step.layout, orders);
    cost = layerCosts
               .try_emplace(key, layout,
                            getLayerCycles(layer, layout, traffic, target))
               .first;
  }

  State after = state;
  Step done = step;
  done.cycles += getCycles(layer, cost->second.first, cost->second.second,
                           after.second, traffic, target);
  // On a tie, what was declared stays.
  done.cycles += (step.layout != Layout::Declared) +
                 std::ranges::count_if(
                     step.orders, [](auto order) { return order.second != 0; });
  for (const LayerOperand &used : layer.operands) {
    if (used.tensor < 0 || graph.getLastUse(used.tensor) != index)
      continue;
    after.first.erase(used.tensor);
    after.second.erase(after.second.lower_bound({used.tensor, 0, 0, {}}),
                       after.second.lower_bound({used.tensor + 1, 0, 0, {}}));
  }
  if (auto [entry, isNew] = next.try_emplace(std::move(after), done);
      done.cycles < entry->second.cycles)
    entry->second = done;
}

LayoutChoice LayoutSolver::solve(std::optional<Layout> forced) {
  // The search is exact while no more states than this are in play.
  constexpr size_t kMaxStates = 64;
  std::vector<Step> steps = {{0, -1, Layout::Declared, {}}};
  std::vector<std::pair<int, State>> states = {{0, {}}};
  for (size_t index = 0; index < graph.layers.size(); ++index) {
    const Layer &layer = graph.layers[index];
    std::vector<Layout> layouts = {Layout::Declared};
    if (hasLayout(layer) && !forced)
      layouts.insert(layouts.end(), {Layout::NHWC, Layout::NCHW});
    else if (hasLayout(layer) && getLayout(layer) != *forced)
      layouts = {*forced};
    layerCosts.clear();
    for (const auto &[last, state] : states)
      for (Layout layout : layouts)
        if (layout == Layout::Declared || layout != getLayout(layer))
          extend(index, 0, state, {steps[last].cycles, last, layout, {}});

    states.clear();
    for (auto &[state, step] : std::exchange(next, {})) {
      states.emplace_back(steps.size(), state);
      steps.push_back(std::move(step));
    }
    std::ranges::sort(states, [&](const auto &lhs, const auto &rhs) {
      return std::pair(steps[lhs.first].cycles, lhs.first) <
             std::pair(steps[rhs.first].cycles, rhs.first);
    });
    states.resize(std::min(states.size(), kMaxStates));
  }

  LayoutChoice choice{std::vector<Layout>(graph.layers.size()), orders};
  int last = states.front().first;
  for (size_t index = graph.layers.size(); index-- > 0;
       last = steps[last].previous) {
    choice.layouts[index] = steps[last].layout;
    for (auto [tensor, order] : steps[last].orders)
      choice.orders[tensor] = candidates[tensor][order];
  }
  return choice;
}

/// Returns true if SRAM is too small for a few rows of some tensor, so that
/// layers will often pass their results through DRAM.
static bool isShortOfSram(const Graph &graph, const Target &target) {
  return std::ranges::any_of(graph.tensors, [&](const GraphTensor &tensor) {
    return tensor.isFree && !tensor.shape.empty() &&
           tensor.getSizeBytes() > target.getUsableSramBytes() &&
           8 * tensor.getSizeBytes() / tensor.shape.front() >
               target.getUsableSramBytes();
  });
}

std::vector<LayoutChoice> npu::getLayoutCandidates(const Graph &graph,
                                                   std::optional<Layout> forced,
                                                   bool fuses,
                                                   const Target &target) {
  // Planning a few layers again costs next to nothing.
  constexpr size_t kFewLayers = 32;
  bool isSmall = graph.layers.size() <= kFewLayers;
  std::vector<LayoutChoice> candidates;
  auto add = [&](LayoutChoice choice) {
    if (!std::ranges::contains(candidates, choice))
      candidates.push_back(std::move(choice));
  };
  for (Traffic traffic : {Traffic::OnChip, Traffic::ThroughDram}) {
    if (traffic == Traffic::OnChip
            ? !fuses
            : fuses && !isSmall && !isShortOfSram(graph, target))
      continue;
    LayoutChoice best = LayoutSolver(graph, traffic, target).solve(forced);
    int64_t bestCycles = getCycles(graph, best, traffic, target);
    for (Layout layout : {Layout::NHWC, Layout::NCHW}) {
      if (forced)
        break;
      LayoutChoice uniform = LayoutSolver(graph, traffic, target).solve(layout);
      int64_t cycles = getCycles(graph, uniform, traffic, target);
      // A mixture that promises under 2% is not worth its conversions.
      if (!isSmall && 50 * cycles <= 51 * bestCycles)
        best = std::move(uniform);
      else if (10 * cycles <= (isSmall ? 15 : 11) * bestCycles)
        add(std::move(uniform));
    }
    add(std::move(best));
  }
  return candidates;
}

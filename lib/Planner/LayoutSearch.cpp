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

#include <map>
#include <numeric>
#include <set>
#include <utility>

using namespace npu;

using Kind = LayerOperand::Kind;

static DimOrder getIdentity(size_t rank) {
  DimOrder order(rank);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

/// Returns the dimensions of `operand` in order of `getKey`, and else as they
/// are.
template <typename KeyFn>
static DimOrder sortDims(const LayerOperand &operand, KeyFn getKey) {
  DimOrder order = getIdentity(operand.dims.size());
  std::sort(order.begin(), order.end(), [&](int lhs, int rhs) {
    return std::pair(getKey(operand.dims[lhs]), lhs) <
           std::pair(getKey(operand.dims[rhs]), rhs);
  });
  return order;
}

bool npu::hasLayout(const Layer &layer) {
  const Stage &stage = layer.getMainStage();
  return stage.isMatrix() && !stage.isMatmul &&
         std::any_of(layer.loops.begin(), layer.loops.end(),
                     [](LayerLoop loop) { return loop.isAxis(); });
}

/// Returns the order of an input or the output of a matrix stage in `layout`.
static DimOrder getOrder(const Layer &layer, const LayerOperand &operand,
                         Layout layout) {
  if (layout == Layout::Declared)
    return getIdentity(operand.dims.size());
  const std::vector<int> &roles = layer.getMainStage().loops;
  return sortDims(operand, [&](const OperandDim &dim) {
    int role = std::find(roles.begin(), roles.end(), dim.loop) - roles.begin();
    bool isAxis = layer.loops[dim.loop].isAxis();
    int part = !isAxis && role < NPU_LOOP_G         ? 0
               : isAxis == (layout == Layout::NHWC) ? 1
                                                    : 2;
    return std::pair(part, role);
  });
}

Layout npu::getLayout(const Layer &layer) {
  const Stage &stage = layer.getMainStage();
  for (Layout layout : {Layout::NHWC, Layout::NCHW}) {
    auto isIn = [&](int index) {
      const LayerOperand &operand = layer.operands[index];
      return getOrder(layer, operand, layout) ==
             getIdentity(operand.dims.size());
    };
    if (hasLayout(layer) && isIn(stage.operands.front()) &&
        isIn(stage.operands.back()))
      return layout;
  }
  return Layout::Declared;
}

LayerLayout::LayerLayout(const Layer &layer, Layout layout,
                         const std::vector<DimOrder> &tensorOrders) {
  for (const LayerOperand &operand : layer.operands) {
    DimOrder stored = getIdentity(operand.dims.size());
    if (operand.isSlice()) {
      const DimOrder &order = tensorOrders[operand.tensor];
      if (!std::is_sorted(order.begin(), order.end()))
        stored = sortDims(operand, [&](const OperandDim &dim) {
          return std::find(order.begin(), order.end(), dim.tensorDim);
        });
    }
    operands.push_back({stored, stored});
  }

  const Stage &stage = layer.getMainStage();
  int output = stage.operands.back();
  if (stage.isMatrix()) {
    int init = stage.operands[stage.numInputs - 1];
    bool startsFromTile = stage.matrix->init.type != NPU_TYPE_NONE &&
                          layer.operands[init].dims.size() > 1;
    for (int index :
         {stage.operands.front(), startsFromTile ? init : output, output}) {
      const LayerOperand &operand = layer.operands[index];
      operands[index].needed = getOrder(layer, operand, layout);
      if (operand.kind == Kind::Local || operand.isConstant)
        operands[index].stored = operands[index].needed;
    }
  }

  // The constants of a map lie as its output does.
  for (const Stage &map : layer.stages) {
    const DimOrder &order = operands[map.operands.back()].stored;
    const std::vector<OperandDim> &dims =
        layer.operands[map.operands.back()].dims;
    for (int index : map.operands) {
      const LayerOperand &operand = layer.operands[index];
      if (map.isMatrix() || !operand.isConstant || operand.dims.empty() ||
          operand.dims.front().loop == kNoLoop)
        continue;
      operands[index].stored = operands[index].needed =
          sortDims(operand, [&](const OperandDim &dim) {
            return std::find_if(order.begin(), order.end(), [&](int i) {
              return dims[i].loop == dim.loop;
            });
          });
    }
  }
}

//===----------------------------------------------------------------------===//
// Costs
//===----------------------------------------------------------------------===//

static int64_t getSizeBytes(const LayerOperand &operand) {
  int64_t bytes = operand.elementBytes;
  for (const OperandDim &dim : operand.dims)
    bytes *= dim.slide.extent;
  return bytes;
}

/// The vector engine's time to write `operand` in `order` from another.
static int64_t getGatherCycles(const LayerOperand &operand,
                               const DimOrder &order, const Target &target) {
  int64_t inner = operand.dims[order.back()].slide.extent;
  return getSizeBytes(operand) / operand.elementBytes / inner *
         ceilDiv(inner, target.lanes) * target.gather_factor;
}

/// The time to transpose an input into `order` before its layer.
static int64_t getConversionCycles(const LayerOperand &operand,
                                   const DimOrder &order, Traffic traffic,
                                   const Target &target) {
  int64_t dmaCycles = 2 * getSizeBytes(operand) / target.dram_bytes_per_cycle;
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
      dramBytes += getSizeBytes(operand);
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
        made.emplace(operand.tensor, operand.offsetBytes, getSizeBytes(operand),
                     needed)
            .second)
      ownCycles += getConversionCycles(operand, needed, traffic, target);
  }
  return ownCycles;
}

int64_t npu::estimateCycles(const Layer &layer, Layout layout,
                            const LayoutChoice &choice, Traffic traffic,
                            const Target &target) {
  std::set<Conversion> made;
  LayerLayout resolved(layer, layout, choice.orders);
  return getCycles(layer, resolved,
                   getLayerCycles(layer, resolved, traffic, target), made,
                   traffic, target);
}

int64_t npu::estimateCycles(const Graph &graph, const LayoutChoice &choice,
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
          operand.dims.size() != fromOrder.size() ||
          operand.dims.size() != graph.tensors[operand.tensor].shape.size())
        continue;
      DimOrder order;
      for (int position : fromOrder)
        for (const OperandDim &dim : operand.dims)
          if (dim.loop == from.dims[position].loop)
            order.push_back(dim.tensorDim);
      std::vector<DimOrder> &known = candidates[operand.tensor];
      if (order.size() == fromOrder.size() && known.size() < kMaxCandidates &&
          !std::count(known.begin(), known.end(), order))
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
                 return std::find(order.begin(), order.end(), dim.tensorDim);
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
        state.first.count(tensor))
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
                 std::count_if(step.orders.begin(), step.orders.end(),
                               [](auto order) { return order.second != 0; });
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
    std::sort(states.begin(), states.end(),
              [&](const auto &lhs, const auto &rhs) {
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

LayoutChoice npu::chooseLayouts(const Graph &graph,
                                std::optional<Layout> forced, Traffic traffic,
                                const Target &target) {
  return LayoutSolver(graph, traffic, target).solve(forced);
}

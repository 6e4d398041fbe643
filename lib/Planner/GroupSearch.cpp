//===- GroupSearch.cpp - Finds the best plan for a run of layers ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "GroupSearch.h"

#include "npu/Machine/Arithmetic.h"

#include <algorithm>
#include <string_view>
#include <utility>

using namespace npu;

using Kind = LayerOperand::Kind;

/// Returns all that the plans of `layer` depend on.
static std::vector<int64_t> getSignature(const Layer &layer) {
  std::vector<int64_t> key;
  for (const LayerLoop &loop : layer.loops)
    key.insert(key.end(), {loop.letter, loop.extent, loop.isReduction});
  for (const LayerOperand &operand : layer.operands) {
    key.insert(key.end(),
               {-1, int64_t(operand.kind), operand.elementBytes,
                operand.offsetBytes, operand.isConstant, operand.isInSram});
    for (const OperandDim &dim : operand.dims)
      key.insert(key.end(), {dim.loop, dim.kernelLoop, dim.slide.stride,
                             dim.slide.dilation, dim.slide.pad,
                             dim.slide.extent, dim.strideBytes});
  }
  for (const Stage &stage : layer.stages) {
    key.insert(key.end(), {-2, stage.ops, stage.isSerial, stage.onlyNarrows,
                           stage.canRunInPlace, stage.isConvolution,
                           stage.isMatrix() ? stage.matrix->operation : -1});
    for (const std::vector<int> *list :
         {&stage.operands, &stage.loops, &stage.indexedLoops})
      key.insert(key.end(), list->begin(), list->end());
    key.push_back(stage.asserts);
  }
  return key;
}

GroupPlanner::GroupPlanner(const Graph &graph, const PlanOptions &options,
                           const Target &target)
    : graph(graph), options(options), target(target) {
  std::map<std::vector<int64_t>, int> seen;
  for (const Layer &layer : graph.layers) {
    kinds.push_back(
        seen.try_emplace(getSignature(layer), kinds.size()).first->second);
    leastMatrixCycles.push_back(
        getLeastComputeCost(layer, target).matrixCycles);
  }
}

bool GroupPlanner::isRing(int index, const GroupContext &context) const {
  const GraphTensor &tensor = graph.tensors[index];
  return context.size() > 1 && tensor.isFree && tensor.writers.size() == 1 &&
         tensor.writers.front() >= context.first &&
         graph.getLastUse(index) < context.end;
}

OperandSet GroupPlanner::getPlacement(int index,
                                      const GroupContext &context) const {
  OperandSet placement = 0;
  const std::vector<LayerOperand> &operands = graph.layers[index].operands;
  for (size_t i = 0; i < operands.size(); ++i)
    if (int tensor = operands[i].tensor;
        tensor >= 0 && (context.isResident(tensor) || isRing(tensor, context)))
      placement |= OperandSet{1} << i;
  return placement;
}

Layer GroupPlanner::place(int index, OperandSet placement) const {
  Layer layer = graph.layers[index];
  for (size_t i = 0; i < layer.operands.size(); ++i)
    layer.operands[i].isInSram |= placement >> i & 1;
  return layer;
}

int64_t GroupPlanner::getLowerBound(const GroupContext &context) const {
  LayerCost cost;
  std::vector<int> moved;
  for (int index = context.first; index < context.end; ++index) {
    cost.compute.matrixCycles += leastMatrixCycles[index];

    const Layer &layer = graph.layers[index];
    OperandSet placement = getPlacement(index, context);
    for (size_t i = 0; i < layer.operands.size(); ++i) {
      const LayerOperand &operand = layer.operands[i];
      if (operand.kind == Kind::Local || placement >> i & 1 ||
          std::ranges::contains(moved, operand.tensor))
        continue;
      moved.push_back(operand.tensor);
      int64_t bytes = operand.elementBytes;
      for (const OperandDim &dim : operand.dims)
        bytes *= dim.loop == kNoLoop ? dim.slide.extent
                                     : std::min(dim.slide.extent,
                                                layer.loops[dim.loop].extent *
                                                    layer.getKernelExtent(dim));
      cost.dramBytes += bytes;
    }
  }
  cost.dmaCycles = cost.dramBytes / target.dram_bytes_per_cycle;
  cost.computeCycles = cost.compute.matrixCycles;
  cost.finish(0, 0, options.isSerial(), target);
  return cost.getScore();
}

//===----------------------------------------------------------------------===//
// One layer
//===----------------------------------------------------------------------===//

PlannedGroup GroupPlanner::planSingle(const GroupContext &context) {
  // A plan that had more room and did not need it is as good with less.
  OperandSet placement = getPlacement(context.first, context);
  auto &known = singles[{kinds[context.first], placement}];
  auto found = std::ranges::find_if(known, [&](const auto &entry) {
    return entry.first == context.budgetBytes ||
           (entry.first > context.budgetBytes &&
            (entry.second.cost.sramBytes <= context.budgetBytes ||
             entry.second.cost.sramBytes > entry.first));
  });
  if (found == known.end())
    found = known.emplace(known.end(), context.budgetBytes,
                          planLayer(place(context.first, placement),
                                    context.budgetBytes, options, target));
  return {context.first, {}, {found->second}, {}, found->second.cost};
}

void GroupPlanner::deepen(PlannedGroup &group,
                          const GroupContext &context) const {
  if (group.layers.size() > 1)
    return;
  PlannedLayer &planned = group.layers.front();
  planned =
      deepenPlan(place(context.first, getPlacement(context.first, context)),
                 planned.plan, context.budgetBytes, options, target);
  group.cost = planned.cost;
}

//===----------------------------------------------------------------------===//
// Several layers
//===----------------------------------------------------------------------===//

bool GroupPlanner::mayExtendBack(int first, int end) const {
  constexpr int kMaxLayers = 16;
  if (!options.fuse || end - first > kMaxLayers ||
      graph.followsBarrier[first + 1])
    return false;
  // The last layer alone may write a part of a tensor, if none reads the rest.
  for (int index : {first, end - 1}) {
    for (const LayerOperand &operand : graph.layers[index].operands) {
      if (operand.kind != Kind::Input)
        continue;
      const std::vector<int> &writers = graph.tensors[operand.tensor].writers;
      if (std::binary_search(writers.begin(), writers.end(), end - 1))
        return false;
    }
  }
  // Each layer feeds a later one, and what it writes is its alone.
  bool feeds = false;
  for (const LayerOperand &operand : graph.layers[first].operands) {
    if (operand.kind != Kind::Output)
      continue;
    const GraphTensor &tensor = graph.tensors[operand.tensor];
    if (tensor.writers.size() > 1 || !operand.isPrefix)
      return false;
    feeds |= !tensor.readers.empty() && tensor.readers.front() < end;
  }
  return feeds;
}

/// Appends loops to `plan` that cut the rest of `layer` into accumulators of at
/// most `limitBytes`, outer loops first.
static void cutAccumulator(const Layer &layer, int64_t limitBytes,
                           const Target &target, LayerPlan &plan) {
  const LayerOperand &sums =
      layer.operands[layer.getMainStage().operands.back()];
  Nest nest(layer, plan);
  int64_t bytes = sums.elementBytes;
  for (const OperandDim &dim : sums.dims)
    bytes *= nest.tile[dim.loop];
  for (const OperandDim &dim : sums.dims) {
    if (bytes <= limitBytes || nest.isTiledAt(dim.loop, nest.depth))
      continue;
    int64_t extent = nest.tile[dim.loop],
            grain = &dim == &sums.dims.back() ? target.lanes : 1;
    int64_t most =
        std::max<int64_t>(limitBytes / (bytes / extent) / grain, 1) * grain;
    int64_t size = roundUp(ceilDiv(extent, ceilDiv(extent, most)), grain);
    if (size >= extent)
      continue;
    plan.loops.push_back({layer.loops[dim.loop].letter, size});
    bytes = bytes / extent * size;
  }
}

size_t GroupPlanner::PartKeyHash::operator()(const PartKey &key) const {
  return std::hash<std::string_view>()(
      {reinterpret_cast<const char *>(key.data()), sizeof(key)});
}

const GroupPlanner::Part &GroupPlanner::getPart(int index, OperandSet placement,
                                                const Member &member,
                                                size_t numShared,
                                                int64_t accumulatorBytes) {
  PartKey key{kinds[index], int32_t(placement), int32_t(accumulatorBytes)};
  for (size_t level = 0; level < numShared; ++level) {
    const auto &[loop, rows] = member.cuts[level];
    key[3 * level + 3] = loop;
    key[3 * level + 4] = rows.getSize();
    key[3 * level + 5] = rows.step;
  }
  auto [entry, isNew] = parts.try_emplace(key);
  Part &part = entry->second;
  if (!isNew)
    return part;

  Layer layer = place(index, placement);
  for (size_t level = 0; level < numShared; ++level) {
    const auto &[loop, rows] = member.cuts[level];
    part.plan.loops.push_back(
        {layer.loops[loop].letter, rows.getSize(), rows.step});
  }
  int sums = layer.getMainStage().operands.back();
  if (Nest(layer, part.plan).needsBuffer(sums) &&
      layer.operands[sums].kind == Kind::Local)
    cutAccumulator(layer, accumulatorBytes, target, part.plan);

  Nest nest(layer, part.plan);
  std::vector<StagingCost> stagings;
  for (size_t i = 0; i < layer.operands.size(); ++i) {
    const LayerOperand &operand = layer.operands[i];
    bool isLocal = operand.kind == Kind::Local;
    int level = isLocal ? nest.depth : numShared;
    while (!isLocal && level && !operand.dependsOn(nest.loops[level - 1]))
      --level;
    // Three accumulators let the matrix engine run on past a slow rescale.
    Staging staging{nest.getLetter(level),
                    !level                      ? 1
                    : options.getSlots(operand) ? options.slots
                    : isLocal                   ? 3
                                                : 2,
                    level == int(numShared) &&
                        nest.findRollingDim(operand, level) >= 0};
    part.plan.stagings.push_back(nest.needsBuffer(i) ? staging : Staging());
    stagings.push_back(
        getStagingCost(nest, i, part.plan.stagings.back(), target));
    if (isLocal)
      part.accumulatorBytes = std::exchange(stagings.back().sramBytes, 0);
  }
  part.cost = combineCosts(nest, getComputeCost(nest, stagings.data(), target),
                           stagings.data(), options.isSerial(), target);
  part.tiles = nest.countSteps(nest.depth);
  return part;
}

std::optional<PlannedGroup> GroupPlanner::plan(const GroupContext &context) {
  return context.size() == 1 ? planSingle(context)
                             : Search(*this, context).run();
}

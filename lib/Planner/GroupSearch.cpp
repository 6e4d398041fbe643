//===- GroupSearch.cpp - Finds the best plan for a run of layers ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// Any parallel loop of the last layer may be shared, if it maps back through
// the others: rows give stripes, columns strips, and channels slices.

#include "GroupSearch.h"

#include "npu/Machine/Arithmetic.h"

#include <numeric>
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
    key.insert(key.end(),
               {-2, stage.ops, stage.onlyNarrows, stage.isConvolution,
                stage.isMatrix() ? stage.matrix->operation : -1});
    for (const std::vector<int> *list :
         {&stage.operands, &stage.loops, &stage.indexedLoops})
      key.insert(key.end(), list->begin(), list->end());
  }
  return key;
}

GroupPlanner::GroupPlanner(const Graph &graph, const PlanOptions &options,
                           const Target &target)
    : graph(graph), options(options), target(target) {
  std::map<std::vector<int64_t>, int> seen;
  for (const Layer &layer : graph.layers)
    kinds.push_back(
        seen.try_emplace(getSignature(layer), kinds.size()).first->second);
}

bool GroupPlanner::isRing(int index, const GroupContext &context) const {
  const GraphTensor &tensor = graph.tensors[index];
  return context.end - context.first > 1 && tensor.isFree &&
         tensor.writers.size() == 1 &&
         tensor.writers.front() >= context.first &&
         graph.getLastUse(index) < context.end;
}

uint32_t GroupPlanner::getPlacement(int index,
                                    const GroupContext &context) const {
  uint32_t placement = 0;
  for (const LayerOperand &operand : graph.layers[index].operands)
    placement = placement << 1 |
                (operand.tensor >= 0 && (context.isResident(operand.tensor) ||
                                         isRing(operand.tensor, context)));
  return placement;
}

Layer GroupPlanner::place(int index, const GroupContext &context) const {
  Layer layer = graph.layers[index];
  for (LayerOperand &operand : layer.operands)
    operand.isInSram |=
        operand.tensor >= 0 &&
        (context.isResident(operand.tensor) || isRing(operand.tensor, context));
  return layer;
}

//===----------------------------------------------------------------------===//
// One layer
//===----------------------------------------------------------------------===//

PlannedGroup GroupPlanner::planSingle(const GroupContext &context) {
  // A plan that had more room and did not need it is as good with less.
  auto &known =
      singles[{kinds[context.first], getPlacement(context.first, context)}];
  auto found = std::find_if(known.begin(), known.end(), [&](const auto &entry) {
    return entry.first == context.budgetBytes ||
           (entry.first > context.budgetBytes &&
            (entry.second.cost.sramBytes <= context.budgetBytes ||
             entry.second.cost.sramBytes > entry.first));
  });
  if (found == known.end())
    found = known.emplace(known.end(), context.budgetBytes,
                          planLayer(place(context.first, context),
                                    context.budgetBytes, options, target));
  return {context.first, {}, {found->second}, {}, found->second.cost};
}

void GroupPlanner::deepen(PlannedGroup &group,
                          const GroupContext &context) const {
  if (group.layers.size() > 1)
    return;
  PlannedLayer &planned = group.layers.front();
  planned = deepenPlan(place(context.first, context), planned.plan,
                       context.budgetBytes, options, target);
  group.cost = planned.cost;
}

//===----------------------------------------------------------------------===//
// Shared loops
//===----------------------------------------------------------------------===//

bool GroupPlanner::mayExtendBack(int first, int end) const {
  constexpr int kMaxLayers = 16;
  if (!options.fuse || end - first > kMaxLayers || graph.followsHost[first + 1])
    return false;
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

/// Returns true if a window of `dim` lies wholly in padding.
static bool hasEmptyWindows(const Layer &layer, const OperandDim &dim) {
  int64_t kernel = layer.getKernelExtent(dim);
  return !dim.slide.getRows(0, 1, 0, kernel).count ||
         !dim.slide.getRows(layer.loops[dim.loop].extent - 1, 1, 0, kernel)
              .count;
}

std::optional<GroupPlanner::Cuts>
GroupPlanner::propagate(const GroupContext &context, int loop, int64_t size,
                        bool isInnermost, bool lags) const {
  Cuts cuts(context.end - context.first, {kNoLoop, {}});
  cuts.back() = {loop, {0, size, size}};
  for (int index = context.end - 1; index >= context.first; --index) {
    const Layer &layer = graph.layers[index];
    Cut &cut = cuts[index - context.first];
    if (isInnermost && index + 1 < context.end) {
      // A writer that runs a step ahead never keeps its reader waiting.
      cut.rows.end += lags ? cut.rows.step : 0;
      cut.rows.begin = cut.rows.end - cut.rows.step;
    }
    for (const LayerOperand &operand : layer.operands) {
      if (operand.kind == Kind::Output && !isInnermost &&
          index + 1 < context.end && !isRing(operand.tensor, context))
        return std::nullopt;
      if (operand.kind != Kind::Input ||
          graph.tensors[operand.tensor].writers.empty() ||
          graph.tensors[operand.tensor].writers.back() < context.first)
        continue;
      int dim = findDim(operand, cut.loop),
          writer = graph.tensors[operand.tensor].writers.back();
      if (dim < 0 || !operand.isPrefix ||
          hasEmptyWindows(layer, operand.dims[dim]))
        return std::nullopt;
      const std::vector<LayerOperand> &written = graph.layers[writer].operands;
      auto output = std::find_if(written.begin(), written.end(),
                                 [&](const LayerOperand &other) {
                                   return other.tensor == operand.tensor;
                                 });
      Cut needed{output->dims[dim].loop,
                 getNeededRows(layer, operand.dims[dim], cut.rows)};
      Cut &have = cuts[writer - context.first];
      if (have.loop == kNoLoop)
        have = needed;
      if (have.loop != needed.loop || have.rows.step != needed.rows.step)
        return std::nullopt;
      have.rows = {std::min(have.rows.begin, needed.rows.begin),
                   std::max(have.rows.end, needed.rows.end), have.rows.step};
    }
  }

  // The first step is the one in which the layer that is furthest ahead starts.
  int64_t lead = 0;
  for (const Cut &cut : cuts)
    lead = std::max(
        lead, isInnermost
                  ? ceilDiv(std::max<int64_t>(cut.rows.begin, 0), cut.rows.step)
                  : 0);
  for (Cut &cut : cuts) {
    cut.rows.begin -= lead * cut.rows.step;
    cut.rows.end -= lead * cut.rows.step;
  }
  return cuts;
}

bool GroupPlanner::canReplace(const GroupContext &context,
                              const std::vector<Cuts> &cuts) const {
  for (auto [tensor, old] : context.replaced) {
    int writer = graph.tensors[tensor].writers.front();
    const Cut &written = cuts.back()[writer - context.first];
    const std::vector<LayerOperand> &operands = graph.layers[writer].operands;
    auto isOld = [old = old](const LayerOperand &operand) {
      return operand.tensor == old;
    };
    int dim = findDim(*std::find_if(operands.begin(), operands.end(), isOld),
                      written.loop);
    // The other readers, all earlier, must be done with the rows that it
    // writes.
    for (int index = context.first; index < writer; ++index) {
      const Cut &cut = cuts.back()[index - context.first];
      for (const LayerOperand &operand : graph.layers[index].operands) {
        if (!isOld(operand))
          continue;
        if (cuts.size() > 1 || operand.kind != Kind::Input ||
            !operand.isPrefix || findDim(operand, cut.loop) != dim)
          return false;
        Stripe read =
            getNeededRows(graph.layers[index], operand.dims[dim], cut.rows);
        if (read.step != written.rows.step ||
            read.begin + read.step < written.rows.end)
          return false;
      }
    }
  }
  return true;
}

//===----------------------------------------------------------------------===//
// Costs
//===----------------------------------------------------------------------===//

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

const GroupPlanner::Part &GroupPlanner::getPart(int index,
                                                const GroupContext &context,
                                                const std::vector<Cuts> &cuts,
                                                int64_t accumulatorBytes) {
  std::array<int64_t, 12> key{kinds[index], getPlacement(index, context),
                              accumulatorBytes};
  size_t next = 3;
  for (const Cuts &level : cuts) {
    const Cut &cut = level[index - context.first];
    for (int64_t value :
         {int64_t{cut.loop}, cut.rows.end - cut.rows.begin, cut.rows.step})
      key[next++] = value;
  }
  auto [entry, isNew] = parts.try_emplace(key);
  Part &part = entry->second;
  if (!isNew)
    return part;

  Layer layer = place(index, context);
  for (const Cuts &level : cuts) {
    const Cut &cut = level[index - context.first];
    part.plan.loops.push_back({layer.loops[cut.loop].letter,
                               cut.rows.end - cut.rows.begin, cut.rows.step});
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
    int level = isLocal ? nest.depth : cuts.size();
    while (!isLocal && level && !operand.dependsOn(nest.loops[level - 1]))
      --level;
    // Three accumulators let the matrix engine run on past a slow rescale.
    Staging staging{nest.getLetter(level),
                    !level          ? 1
                    : options.slots ? options.slots
                    : isLocal       ? 3
                                    : 2,
                    level == int(cuts.size()) &&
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

bool GroupPlanner::tryCuts(const GroupContext &context,
                           const std::vector<Cuts> &cuts, bool lags,
                           std::optional<PlannedGroup> &best) {
  if (!canReplace(context, cuts))
    return true;
  PlannedGroup group{context.first,
                     {},
                     std::vector<PlannedLayer>(context.end - context.first),
                     {},
                     {}};
  std::vector<Member> members;
  for (const Cuts &level : cuts) {
    int64_t steps = 0;
    for (size_t i = 0; i < level.size(); ++i) {
      const auto &[loop, rows] = level[i];
      const LayerLoop &own = graph.layers[context.first + i].loops[loop];
      group.layers[i].plan.loops.push_back(
          {own.letter, rows.end - rows.begin, rows.step, rows.begin});
      if (&level == &cuts.back() || i + 1 == level.size())
        steps = std::max(steps, ceilDiv(own.extent - rows.begin, rows.step));
    }
    group.steps.push_back(steps);
  }
  for (int index = context.first; index < context.end; ++index) {
    members.push_back(
        {&graph.layers[index], &group.layers[index - context.first].plan});
    for (const LayerOperand &operand : graph.layers[index].operands)
      if (operand.kind == Kind::Output && isRing(operand.tensor, context))
        group.rings.push_back(operand.tensor);
  }
  int64_t ringBytes = 0;
  for (int tensor : group.rings)
    ringBytes += Ring(members, cuts.size(), tensor).getSizeBytes(target);
  if (ringBytes > context.budgetBytes)
    return false;

  int64_t steps = std::accumulate(group.steps.begin(), group.steps.end(),
                                  int64_t{1}, std::multiplies<>());
  // The largest accumulators that fit make the fewest commands.
  for (int64_t rows : {256, 128, 64, 32}) {
    int64_t limitBytes = rows * target.lanes * sizeof(int32_t);
    LayerCost cost;
    int64_t accumulatorBytes = 0, matrixPath = 0;
    for (int index = context.first; index < context.end; ++index) {
      const Part &part = getPart(index, context, cuts, limitBytes);
      const ComputeCost &compute = part.cost.compute;
      cost += part.cost;
      accumulatorBytes = std::max(accumulatorBytes, part.accumulatorBytes);
      if (compute.matrixCycles)
        matrixPath += std::max(compute.matrixCycles, compute.vectorCycles);
      // The next layer starts only once the last tile of this one is through.
      if (!lags && index + 1 < context.end)
        matrixPath +=
            compute.vectorCycles * std::min(steps, part.tiles) / part.tiles / 2;
    }
    cost.sramBytes += ringBytes + accumulatorBytes;
    if (cost.sramBytes - accumulatorBytes > context.budgetBytes)
      return false;
    if (cost.sramBytes > context.budgetBytes)
      continue;

    cost.computeCycles =
        options.isSerial()
            ? cost.compute.matrixCycles + cost.compute.vectorCycles
            : std::max(matrixPath, cost.compute.vectorCycles);
    cost.controlCycles = cost.compute.commands * target.launch_cycles +
                         steps * target.submit_cycles;
    cost.finish(cost.computeCycles / steps, options.isSerial(), target);
    if (best && best->cost.getScore() <= cost.getScore())
      return true;
    for (size_t i = 0; i < group.layers.size(); ++i) {
      const Part &part = getPart(context.first + i, context, cuts, limitBytes);
      LayerPlan plan = part.plan;
      std::copy_n(group.layers[i].plan.loops.begin(), cuts.size(),
                  plan.loops.begin());
      group.layers[i] = {plan, part.cost};
    }
    group.cost = cost;
    best = std::move(group);
    return true;
  }
  return false;
}

void GroupPlanner::searchSteps(const GroupContext &context,
                               const std::vector<Cuts> &outer, int loop,
                               std::optional<PlannedGroup> &best) {
  const Layer &last = graph.layers[context.end - 1];
  const std::vector<OperandDim> &dims =
      last.operands[last.getMainStage().operands.back()].dims;
  int64_t grain = dims.back().loop == loop ? target.lanes : 1;
  for (bool lags : {false, true}) {
    for (int64_t size = grain; size < last.loops[loop].extent; size *= 2) {
      std::optional<Cuts> inner =
          propagate(context, loop, size, /*isInnermost=*/true, lags);
      if (!inner)
        return;
      std::vector<Cuts> cuts = outer;
      cuts.push_back(std::move(*inner));
      if (!tryCuts(context, cuts, lags, best))
        break;
    }
  }
}

std::optional<PlannedGroup> GroupPlanner::plan(const GroupContext &context) {
  if (context.end - context.first == 1)
    return planSingle(context);

  const Layer &last = graph.layers[context.end - 1];
  std::vector<int> loops;
  for (const OperandDim &dim :
       last.operands[last.getMainStage().operands.back()].dims)
    if (last.loops[dim.loop].extent > 1 &&
        propagate(context, dim.loop, 1, /*isInnermost=*/true, /*lags=*/false))
      loops.push_back(dim.loop);

  // The outermost loop that can be shared, or the innermost. Only where neither
  // fits does the outermost step by one, or the next become strips, around it.
  std::optional<PlannedGroup> best;
  std::vector<Cuts> outer;
  for (size_t i = 0; i < loops.size(); ++i) {
    searchSteps(context, outer, loops[i], best);
    if (i + 1 < loops.size())
      searchSteps(context, outer, loops.back(), best);
    for (int64_t strips : {2, 3, 4, 7}) {
      if (best || i + 1 == loops.size())
        break;
      int64_t size = ceilDiv(last.loops[loops[i + 1]].extent, strips);
      std::vector<Cuts> around = outer;
      if (std::optional<Cuts> cuts =
              propagate(context, loops[i + 1], size, /*isInnermost=*/false,
                        /*lags=*/false)) {
        around.push_back(std::move(*cuts));
        searchSteps(context, around, loops[i], best);
      }
    }
    std::optional<Cuts> each =
        propagate(context, loops[i], 1, /*isInnermost=*/false, /*lags=*/false);
    auto hasHalo = [](const Cut &cut) {
      return cut.rows.end - cut.rows.begin != 1;
    };
    if (!outer.empty() || !each ||
        std::any_of(each->begin(), each->end(), hasHalo) ||
        (best && last.loops[loops[i]].isAxis()))
      break;
    outer.push_back(std::move(*each));
  }
  return best;
}

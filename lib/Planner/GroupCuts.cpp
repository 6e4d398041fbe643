//===- GroupCuts.cpp - Finds the loops that layers can share --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// Any parallel loop of the last layer may be shared, if it maps back through
// the others: rows give stripes, columns strips, and channels slices.

#include "GroupSearch.h"

#include "npu/Machine/Arithmetic.h"

#include <algorithm>
#include <numeric>
#include <utility>

using namespace npu;

using Kind = LayerOperand::Kind;

GroupPlanner::Search::Search(GroupPlanner &planner, const GroupContext &context)
    : planner(planner), graph(planner.graph), context(context) {
  std::vector<int> loaded;
  for (int index = context.first; index < context.end; ++index) {
    group.members.emplace_back(graph.layers[index]);
    placements.push_back(planner.getPlacement(index, context));
    for (const LayerOperand &operand : graph.layers[index].operands) {
      if (operand.kind == Kind::Output &&
          planner.isRing(operand.tensor, context))
        rings.push_back(operand.tensor);
      if (operand.kind != Kind::Input || operand.isConstant ||
          context.isResident(operand.tensor) ||
          context.contains(graph.getWriter(operand.tensor)))
        continue;
      if (std::ranges::count(loaded, operand.tensor) == 1)
        sharedInputs.push_back(operand.tensor);
      loaded.push_back(operand.tensor);
    }
  }
}

bool GroupPlanner::Search::propagate(size_t level, int loop, int64_t size,
                                     bool isInnermost, bool lags) {
  for (Member &member : group.members)
    member.cuts[level] = {};
  group.members.back().cuts[level] = {loop, {0, size, size}};
  int64_t lead = 0;
  for (size_t index = context.size(); index-- > 0;) {
    Member &member = group.members[index];
    Stripe &rows = member.cuts[level].rows;
    bool isLast = index + 1 == context.size();
    if (isInnermost && !isLast) {
      // A writer that runs a step ahead never keeps its reader waiting.
      rows.end += lags ? rows.step : 0;
      rows.begin = rows.end - rows.step;
    }
    for (const LayerOperand &operand : member.layer->operands) {
      // Strips cover only what the group needs of a tensor.
      if (operand.kind == Kind::Output && !isInnermost && !isLast &&
          !planner.isRing(operand.tensor, context))
        return false;
      if (operand.kind == Kind::Local || operand.isConstant)
        continue;
      // The first step is the one in which the first rows of anything are
      // needed.
      Cut needed = member.getRows(operand, level);
      if (isInnermost && needed.index >= 0)
        lead = std::max(lead, (needed.rows.end - 1) / needed.rows.step);
      int writer = graph.getWriter(operand.tensor) - context.first;
      if (operand.kind == Kind::Output ||
          !context.contains(context.first + writer))
        continue;
      if (needed.index < 0 || !operand.isPrefix ||
          member.layer->hasEmptyWindows(operand.dims[needed.index]))
        return false;

      const std::vector<LayerOperand> &written =
          group.members[writer].layer->operands;
      auto output =
          std::ranges::find_if(written, [&](const LayerOperand &other) {
            return other.tensor == operand.tensor;
          });
      needed.index = output->dims[needed.index].loop;
      Cut &have = group.members[writer].cuts[level];
      if (have.index == kNoLoop)
        have = needed;
      if (have.index != needed.index || have.rows.step != needed.rows.step)
        return false;
      have.rows = {std::min(have.rows.begin, needed.rows.begin),
                   std::max(have.rows.end, needed.rows.end), have.rows.step};
    }
  }

  steps.resize(level);
  steps.push_back(0);
  for (Member &member : group.members) {
    auto &[own, rows] = member.cuts[level];
    rows = {rows.begin - lead * rows.step, rows.end - lead * rows.step,
            rows.step};
    if (isInnermost || &member == &group.members.back())
      steps.back() = std::max(
          steps.back(),
          ceilDiv(member.layer->loops[own].extent - rows.begin, rows.step));
  }
  // The strips of a layer that asserts may not leave any of it out.
  for (const Member &member : group.members) {
    const auto &[own, rows] = member.cuts[level];
    if (std::ranges::any_of(member.layer->stages, &Stage::asserts) &&
        (rows.begin > 0 || rows.getSize() < rows.step ||
         rows.end + (steps.back() - 1) * rows.step <
             member.layer->loops[own].extent))
      return false;
  }
  group.numShared = level + 1;
  return true;
}

void GroupPlanner::Search::record(const std::vector<const Part *> &parts,
                                  const LayerCost &cost) {
  best = PlannedGroup{context.first, steps, {}, rings, cost};
  for (size_t index = 0; index < parts.size(); ++index) {
    PlannedLayer &planned = best->layers.emplace_back(
        PlannedLayer{parts[index]->plan, parts[index]->cost});
    for (size_t level = 0; level < group.numShared; ++level)
      planned.plan.loops[level].start =
          group.members[index].cuts[level].rows.begin;
  }
}

LayerCost
GroupPlanner::Search::getRingCost(std::vector<OperandSet> &served) const {
  LayerCost cost;
  for (int tensor : rings)
    cost.sramBytes += Ring(group, tensor).getSizeBytes(planner.target);
  for (int tensor : sharedInputs) {
    if (!group.readsAlike(tensor))
      continue;
    Ring ring(group, tensor);
    StagingCost load = ring.getLoadCost(steps, planner.target);
    cost.sramBytes += ring.getSizeBytes(planner.target);
    cost.fillCycles += load.dmaCycles / load.transfers;
    cost.dmaCycles += load.dmaCycles;
    cost.dramBytes += load.dramBytes;
    cost.descriptors += load.descriptors;
    for (size_t index = 0; index < served.size(); ++index) {
      const std::vector<LayerOperand> &operands =
          group.members[index].layer->operands;
      for (size_t i = 0; i < operands.size(); ++i)
        if (operands[i].tensor == tensor)
          served[index] |= OperandSet{1} << i;
    }
  }
  return cost;
}

LayerCost GroupPlanner::Search::combine(LayerCost cost,
                                        const std::vector<const Part *> &parts,
                                        bool lags) const {
  int64_t numSteps = std::accumulate(steps.begin(), steps.end(), int64_t{1},
                                     std::multiplies<>());
  int64_t firstFillCycles = cost.fillCycles + parts.front()->cost.fillCycles,
          matrixPath = 0;
  for (const Part *const &part : parts) {
    const ComputeCost &compute = part->cost.compute;
    cost += part->cost;
    if (compute.matrixCycles)
      matrixPath += std::max(compute.matrixCycles, compute.vectorCycles);
    // The next layer starts only once the last tile of this one is through.
    // With a lag, that holds it up only as the group starts and ends.
    bool isWaitedFor =
        &part != &parts.back() || !parts.front()->cost.compute.matrixCycles;
    int64_t stalls = !lags && isWaitedFor ? std::min(numSteps, part->tiles) : 1;
    matrixPath += compute.vectorCycles * stalls / part->tiles *
                  (compute.matrixCycles ? 3 : 4) / 4;
  }
  bool isSerial = planner.options.isSerial();
  cost.computeCycles =
      isSerial ? cost.compute.matrixCycles + cost.compute.vectorCycles
               : std::max(matrixPath, cost.compute.vectorCycles);

  // The later layers' weights can load while the first layers start.
  const Stripe &lastRows = group.members.back().cuts[group.getInnermost()].rows;
  int64_t stepCycles = cost.computeCycles / numSteps,
          leadSteps = 1 - lastRows.begin / lastRows.step;
  cost.fillCycles =
      std::max(firstFillCycles, cost.fillCycles - stepCycles * leadSteps / 2);
  cost.finish(stepCycles, numSteps, isSerial, planner.target);
  return cost;
}

bool GroupPlanner::Search::tryCuts(bool lags) {
  for (auto [tensor, old] : context.replaced) {
    int writer = graph.getWriter(tensor);
    const Layer &layer = graph.layers[writer];
    if (!group.mayOverwrite(writer - context.first,
                            layer.operands[layer.stages.back().operands.back()],
                            old))
      return true;
  }
  std::vector<OperandSet> served = placements;
  LayerCost ringCost = getRingCost(served);
  if (ringCost.sramBytes > context.budgetBytes)
    return false;

  // Large accumulators make few commands, and small ones short stalls. Go down
  // from the largest that fit for as long as that helps.
  std::vector<const Part *> parts(context.size());
  std::optional<int64_t> lastScore;
  for (int64_t rows : {256, 128, 64, 32}) {
    int64_t accumulatorBytes = 0;
    for (size_t index = 0; index < parts.size(); ++index) {
      parts[index] = &planner.getPart(
          context.first + index, served[index], group.members[index],
          group.numShared, rows * planner.target.lanes * sizeof(int32_t));
      accumulatorBytes =
          std::max(accumulatorBytes, parts[index]->accumulatorBytes);
    }
    LayerCost cost = combine(ringCost, parts, lags);
    if (cost.sramBytes > context.budgetBytes)
      return false;
    cost.sramBytes += accumulatorBytes;
    if (cost.sramBytes > context.budgetBytes)
      continue;
    if (!best || cost.getScore() < best->cost.getScore())
      record(parts, cost);
    if (cost.getScore() >= lastScore.value_or(INT64_MAX))
      break;
    lastScore = cost.getScore();
  }
  return lastScore.has_value();
}

void GroupPlanner::Search::searchSteps(size_t level, int loop) {
  const Layer &last = *group.members.back().layer;
  const std::vector<OperandDim> &dims =
      last.operands[last.getMainStage().operands.back()].dims;
  int64_t grain = dims.back().loop == loop ? planner.target.lanes : 1;
  int64_t extent = last.loops[loop].extent;
  for (bool lags : {false, true}) {
    for (int64_t most = grain; most < extent; most *= 2) {
      // Steps of equal size overlap best.
      int64_t size = roundUp(ceilDiv(extent, ceilDiv(extent, most)), grain);
      if (!propagate(level, loop, size, /*isInnermost=*/true, lags) ||
          !tryCuts(lags))
        break;
    }
  }
}

std::optional<PlannedGroup> GroupPlanner::Search::run() {
  const Layer &last = *group.members.back().layer;
  std::vector<int> loops;
  for (const OperandDim &dim :
       last.operands[last.getMainStage().operands.back()].dims)
    if (last.loops[dim.loop].extent > 1 &&
        propagate(0, dim.loop, 1, /*isInnermost=*/true, /*lags=*/false))
      loops.push_back(dim.loop);

  // Step along the outermost loop that can be shared, or along the innermost.
  // If nothing fits, cut the next loop into strips. A batch can go around all
  // that.
  auto hasHalo = [](const Member &member) {
    return member.cuts[0].rows.getSize() != 1;
  };
  for (size_t level = 0; level < std::min(loops.size(), kMaxSharedLoops - 1);
       ++level) {
    std::optional<PlannedGroup> outer = std::exchange(best, std::nullopt);
    searchSteps(level, loops[level]);
    if (level + 1 < loops.size()) {
      searchSteps(level, loops.back());
      for (int64_t strips : {2, 3, 4, 7, 14})
        if (int loop = loops[level + 1];
            !best &&
            propagate(level, loop, ceilDiv(last.loops[loop].extent, strips),
                      false, false))
          searchSteps(level + 1, loops[level]);
    }
    if (outer && (!best || outer->cost.getScore() <= best->cost.getScore()))
      best = std::move(outer);
    if ((best && last.loops[loops[0]].isAxis()) ||
        !propagate(0, loops[0], 1, false, false) ||
        std::ranges::any_of(group.members, hasHalo))
      break;
  }
  return std::move(best);
}

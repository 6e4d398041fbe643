//===- Group.cpp - Layers that run step by step together ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Planner/Group.h"

#include "npu/Machine/Arithmetic.h"
#include "npu/Machine/Transfer.h"

#include <algorithm>
#include <map>
#include <numeric>

using namespace npu;

using Kind = LayerOperand::Kind;

Member::Member(const Layer &layer, const LayerPlan &plan) : layer(&layer) {
  for (size_t level = 0; level < plan.countShared(); ++level) {
    const TiledLoop &loop = plan.loops[level];
    cuts[level] = {layer.findLoop(loop.letter),
                   {loop.start, loop.start + loop.size, loop.step}};
  }
}

Cut Member::getRows(const LayerOperand &operand, size_t level) const {
  const auto &[loop, outputs] = cuts[level];
  for (size_t index = 0; index < operand.dims.size(); ++index) {
    const OperandDim &dim = operand.dims[index];
    if (dim.loop != loop)
      continue;
    int64_t begin = outputs.begin * dim.slide.stride - dim.slide.pad;
    int64_t rows =
        dim.slide.getSpan(outputs.getSize(), layer->getKernelExtent(dim));
    return {int(index), {begin, begin + rows, outputs.step * dim.slide.stride}};
  }
  return {-1, {}};
}

bool Group::mayOverwrite(size_t writer, const LayerOperand &output,
                         int tensor) const {
  Cut written = members[writer].getRows(output, getInnermost());
  for (size_t index = 0; index <= writer; ++index) {
    for (const LayerOperand &operand : members[index].layer->operands) {
      if (operand.tensor != tensor || &operand == &output)
        continue;
      // A halo that is computed again would find its input gone.
      for (size_t level = 0; level < numShared; ++level) {
        Cut read = members[index].getRows(operand, level),
            own = members[writer].getRows(output, level);
        if (!operand.isPrefix || read.index != own.index ||
            read.rows.step != own.rows.step ||
            (level < getInnermost() &&
             (read.rows.begin < own.rows.end - own.rows.step ||
              own.rows.getSize() != own.rows.step)))
          return false;
      }
      Stripe read = members[index].getRows(operand, getInnermost()).rows;
      if (read.begin + read.step < written.rows.end)
        return false;
    }
  }
  return true;
}

bool Group::readsAlike(int tensor) const {
  std::array<Cut, kMaxSharedLoops> first;
  for (const Member &member : members) {
    for (const LayerOperand &operand : member.layer->operands) {
      for (size_t level = 0; operand.tensor == tensor && level < numShared;
           ++level) {
        Cut cut = member.getRows(operand, level);
        if (!operand.isPrefix || cut.index < 0 ||
            member.layer->hasEmptyWindows(operand.dims[cut.index]))
          return false;
        if (first[level].index < 0)
          first[level] = cut;
        if (cut.index != first[level].index ||
            cut.rows.step != first[level].rows.step)
          return false;
      }
    }
  }
  return true;
}

//===----------------------------------------------------------------------===//
// Ring
//===----------------------------------------------------------------------===//

Ring::Ring(const Group &group, int tensor) {
  size_t innermost = group.getInnermost();
  for (const Member &member : group.members) {
    for (const LayerOperand &used : member.layer->operands) {
      if (used.tensor != tensor)
        continue;
      for (size_t dim = 0; dim < used.dims.size(); ++dim)
        extents[dim] = std::max(extents[dim], used.dims[dim].slide.extent);
      for (size_t level = 0; level < group.numShared; ++level) {
        Cut cut = member.getRows(used, level);
        Stripe &rows = cuts[level].rows;
        if (!operand)
          cuts[level] = cut;
        rows = {std::min(rows.begin, cut.rows.begin),
                std::max(rows.end, cut.rows.end), rows.step};
      }
      operand = operand ? operand : &used;
    }
  }

  // A load runs one step ahead.
  Stripe &fresh = cuts[innermost].rows;
  shape = extents;
  for (size_t level = 0; level < group.numShared; ++level) {
    int64_t ahead =
        level == innermost && operand->kind == Kind::Input ? fresh.step : 0;
    shape[cuts[level].index] = std::min(cuts[level].rows.getSize() + ahead,
                                        extents[cuts[level].index]);
  }
  wrapDim = cuts[innermost].index;
  fresh.begin = fresh.end - fresh.step;
}

int64_t Ring::getSizeBytes(const Target &target) const {
  return roundUp(std::accumulate(shape.begin(),
                                 shape.begin() + operand->dims.size(),
                                 operand->elementBytes, std::multiplies<>()),
                 target.getSramAlignBytes());
}

StagingCost Ring::getLoadCost(const std::vector<int64_t> &steps,
                              const Target &target) const {
  Transfer transfer(operand->elementBytes);
  int64_t strideBytes = operand->elementBytes,
          rows = std::min(cuts[steps.size() - 1].rows.step, shape[wrapDim]);
  for (int dim = operand->dims.size() - 1; dim >= 0; --dim) {
    transfer.addLevel({dim == wrapDim ? rows : shape[dim],
                       operand->dims[dim].strideBytes, strideBytes});
    if (shape[dim] < extents[dim])
      transfer.dramOffset =
          std::gcd(transfer.dramOffset, operand->dims[dim].strideBytes);
    strideBytes *= shape[dim];
  }
  TransferCost one = estimateCost(transfer, target);
  StagingCost cost;
  cost.transfers =
      std::accumulate(steps.begin(), steps.end() - 1,
                      ceilDiv(extents[wrapDim], rows), std::multiplies<>());
  cost.descriptors = cost.transfers * one.descriptors;
  cost.dmaCycles = cost.transfers * one.cycles;
  cost.dramBytes = cost.transfers * transfer.getSizeBytes();
  return cost;
}

//===----------------------------------------------------------------------===//
// Plans that people write
//===----------------------------------------------------------------------===//

namespace {
using Problem = std::optional<std::string>;

class GroupChecker {
public:
  GroupChecker(const Group &group, const std::vector<int64_t> &steps,
               const std::vector<int> &rings)
      : group(group), steps(steps), rings(rings) {}

  Problem checkInput(const Member &reader, const LayerOperand &read,
                     bool isServed) const;
  Problem checkOutput(size_t writer, const LayerOperand &written);

  bool isWritten(int tensor) const { return writers.contains(tensor); }

private:
  bool isRing(int tensor) const { return std::ranges::contains(rings, tensor); }

  const Group &group;
  const std::vector<int64_t> &steps;
  const std::vector<int> &rings;
  std::map<int, std::pair<const Member *, const LayerOperand *>> writers;
};
} // namespace

Problem GroupChecker::checkInput(const Member &reader, const LayerOperand &read,
                                 bool isServed) const {
  auto writer = writers.find(read.tensor);
  if (writer == writers.end()) {
    if (isRing(read.tensor))
      return "a layer reads a buffer of the group that nothing has written";
    if (isServed &&
        (!group.readsAlike(read.tensor) ||
         Ring(group, read.tensor).cuts[group.getInnermost()].rows.begin > 0))
      return "an input has no buffer, and no ring can serve all of its readers";
    return std::nullopt;
  }
  if (isServed || !group.readsAlike(read.tensor))
    return "a layer steps through a tensor otherwise than the layer that "
           "writes it";
  for (size_t level = 0; level < group.numShared; ++level) {
    Stripe have = writer->second.first->getRows(*writer->second.second, level)
                      .rows,
           need = reader.getRows(read, level).rows;
    if (need.end > have.end ||
        (level < group.getInnermost() && need.begin < have.begin))
      return "a layer reads rows that have not been written yet";
  }
  return std::nullopt;
}

Problem GroupChecker::checkOutput(size_t writer, const LayerOperand &written) {
  if (!writers.try_emplace(written.tensor, &group.members[writer], &written)
           .second ||
      !group.mayOverwrite(writer, written, written.tensor))
    return "a layer overwrites rows that another still needs";
  for (size_t level = 0; level < group.numShared; ++level) {
    auto [dim, rows] = group.members[writer].getRows(written, level);
    bool isInnermost = level == group.getInnermost(),
         isNeededWhole = !isRing(written.tensor);
    if (isInnermost && rows.getSize() != rows.step)
      return "its innermost loop must step by its size in each layer";
    if (dim < 0 || ((isNeededWhole || isInnermost) && rows.begin > 0) ||
        (isNeededWhole && (rows.getSize() < rows.step ||
                           rows.end + (steps[level] - 1) * rows.step <
                               written.dims[dim].slide.extent)))
      return "its steps do not cover the output of each layer";
  }
  return std::nullopt;
}

Problem npu::findProblem(const Group &group,
                         const std::vector<LayerPlan> &plans,
                         const std::vector<int64_t> &steps,
                         const std::vector<int> &rings) {
  GroupChecker checker(group, steps, rings);
  for (size_t index = 0; index < plans.size(); ++index) {
    const Member &member = group.members[index];
    Nest nest(*member.layer, plans[index]);
    for (size_t i = 0; i < member.layer->operands.size(); ++i) {
      const LayerOperand &operand = member.layer->operands[i];
      const Staging &staging = plans[index].stagings[i];
      size_t level = nest.getLevel(staging);
      if (staging.slots &&
          (operand.kind != Kind::Input || checker.isWritten(operand.tensor)) &&
          level < group.numShared)
        return "what the group computes must be buffered inside its shared "
               "loops";
      if (staging.keepsHalo && level < group.numShared)
        return "only the innermost shared loop can keep a halo";
      Problem problem =
          operand.kind == Kind::Input
              ? checker.checkInput(member, operand,
                                   !staging.slots && !operand.isInSram)
          : operand.kind == Kind::Output ? checker.checkOutput(index, operand)
                                         : std::nullopt;
      if (problem)
        return problem;
    }
  }
  return std::nullopt;
}

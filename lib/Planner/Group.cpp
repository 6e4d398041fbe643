//===- Group.cpp - Layers that run step by step together ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Planner/Group.h"

#include "npu/Machine/Arithmetic.h"

#include <map>

using namespace npu;

using Kind = LayerOperand::Kind;

Stripe npu::getNeededRows(const Layer &layer, const OperandDim &dim,
                          const Stripe &outputs) {
  const Slide &slide = dim.slide;
  int64_t begin = outputs.begin * slide.stride - slide.pad;
  return {begin,
          begin + slide.getSpan(outputs.end - outputs.begin,
                                layer.getKernelExtent(dim)),
          outputs.step * slide.stride};
}

int npu::findDim(const LayerOperand &operand, int loop) {
  for (size_t dim = 0; dim < operand.dims.size(); ++dim)
    if (operand.dims[dim].loop == loop)
      return dim;
  return -1;
}

/// Returns the dimension of `operand` that the shared loop at `level` cuts, and
/// the rows of it that `member` touches.
static std::pair<int, Stripe>
getRows(const Member &member, const LayerOperand &operand, size_t level) {
  const TiledLoop &loop = member.plan->loops[level];
  int dim = findDim(operand, member.layer->findLoop(loop.letter));
  Stripe outputs{loop.start, loop.start + loop.size, loop.step};
  return {dim, dim < 0
                   ? outputs
                   : getNeededRows(*member.layer, operand.dims[dim], outputs)};
}

Ring::Ring(const std::vector<Member> &members, size_t numShared, int tensor) {
  Stripe written{};
  for (size_t index = 0; index < members.size(); ++index) {
    for (const LayerOperand &used : members[index].layer->operands) {
      if (used.tensor != tensor)
        continue;
      if (used.kind == Kind::Output) {
        writer = index;
        operand = &used;
        for (const OperandDim &dim : used.dims)
          shape.push_back(dim.slide.extent);
        for (size_t level = 0; level < numShared; ++level) {
          std::tie(wrapDim, written) = getRows(members[index], used, level);
          shape[wrapDim] =
              std::min(shape[wrapDim], written.end - written.begin);
        }
        continue;
      }
      int64_t rows = written.end -
                     getRows(members[index], used, numShared - 1).second.begin;
      shape[wrapDim] =
          std::clamp(rows, shape[wrapDim], operand->dims[wrapDim].slide.extent);
    }
  }
}

int64_t Ring::getSizeBytes(const Target &target) const {
  int64_t bytes = operand->elementBytes;
  for (int64_t size : shape)
    bytes *= size;
  return roundUp(bytes, target.getSramAlignBytes());
}

/// Says why `reader` may not find in `read` what `writer` put in `written`.
static std::optional<std::string>
findProblem(const Member &writer, const LayerOperand &written,
            const Member &reader, const LayerOperand &read, size_t numShared) {
  if (!read.isPrefix || !written.isPrefix)
    return "a tensor that passes between its layers is seen through a view";
  for (size_t level = 0; level < numShared; ++level) {
    auto [dim, have] = getRows(writer, written, level);
    auto [neededDim, need] = getRows(reader, read, level);
    if (dim != neededDim || have.step != need.step)
      return "a layer steps through a tensor otherwise than the layer that "
             "writes it";
    if (need.end > have.end ||
        (level + 1 < numShared && need.begin < have.begin))
      return "a layer reads rows that have not been written yet";
  }
  return std::nullopt;
}

std::optional<std::string> npu::findProblem(const std::vector<Member> &members,
                                            const std::vector<int64_t> &steps,
                                            const std::vector<int> &rings) {
  std::map<int, std::pair<const Member *, const LayerOperand *>> writers;
  auto isRing = [&](int tensor) {
    return std::count(rings.begin(), rings.end(), tensor) != 0;
  };
  for (const Member &member : members) {
    const std::vector<TiledLoop> &loops = member.plan->loops;
    if (size_t(std::count_if(loops.begin(), loops.end(), [](TiledLoop loop) {
          return loop.isShared();
        })) != steps.size())
      return "each layer needs one shared loop for each of its " +
             std::to_string(steps.size()) + " steps";
    for (size_t level = 0; level < steps.size(); ++level)
      if (level + 1 == steps.size() && loops[level].size != loops[level].step)
        return "its innermost loop must step by its size in each layer";

    for (const LayerOperand &operand : member.layer->operands) {
      auto writer = writers.find(operand.tensor);
      if (operand.kind == Kind::Input && writer != writers.end())
        if (auto problem =
                ::findProblem(*writer->second.first, *writer->second.second,
                              member, operand, steps.size()))
          return problem;
      if (operand.kind == Kind::Input && writer == writers.end() &&
          isRing(operand.tensor))
        return "a layer reads a buffer of the group that nothing has written";
      if (operand.kind != Kind::Output)
        continue;
      if (!writers.try_emplace(operand.tensor, &member, &operand).second &&
          isRing(operand.tensor))
        return "two layers write one buffer of the group";
      for (size_t level = 0; level < steps.size(); ++level) {
        auto [dim, rows] = getRows(member, operand, level);
        bool isNeededWhole = !isRing(operand.tensor);
        if (dim < 0 ||
            ((isNeededWhole || level + 1 == steps.size()) && rows.begin > 0) ||
            (isNeededWhole && (rows.end - rows.begin < rows.step ||
                               rows.end + (steps[level] - 1) * rows.step <
                                   operand.dims[dim].slide.extent)))
          return "its steps do not cover the output of each layer";
      }
    }
  }
  return std::nullopt;
}

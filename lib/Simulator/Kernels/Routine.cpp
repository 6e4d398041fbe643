//===- Routine.cpp - The work of a matrix command -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// A command takes three steps. `choosePlan` picks the loop to vectorise and the
// arithmetic. Staging absorbs types, zero points, layouts, padding and rings.
// What is left is a `Reduction` over tables of offsets.

#include "Routine.h"

using namespace npu;
using namespace npu::kernels;

/// Padding and broadcasts can make the staged input far larger than the input.
/// A problem is cut until it needs no more than this, or has a single window.
constexpr double kMaxStagedElements = 1 << 20;

/// Fills `table` with the offsets into `views` of each point of `loops`, which
/// are listed from the innermost out.
template <size_t N>
static void tabulate(std::vector<std::array<int64_t, N>> &table,
                     const std::array<const View *, N> &views,
                     const PerLoop &extents,
                     const std::array<unsigned, 4> &loops) {
  size_t size = 1;
  for (unsigned loop : loops)
    size *= extents[loop];
  table.resize(size);

  table[0] = {};
  size_t numInner = 1;
  for (unsigned loop : loops) {
    std::array<int64_t, N> strides;
    for (size_t v = 0; v < N; ++v)
      strides[v] = views[v]->strides[loop];
    for (size_t inner = 0; inner < numInner; ++inner) {
      std::array<int64_t, N> offsets = table[inner];
      for (int64_t i = 1; i < extents[loop]; ++i) {
        for (size_t v = 0; v < N; ++v)
          offsets[v] += strides[v];
        table[i * numInner + inner] = offsets;
      }
    }
    numInner *= extents[loop];
  }
}

Routine::Part::Part(const Problem &problem, const Plan &plan)
    : input(stageInput(problem, plan)), filter(stageFilter(problem, plan)),
      init(stageInit(problem, plan)), output(stageOutput(problem, plan)),
      kernel(getReductionKernel(
          static_cast<npu_matrix_operation>(problem.command.operation),
          plan.format, plan.laneKind)),
      numLanes(problem.extents[plan.laneLoop]),
      inputZeroPoint(plan.kernelZeroPoint) {
  PerLoop extents = problem.extents;
  extents[plan.laneLoop] = 1;
  extents[NPU_LOOP_C] =
      ceilDiv(extents[NPU_LOOP_C], plan.input.channelsPerLane);
  numGroups = extents[NPU_LOOP_G];
  numFilters = extents[NPU_LOOP_F];
  tabulate<3>(rows, {&input.view, &init.view, &output.view}, extents,
              {NPU_LOOP_W, NPU_LOOP_H, NPU_LOOP_D, NPU_LOOP_N});
  // This order fixes the bits of a float sum, whatever the plan.
  tabulate<2>(taps, {&input.view, &filter.view}, extents,
              {NPU_LOOP_C, NPU_LOOP_S, NPU_LOOP_R, NPU_LOOP_T});
}

void Routine::Part::reduce(const std::byte *inputBase,
                           const std::byte *filterBase,
                           const std::byte *initBase,
                           std::byte *outputBase) const {
  for (int64_t g = 0; g < numGroups; ++g) {
    for (int64_t f = 0; f < numFilters; ++f) {
      auto locate = [&](const Staged &operand) {
        return operand.view.offset + g * operand.view.strides[NPU_LOOP_G] +
               f * operand.view.strides[NPU_LOOP_F];
      };
      kernel({rows, taps, numLanes, inputBase + locate(input),
              filterBase + locate(filter), initBase + locate(init),
              outputBase + locate(output), inputZeroPoint});
    }
  }
}

static void appendParts(std::vector<Routine::Part> &parts,
                        const Problem &problem) {
  Plan plan = choosePlan(problem);
  if (countStagedInput(problem, plan) > kMaxStagedElements) {
    for (unsigned loop = NPU_LOOP_N; loop <= NPU_LOOP_G; ++loop) {
      if (int64_t half = problem.extents[loop] / 2) {
        appendParts(parts, problem.slice(loop, 0, half));
        appendParts(parts,
                    problem.slice(loop, half, problem.extents[loop] - half));
        return;
      }
    }
  }
  parts.emplace_back(problem, plan);
}

Routine::Routine(const npu_matrix_command &command) {
  Problem problem(command);
  appendParts(parts, problem);
  written.include(problem.output, problem.extents);
}

size_t Routine::getMemorySize() const {
  size_t sizeBytes = sizeof(Routine);
  for (const Part &part : parts) {
    sizeBytes += sizeof(Part) + part.rows.size() * sizeof(Reduction::Row) +
                 part.taps.size() * sizeof(Reduction::Tap);
    for (const Staged *operand :
         {&part.input, &part.filter, &part.init, &part.output})
      sizeBytes += operand->copies.getMemorySize();
  }
  return sizeBytes;
}

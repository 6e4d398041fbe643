//===- MatrixEngine.cpp - Computes matrix commands ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// A command takes three steps. `choosePlan` picks the loop to vectorise and the
// arithmetic. `Stager` absorbs types, zero points, layouts, padding and rings.
// What is left is a `Reduction` over tables of offsets.

#include "npu/Simulator/MatrixEngine.h"

#include "Plan.h"
#include "Reduction.h"
#include "Staging.h"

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

struct MatrixEngine::Workspace {
  void solve(const Problem &problem);
  void run(const Problem &problem, const Plan &plan);

  Stager stager;
  std::vector<Reduction::Row> rows;
  std::vector<Reduction::Tap> taps;
};

void MatrixEngine::Workspace::solve(const Problem &problem) {
  Plan plan = choosePlan(problem);
  if (Stager::countInputElements(problem, plan) > kMaxStagedElements) {
    for (unsigned loop = NPU_LOOP_N; loop <= NPU_LOOP_G; ++loop) {
      if (int64_t half = problem.extents[loop] / 2) {
        solve(problem.slice(loop, 0, half));
        solve(problem.slice(loop, half, problem.extents[loop] - half));
        return;
      }
    }
  }
  run(problem, plan);
}

void MatrixEngine::Workspace::run(const Problem &problem, const Plan &plan) {
  View input = stager.stageInput(problem, plan);
  View filter = stager.stageFilter(problem, plan);
  View init = stager.stageInit(problem, plan);
  View output = stager.stageOutput(problem, plan);

  PerLoop extents = problem.extents;
  extents[plan.laneLoop] = 1;
  extents[NPU_LOOP_C] =
      ceilDiv(extents[NPU_LOOP_C], plan.input.channelsPerLane);
  tabulate<3>(rows, {&input, &init, &output}, extents,
              {NPU_LOOP_W, NPU_LOOP_H, NPU_LOOP_D, NPU_LOOP_N});
  // This order fixes the bits of a float sum, whatever the plan.
  tabulate<2>(taps, {&input, &filter}, extents,
              {NPU_LOOP_C, NPU_LOOP_S, NPU_LOOP_R, NPU_LOOP_T});

  ReductionKernel kernel = getReductionKernel(
      static_cast<npu_matrix_operation>(problem.command.operation), plan.format,
      plan.laneKind);
  for (int64_t g = 0; g < extents[NPU_LOOP_G]; ++g) {
    for (int64_t f = 0; f < extents[NPU_LOOP_F]; ++f) {
      auto locate = [&](const View &view) {
        return view.data + g * view.strides[NPU_LOOP_G] +
               f * view.strides[NPU_LOOP_F];
      };
      kernel({rows, taps, problem.extents[plan.laneLoop], locate(input),
              locate(filter), locate(init), locate(output),
              plan.kernelZeroPoint});
    }
  }
  stager.finishOutput(problem, output);
}

MatrixEngine::MatrixEngine() : workspace(std::make_unique<Workspace>()) {}

MatrixEngine::~MatrixEngine() = default;

void MatrixEngine::execute(const npu_matrix_command &command, std::byte *sram) {
  workspace->solve(Problem(command, sram));
}

//===- Staging.cpp - Operands in the form that kernels take ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Staging.h"

#include "Float16.h"

#include <algorithm>
#include <initializer_list>
#include <optional>

using namespace npu;
using namespace npu::kernels;

/// Returns the extents of `loops`, with 1 for every other loop.
static PerLoop selectExtents(const Problem &problem,
                             std::initializer_list<unsigned> loops) {
  PerLoop extents = kUnitExtents;
  for (unsigned loop : loops)
    extents[loop] = problem.extents[loop];
  return extents;
}

static PerLoop getOutputExtents(const Problem &problem) {
  return selectExtents(problem, {NPU_LOOP_N, NPU_LOOP_D, NPU_LOOP_H, NPU_LOOP_W,
                                 NPU_LOOP_G, NPU_LOOP_F});
}

//===----------------------------------------------------------------------===//
// Packs of channels
//===----------------------------------------------------------------------===//

/// Splits C into packs, the last of which may be partly empty.
static PerLoop packExtents(PerLoop extents, const Encoding &encoding) {
  extents[kLoopPack] = encoding.channelsPerLane;
  extents[NPU_LOOP_C] = ceilDiv(extents[NPU_LOOP_C], extents[kLoopPack]);
  return extents;
}

static View packView(View view, const Encoding &encoding) {
  view.strides[kLoopPack] = view.strides[NPU_LOOP_C];
  view.strides[NPU_LOOP_C] *= encoding.channelsPerLane;
  return view;
}

/// Returns whether a kernel can use `view` where it is.
static bool hasForm(const View &view, const PerLoop &extents,
                    const Encoding &encoding, unsigned laneLoop) {
  return encoding.channelsPerLane == 1 &&
         isVerbatim(encoding.type, view.type, encoding.zeroPoint) &&
         (extents[laneLoop] == 1 || view.isContiguousAlong(laneLoop));
}

/// Copies into the packed view `to`. `from` and `extents` are not packed.
static void copyChannels(CopyList &copies, View to, View from, PerLoop extents,
                         const Encoding &encoding) {
  int64_t numPacks = extents[NPU_LOOP_C] / encoding.channelsPerLane;
  int64_t remainder = extents[NPU_LOOP_C] % encoding.channelsPerLane;
  from = packView(from, encoding);
  auto copyPacks = [&](int64_t count, int64_t channels) {
    extents[NPU_LOOP_C] = count;
    extents[kLoopPack] = channels;
    copies.addCopy(to, from, extents, encoding.zeroPoint);
  };
  if (numPacks > 0)
    copyPacks(numPacks, encoding.channelsPerLane);
  if (remainder > 0) {
    to.advance(NPU_LOOP_C, numPacks);
    from.advance(NPU_LOOP_C, numPacks);
    copyPacks(1, remainder);
  }
}

//===----------------------------------------------------------------------===//
// Input
//===----------------------------------------------------------------------===//

namespace {

/// The staged rows of one axis. Output `o` and kernel position `k` read staged
/// row `o * outputStep + k * kernelStep`.
struct AxisLayout {
  AxisLayout(const Problem &problem, const Plan &plan, unsigned axis);

  int64_t numRows, outputStep, kernelStep;
  /// Whether each kernel position has rows of its own. Otherwise the staged
  /// rows are all those from the first window to the last.
  bool isUnrolled;
};

/// Rows of the input that are evenly spaced in SRAM and adjacent once staged.
struct Run {
  int64_t stagedRow, storedRow, storedStep, count;
};

} // namespace

AxisLayout::AxisLayout(const Problem &problem, const Plan &plan,
                       unsigned axis) {
  int64_t outputs = problem.extents[getOutputLoop(axis)];
  int64_t positions = problem.extents[getKernelLoop(axis)];
  outputStep = problem.command.axes[axis].stride;
  kernelStep = problem.command.axes[axis].dilation;
  numRows = (outputs - 1) * outputStep + (positions - 1) * kernelStep + 1;

  // Unrolling skips the rows that no window reads, and makes lanes adjacent.
  isUnrolled = outputs * positions < numRows || outputStep < 0 ||
               kernelStep < 0 ||
               (plan.laneLoop == getOutputLoop(axis) && outputStep != 1);
  if (isUnrolled) {
    numRows = outputs * positions;
    outputStep = 1;
    kernelStep = outputs;
  }
}

/// Appends the runs among the `count` rows `first + i * step`, which are staged
/// from `stagedRow` on. Returns how many of those rows are not padding.
static int64_t appendRuns(std::vector<Run> &runs, const npu_axis &axis,
                          int64_t stagedRow, int64_t first, int64_t step,
                          int64_t count) {
  int64_t numStored = 0;
  for (int64_t i = 0; i < count;) {
    int64_t row = first + i * step;
    auto countWithin = [&](int64_t distance) {
      return step > 0 ? std::min(count - i, ceilDiv(distance, step)) : 1;
    };
    if (row < 0 || row >= axis.input_extent) {
      ++i;
      continue;
    }
    int64_t storedRow = row;
    int64_t length = countWithin(axis.input_extent - row);
    if (axis.ring_rows != 0) {
      storedRow = (axis.ring_start + row) % axis.ring_rows;
      length = std::min(length, countWithin(axis.ring_rows - storedRow));
    }
    runs.push_back({stagedRow + i, storedRow, step, length});
    numStored += length;
    i += length;
  }
  return numStored;
}

/// Finds the runs of one axis. Returns whether any staged row is padding.
static bool findRuns(std::vector<Run> &runs, const Problem &problem,
                     unsigned axis, const AxisLayout &layout) {
  const npu_axis &window = problem.command.axes[axis];
  int64_t first = problem.firstRows[axis];
  if (!layout.isUnrolled)
    return appendRuns(runs, window, 0, first, 1, layout.numRows) <
           layout.numRows;

  int64_t outputs = problem.extents[getOutputLoop(axis)];
  int64_t numStored = 0;
  for (int64_t k = 0; k < problem.extents[getKernelLoop(axis)]; ++k)
    numStored +=
        appendRuns(runs, window, k * outputs, first + k * window.dilation,
                   window.stride, outputs);
  return numStored < layout.numRows;
}

double npu::kernels::countStagedInput(const Problem &problem,
                                      const Plan &plan) {
  double count = 1;
  for (unsigned loop : {NPU_LOOP_N, NPU_LOOP_G, NPU_LOOP_C})
    count *= problem.extents[loop];
  for (unsigned axis = 0; axis < NPU_NUM_AXES; ++axis)
    count *= AxisLayout(problem, plan, axis).numRows;
  return count;
}

/// Returns the input where it is, if a kernel can read it there.
static std::optional<View> viewInput(const Problem &problem, const Plan &plan) {
  View view = problem.input;
  for (unsigned axis = 0; axis < NPU_NUM_AXES; ++axis) {
    const npu_axis &window = problem.command.axes[axis];
    unsigned outputLoop = getOutputLoop(axis), kernelLoop = getKernelLoop(axis);
    int64_t first = problem.firstRows[axis];
    int64_t reach = (problem.extents[outputLoop] - 1) * window.stride +
                    (problem.extents[kernelLoop] - 1) * window.dilation;
    if (window.stride < 0 || window.dilation < 0 || first < 0 ||
        first + reach >= window.input_extent)
      return std::nullopt;
    if (window.ring_rows != 0) {
      first = (window.ring_start + first) % window.ring_rows;
      if (first + reach >= window.ring_rows)
        return std::nullopt;
    }
    view.advance(outputLoop, first);
    view.strides[kernelLoop] = view.strides[outputLoop] * window.dilation;
    view.strides[outputLoop] *= window.stride;
  }
  PerLoop extents = problem.extents;
  extents[NPU_LOOP_F] = 1;
  if (!hasForm(view, extents, plan.input, plan.laneLoop))
    return std::nullopt;
  return view;
}

Staged npu::kernels::stageInput(const Problem &problem, const Plan &plan) {
  if (std::optional<View> view = viewInput(problem, plan))
    return {*view, {}};

  AxisLayout layouts[] = {
      {problem, plan, 0}, {problem, plan, 1}, {problem, plan, 2}};
  std::vector<Run> runs[NPU_NUM_AXES];
  PerLoop extents =
      selectExtents(problem, {NPU_LOOP_N, NPU_LOOP_G, NPU_LOOP_C});
  bool hasPadding = false;
  for (unsigned axis = 0; axis < NPU_NUM_AXES; ++axis) {
    extents[getOutputLoop(axis)] = layouts[axis].numRows;
    hasPadding |= findRuns(runs[axis], problem, axis, layouts[axis]);
  }

  PerLoop packed = packExtents(extents, plan.input);
  View staged = layOut(plan.input.type, packed,
                       packView(problem.input, plan.input), plan.laneLoop);
  CopyList copies;
  // One long fill is quicker than one for each face of the box.
  if (hasPadding)
    copies.addFill(staged, problem.command.pad_bits, problem.input.type, packed,
                   plan.input.zeroPoint);

  auto copyBox = [&](const std::array<Run, NPU_NUM_AXES> &box) {
    View to = staged, from = problem.input;
    for (unsigned axis = 0; axis < NPU_NUM_AXES; ++axis) {
      unsigned loop = getOutputLoop(axis);
      to.advance(loop, box[axis].stagedRow);
      from.advance(loop, box[axis].storedRow);
      from.strides[loop] *= box[axis].storedStep;
      extents[loop] = box[axis].count;
    }
    copyChannels(copies, to, from, extents, plan.input);
  };
  for (const Run &depth : runs[0])
    for (const Run &height : runs[1])
      for (const Run &width : runs[2])
        copyBox({depth, height, width});

  for (unsigned axis = 0; axis < NPU_NUM_AXES; ++axis) {
    int64_t rowBytes = staged.strides[getOutputLoop(axis)];
    staged.strides[getOutputLoop(axis)] = rowBytes * layouts[axis].outputStep;
    staged.strides[getKernelLoop(axis)] = rowBytes * layouts[axis].kernelStep;
  }
  return {staged, std::move(copies)};
}

//===----------------------------------------------------------------------===//
// Filter, init and output
//===----------------------------------------------------------------------===//

static Staged stage(const View &source, PerLoop extents,
                    const Encoding &encoding, unsigned laneLoop) {
  if (hasForm(source, extents, encoding, laneLoop))
    return {source, {}};

  // What is broadcast stays so, except across lanes and within them.
  for (unsigned loop = 0; loop < kNumLoops; ++loop)
    if (source.strides[loop] == 0 && loop != laneLoop && loop != NPU_LOOP_C)
      extents[loop] = 1;
  PerLoop packed = packExtents(extents, encoding);
  Staged staged = {
      layOut(encoding.type, packed, packView(source, encoding), laneLoop), {}};
  // Zeros in the filter cancel whatever the input has past its last channel.
  if (extents[NPU_LOOP_C] % encoding.channelsPerLane != 0)
    staged.copies.addFill(staged.view, 0, encoding.type, packed);
  copyChannels(staged.copies, staged.view, source, extents, encoding);
  return staged;
}

Staged npu::kernels::stageFilter(const Problem &problem, const Plan &plan) {
  if (!problem.hasFilter())
    return {};
  PerLoop extents =
      selectExtents(problem, {NPU_LOOP_G, NPU_LOOP_F, NPU_LOOP_T, NPU_LOOP_R,
                              NPU_LOOP_S, NPU_LOOP_C});
  return stage(problem.filter, extents, plan.filter, plan.laneLoop);
}

static uint64_t getIdentityBits(uint32_t operation, npu_type type) {
  uint64_t signBit = uint64_t{1} << (8 * getSizeBytes(type) - 1);
  if (operation == NPU_MATRIX_POOL_MAX)
    return isFloat(type) ? signBit | kF32Infinity : signBit;
  if (operation == NPU_MATRIX_POOL_MIN)
    return isFloat(type) ? kF32Infinity : signBit - 1;
  return 0;
}

Staged npu::kernels::stageInit(const Problem &problem, const Plan &plan) {
  if (problem.init.type != NPU_TYPE_NONE)
    return stage(problem.init, getOutputExtents(problem), plan.accumulator,
                 plan.laneLoop);

  npu_type type = plan.accumulator.type;
  PerLoop extents = selectExtents(problem, {plan.laneLoop});
  Staged staged = {layOut(type, extents, {}), {}};
  staged.copies.addFill(staged.view,
                        getIdentityBits(problem.command.operation, type), type,
                        extents);
  return staged;
}

Staged npu::kernels::stageOutput(const Problem &problem, const Plan &plan) {
  PerLoop extents = getOutputExtents(problem);
  if (hasForm(problem.output, extents, plan.accumulator, plan.laneLoop))
    return {problem.output, {}};
  Staged staged = {
      layOut(plan.accumulator.type, extents, problem.output, plan.laneLoop),
      {}};
  staged.copies.addCopy(problem.output, staged.view, extents);
  return staged;
}

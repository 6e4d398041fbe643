//===- Plan.cpp - How to compute a matrix command -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Plan.h"

#include <algorithm>

using namespace npu;
using namespace npu::kernels;

static View getView(const npu_matrix_operand &operand) {
  if (operand.type == NPU_TYPE_NONE)
    return {};
  View view = {0, static_cast<npu_type>(operand.type)};
  std::copy_n(operand.strides, NPU_NUM_LOOPS, view.strides.begin());
  return view;
}

Problem::Problem(const npu_matrix_command &command)
    : command(command), input(getView(command.input)),
      filter(getView(command.filter)), init(getView(command.init)),
      output(getView(command.output)) {
  std::copy_n(command.extents, NPU_NUM_LOOPS, extents.begin());
  for (unsigned axis = 0; axis < NPU_NUM_AXES; ++axis)
    firstRows[axis] = -int64_t{command.axes[axis].pad};
}

Problem Problem::slice(unsigned loop, int64_t first, int64_t count) const {
  Problem part = *this;
  part.extents[loop] = count;
  for (View *view : {&part.filter, &part.init, &part.output})
    view->advance(loop, first);
  if (unsigned axis = loop - NPU_LOOP_D; axis < NPU_NUM_AXES)
    part.firstRows[axis] += first * command.axes[axis].stride;
  else
    part.input.advance(loop, first);
  return part;
}

static int64_t getLowest(npu_type type) {
  if (type == NPU_TYPE_U8 || type == NPU_TYPE_U16)
    return 0;
  return -(int64_t{1} << (8 * getSizeBytes(type) - 1));
}

static int64_t getHighest(npu_type type) {
  return getLowest(type) + (int64_t{1} << (8 * getSizeBytes(type))) - 1;
}

/// Returns whether `encoding` holds every value of the integer `type` exactly.
static bool fits(npu_type type, const Encoding &encoding) {
  return getLowest(type) - encoding.zeroPoint >= getLowest(encoding.type) &&
         getHighest(type) - encoding.zeroPoint <= getHighest(encoding.type);
}

/// Returns the plan with the densest format that is exact along `laneLoop`.
static Plan planAlong(unsigned laneLoop, const Problem &problem,
                      const HostFeatures &host) {
  LaneKind kind = laneLoop == NPU_LOOP_F   ? LaneKind::Filters
                  : laneLoop == NPU_LOOP_G ? LaneKind::Groups
                                           : LaneKind::Pixels;
  if (isFloat(problem.output.type)) {
    Encoding f32 = {NPU_TYPE_F32};
    return {laneLoop, kind, Format::F32, f32, f32, f32};
  }

  int64_t inputZero =
      problem.hasFilter() ? problem.command.input_zero_point : 0;
  int64_t filterZero = problem.command.filter_zero_point;
  auto getPlan = [&](Format format, npu_type type, npu_type accumulator) {
    int64_t channels = getSizeBytes(accumulator) / getSizeBytes(type);
    Encoding input = {type, inputZero, channels};
    Encoding filter = {type, filterZero, channels};
    return Plan{laneLoop, kind, format, input, filter, {accumulator}};
  };
  auto isExact = [&](const Plan &plan) {
    return fits(problem.input.type, plan.input) &&
           fits(problem.filter.type, plan.filter);
  };

  if (problem.output.type == NPU_TYPE_I64)
    return getPlan(Format::I64, NPU_TYPE_I64, NPU_TYPE_I64);
  auto withUnsignedInput = [&](Plan plan) {
    plan.input.type = NPU_TYPE_U8;
    plan.input.zeroPoint = getLowest(problem.input.type);
    plan.kernelZeroPoint = inputZero - plan.input.zeroPoint;
    return plan;
  };
  Plan pairs = getPlan(Format::Pairs, NPU_TYPE_I16, NPU_TYPE_I32);
  if (kind == LaneKind::Filters && problem.extents[NPU_LOOP_C] > 1) {
    Plan quads =
        withUnsignedInput(getPlan(Format::Quads, NPU_TYPE_I8, NPU_TYPE_I32));
    if (host.hasQuads && isExact(quads))
      return quads;
    if (isExact(pairs))
      return pairs;
  }
  // An input that has to be transposed is quicker to stage as words.
  if (kind != LaneKind::Filters && problem.hasFilter() && isExact(pairs) &&
      getSizeBytes(problem.input.type) == 1 &&
      problem.input.isContiguousAlong(laneLoop))
    return withUnsignedInput(
        getPlan(Format::Bytes, NPU_TYPE_I32, NPU_TYPE_I32));
  return getPlan(Format::I32, NPU_TYPE_I32, NPU_TYPE_I32);
}

/// Returns roughly the cycles that `plan` spends on each output.
static double estimateCycles(const Plan &plan, const Problem &problem,
                             const HostFeatures &host) {
  constexpr double kCyclesPerTransposedElement = 0.25;
  constexpr double kCyclesToLoadAndStore = 2;
  const PerLoop &extents = problem.extents;

  double taps = ceilDiv(extents[NPU_LOOP_C], plan.input.channelsPerLane);
  for (unsigned axis = 0; axis < NPU_NUM_AXES; ++axis)
    taps *= extents[getKernelLoop(axis)];
  double cyclesPerTap = plan.laneKind == LaneKind::Filters ? 0.5 : 1;
  int64_t numLanes = extents[plan.laneLoop];
  int64_t numVectors =
      ceilDiv(numLanes * getSizeBytes(plan.accumulator.type), host.vectorBytes);
  double cycles =
      (taps * cyclesPerTap + kCyclesToLoadAndStore) * numVectors / numLanes;

  if (!problem.output.isContiguousAlong(plan.laneLoop))
    cycles += kCyclesPerTransposedElement;
  if (plan.laneKind != LaneKind::Filters &&
      !problem.input.isContiguousAlong(plan.laneLoop))
    cycles +=
        kCyclesPerTransposedElement * extents[NPU_LOOP_C] / extents[NPU_LOOP_F];
  return cycles;
}

Plan npu::kernels::choosePlan(const Problem &problem) {
  HostFeatures host = getHostFeatures();
  Plan best = planAlong(NPU_LOOP_G, problem, host);
  double bestCycles = estimateCycles(best, problem, host);
  for (unsigned loop :
       {NPU_LOOP_F, NPU_LOOP_W, NPU_LOOP_H, NPU_LOOP_D, NPU_LOOP_N}) {
    if (problem.extents[loop] == 1)
      continue;
    Plan plan = planAlong(loop, problem, host);
    if (double cycles = estimateCycles(plan, problem, host);
        cycles < bestCycles) {
      best = plan;
      bestCycles = cycles;
    }
  }
  return best;
}

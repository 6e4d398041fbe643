//===- Layer.cpp - A layer as the planner sees it -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Planner/Layer.h"

#include "npu/Machine/Arithmetic.h"

#include <algorithm>
#include <format>
#include <numeric>

using namespace npu;

int64_t LayerOperand::getSizeBytes() const {
  int64_t bytes = elementBytes;
  for (const OperandDim &dim : dims)
    bytes *= dim.slide.extent;
  return bytes;
}

bool LayerOperand::dependsOn(int loop) const {
  return std::ranges::any_of(dims, [&](const OperandDim &dim) {
    return dim.loop == loop || dim.kernelLoop == loop;
  });
}

bool LayerOperand::isSlice() const {
  return tensor >= 0 && std::ranges::all_of(dims, [](const OperandDim &dim) {
           return dim.tensorDim >= 0;
         });
}

int Layer::findLoop(char letter) const {
  for (size_t loop = 0; loop < loops.size(); ++loop)
    if (loops[loop].letter == letter)
      return loop;
  return kNoLoop;
}

Extents Layer::getExtents() const {
  Extents extents;
  extents.fill(1);
  for (size_t loop = 0; loop < loops.size(); ++loop)
    extents[loop] = loops[loop].extent;
  return extents;
}

bool Layer::isReadInReduction(int operand) const {
  const Stage &stage = getMainStage();
  size_t count = stage.numInputs -
                 (stage.isMatrix() && stage.matrix->init.type != NPU_TYPE_NONE);
  return operands[operand].kind == LayerOperand::Kind::Input &&
         std::count(stage.operands.begin(), stage.operands.begin() + count,
                    operand);
}

bool Layer::hasEmptyWindows(const OperandDim &dim) const {
  int64_t kernel = getKernelExtent(dim);
  return !dim.slide.getRows(0, 1, 0, kernel).count ||
         !dim.slide.getRows(loops[dim.loop].extent - 1, 1, 0, kernel).count;
}

bool Layer::skipsRows(const OperandDim &dim) const {
  // Runs shorter than this cost more than the rows between them.
  constexpr int64_t kMinRunBytes = 32;
  return dim.slide.stride > 1 && getKernelExtent(dim) == 1 &&
         dim.slide.pad == 0 && dim.strideBytes >= kMinRunBytes &&
         dim.slide.getSpan(loops[dim.loop].extent, 1) <= dim.slide.extent;
}

//===----------------------------------------------------------------------===//
// Nest
//===----------------------------------------------------------------------===//

Nest::Nest(const Layer &layer) : layer(layer), tile(layer.getExtents()) {
  trips.fill(1);
  position.fill(kMaxLoops);
}

void Nest::append(int loop, int64_t size, int64_t step) {
  int64_t extent = layer.loops[loop].extent;
  tile[loop] = std::min(size, extent);
  trips[loop] = ceilDiv(extent, step);
  rest[loop] =
      std::min(extent - (trips[loop] - 1) * step, tile[loop]) % tile[loop];
  position[loop] = depth;
  loops[depth++] = loop;
  parallelDepth += !layer.loops[loop].isReduction;
}

Nest::Nest(const Layer &layer, const std::vector<int> &order,
           const Extents &sizes)
    : Nest(layer) {
  for (int loop : order)
    if (sizes[loop] < layer.loops[loop].extent)
      append(loop, sizes[loop], sizes[loop]);
}

Nest::Nest(const Layer &layer, const LayerPlan &plan) : Nest(layer) {
  for (const TiledLoop &loop : plan.loops)
    append(layer.findLoop(loop.letter), loop.size,
           loop.isShared() ? loop.step : loop.size);
}

int Nest::getLevel(const Staging &staging) const {
  return staging.loop == Staging::kOutside
             ? 0
             : position[layer.findLoop(staging.loop)] + 1;
}

int64_t Nest::countSteps(int level) const {
  int64_t steps = 1;
  for (int i = 0; i < level; ++i)
    steps *= trips[loops[i]];
  return steps;
}

bool Nest::needsBuffer(int operand) const {
  if (layer.operands[operand].isInSram)
    return false;
  // An output that is in SRAM may hold a tensor that the last stage still
  // reads.
  bool isInPlace = layer.stages.back().canRunInPlace &&
                   !layer.operands[getHolder(operand)].isInSram;
  return !(isDirect() || isInPlace) ||
         operand != layer.getMainStage().operands.back();
}

int Nest::findRollingDim(const LayerOperand &operand, int level) const {
  for (size_t i = 0; level && i < operand.dims.size(); ++i) {
    const OperandDim &dim = operand.dims[i];
    if (dim.loop == loops[level - 1] &&
        dim.slide.getSpan(0, layer.getKernelExtent(dim)) > 0 &&
        !isTiledAt(dim.kernelLoop, level))
      return i;
  }
  return -1;
}

//===----------------------------------------------------------------------===//
// BufferShape
//===----------------------------------------------------------------------===//

BufferShape::BufferShape(const Nest &nest, const LayerOperand &operand,
                         int level, const Staging &staging,
                         const Target &target) {
  int rank = operand.dims.size();
  int rollingDim = staging.keepsHalo ? nest.findRollingDim(operand, level) : -1;
  int64_t pitchGrain = std::lcm(
      target.dma_align_bytes, operand.elementBytes << target.dma_even_strides);
  int64_t strideBytes = operand.elementBytes;
  bool isOneRun = true;
  for (int i = rank - 1; i >= 0; --i) {
    const OperandDim &dim = operand.dims[i];
    bool skips = nest.layer.skipsRows(dim);
    int64_t cover = nest.getCover(dim.loop, level);
    if (dim.loop == kNoLoop)
      sizes[i] = dim.slide.extent;
    else if (skips)
      sizes[i] = cover;
    else
      sizes[i] = std::min(
          dim.slide.getSpan(cover, nest.getCover(dim.kernelLoop, level)),
          dim.slide.extent);
    if (i == rollingDim)
      sizes[i] += (staging.slots - 1) * cover * dim.slide.stride;

    // Where the run ends anyway, a little padding may make the stride legal.
    int64_t dramStrideBytes = dim.strideBytes * (skips ? dim.slide.stride : 1);
    if (isOneRun && sizes[i] > 1 && dramStrideBytes != strideBytes) {
      isOneRun = false;
      int64_t padded = roundUp(strideBytes, pitchGrain);
      if (operand.kind != LayerOperand::Kind::Local && !operand.isConstant &&
          dim.loop != kNoLoop && dramStrideBytes % pitchGrain == 0 &&
          4 * padded <= 5 * strideBytes)
        strideBytes = padded;
    }
    stridesBytes[i] = strideBytes;
    strideBytes *= sizes[i];
  }
  sizeBytes = roundUp(strideBytes, target.getSramAlignBytes());
}

//===----------------------------------------------------------------------===//
// Plans that people write
//===----------------------------------------------------------------------===//

static std::string quote(char letter) {
  return std::string{'\'', letter, '\''};
}

std::optional<std::string> npu::findProblem(const Layer &layer,
                                            const LayerPlan &plan) {
  std::string tiled;
  bool inReduction = false;
  for (const TiledLoop &loop : plan.loops) {
    int index = layer.findLoop(loop.letter);
    if (index == kNoLoop || tiled.contains(loop.letter))
      return quote(loop.letter) + " is no loop of the layer, or is given twice";
    if (inReduction && !layer.loops[index].isReduction)
      return quote(loop.letter) +
             " is inside a reduction; list reductions last";
    inReduction = layer.loops[index].isReduction;
    if (loop.isShared() &&
        (inReduction || (!tiled.empty() && !(&loop - 1)->isShared())))
      return quote(loop.letter) +
             " cannot be shared; list shared loops first, and no reduction";
    tiled += loop.letter;
  }
  if (plan.stagings.size() != layer.operands.size())
    return std::format("it has {} buffers, but the layer has {} operands",
                       plan.stagings.size(), layer.operands.size());

  Nest nest(layer, plan);
  for (size_t i = 0; i < plan.stagings.size(); ++i) {
    const Staging &staging = plan.stagings[i];
    std::string buffer = "buffer " + std::to_string(i);
    // A group can serve an input from a ring of its own.
    bool mayBeServed = plan.countShared() &&
                       layer.operands[i].kind == LayerOperand::Kind::Input;
    bool mayHaveBuffer = nest.needsBuffer(i) ||
                         (layer.operands[i].kind == LayerOperand::Kind::Local &&
                          !nest.isDirect());
    if (staging.slots ? !mayHaveBuffer : nest.needsBuffer(i) && !mayBeServed)
      return buffer + (staging.slots ? " is not needed; make it 'none'"
                                     : " is needed, but is 'none'");
    if (staging.loop != Staging::kOutside && !tiled.contains(staging.loop))
      return buffer + " is per " + quote(staging.loop) +
             ", which is not a tiled loop";
    int level = nest.getLevel(staging);
    if (level > nest.parallelDepth && !layer.isReadInReduction(i))
      return buffer + " is per " + quote(staging.loop) +
             ", but must last through the reduction";
    if (staging.keepsHalo && nest.findRollingDim(layer.operands[i], level) < 0)
      return buffer + " is rolling, but has no halo along " +
             quote(staging.loop);
  }
  return std::nullopt;
}

//===- CostModel.cpp - What a plan for a layer costs ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Planner/CostModel.h"

#include "npu/Machine/Arithmetic.h"
#include "npu/Machine/Timing.h"
#include "npu/Machine/Transfer.h"

#include <algorithm>
#include <numeric>

using namespace npu;

/// Calls `visit(sizes, count)` for each size of tile that the loops of `nest`
/// from position `first` to `level` make. Loops that `matters` rejects only
/// multiply the count.
template <typename Filter, typename Visitor>
static void forEachTileSize(const Nest &nest, int first, int level,
                            Extents &sizes, int64_t count, Filter &matters,
                            Visitor &visit) {
  if (first == level)
    return visit(sizes, count);
  int loop = nest.loops[first];
  int64_t trips = nest.trips[loop];
  int64_t rest = nest.rest[loop];
  if (rest && matters(loop)) {
    sizes[loop] = rest;
    forEachTileSize(nest, first + 1, level, sizes, count, matters, visit);
    --trips;
  }
  sizes[loop] = nest.tile[loop];
  forEachTileSize(nest, first + 1, level, sizes, count * trips, matters, visit);
}

template <typename Filter, typename Visitor>
static void forEachTileSize(const Nest &nest, int level, Filter matters,
                            Visitor visit) {
  Extents sizes = nest.layer.getExtents();
  forEachTileSize(nest, 0, level, sizes, 1, matters, visit);
}

//===----------------------------------------------------------------------===//
// Compute
//===----------------------------------------------------------------------===//

/// Returns the stride along each loop of the buffer that `operand` is in.
static Extents getLoopStrides(const Nest &nest, const StagingCost *stagings,
                              int operand) {
  if (!stagings[operand].staging.slots && !nest.needsBuffer(operand))
    operand = nest.getHolder(operand);
  Extents strides{};
  const std::vector<OperandDim> &dims = nest.layer.operands[operand].dims;
  for (size_t i = 0; i < dims.size() && dims[i].loop != kNoLoop; ++i)
    strides[dims[i].loop] = stagings[operand].staging.slots
                                ? stagings[operand].stridesBytes[i]
                                : dims[i].strideBytes;
  return strides;
}

static int64_t getMatrixCycles(const Nest &nest, const StagingCost *stagings,
                               const Stage &stage, const Target &target) {
  const Layer &layer = nest.layer;
  npu_matrix_command command = *stage.matrix;
  size_t next = 0;
  for (npu_matrix_operand *operand :
       {&command.input, &command.filter, &command.init, &command.output}) {
    if (operand->type == NPU_TYPE_NONE)
      continue;
    int index = stage.operands[next++];
    if (operand == &command.output && nest.isDirect()) {
      index = layer.stages.back().operands.back();
      // Only its size matters.
      operand->type = layer.operands[index].elementBytes == 1   ? NPU_TYPE_I8
                      : layer.operands[index].elementBytes == 2 ? NPU_TYPE_I16
                                                                : NPU_TYPE_I32;
    }
    Extents strides = getLoopStrides(nest, stagings, index);
    for (int i = 0; i < NPU_NUM_LOOPS; ++i)
      operand->strides[i] =
          stage.loops[i] == kNoLoop ? 0 : strides[stage.loops[i]];
  }

  int64_t cycles = 0;
  auto always = [](int) { return true; };
  forEachTileSize(nest, nest.depth, always,
                  [&](const Extents &sizes, int64_t count) {
                    for (int i = 0; i < NPU_NUM_LOOPS; ++i)
                      command.extents[i] =
                          stage.loops[i] == kNoLoop ? 1 : sizes[stage.loops[i]];
                    cycles += count * getCycles(command, target);
                  });
  return cycles;
}

static int64_t getVectorCycles(const Nest &nest, const StagingCost *stagings,
                               const Stage &stage, int level,
                               const Target &target) {
  npu_vector_command tile;
  tile.ops = stage.ops;
  tile.is_serial = stage.isSerial;
  tile.num_loops = stage.loops.size();
  tile.num_operands = 0;
  auto addOperand = [&](npu_vector_role role, int64_t elementBytes,
                        const Extents &strides) {
    npu_vector_operand &operand = tile.operands[tile.num_operands++];
    operand = {uint16_t(role), uint16_t(elementBytes), 0, 0, {}};
    for (size_t i = 0; i < stage.loops.size(); ++i)
      operand.strides[i] = strides[stage.loops[i]];
  };
  for (size_t i = 0; i < stage.operands.size(); ++i) {
    // Only in a serial reduction does the time depend on an operand's role.
    int index = stage.operands[i];
    addOperand(stage.isSerial && i >= stage.numInputs ? NPU_ROLE_ACCUMULATOR
                                                      : NPU_ROLE_INPUT,
               nest.layer.operands[index].elementBytes,
               getLoopStrides(nest, stagings, index));
  }
  for (int loop : stage.indexedLoops) {
    Extents strides{};
    strides[loop] = 1;
    addOperand(NPU_ROLE_INDEX, 0, strides);
  }

  int64_t cycles = 0;
  auto always = [](int) { return true; };
  forEachTileSize(nest, level, always,
                  [&](const Extents &sizes, int64_t count) {
                    npu_vector_command command = tile;
                    for (size_t i = 0; i < stage.loops.size(); ++i)
                      command.extents[i] = sizes[stage.loops[i]];
                    simplifyLoops(command);
                    cycles += count * getCycles(command, target);
                  });
  return cycles;
}

ComputeCost npu::getComputeCost(const Nest &nest, const StagingCost *stagings,
                                const Target &target) {
  const Layer &layer = nest.layer;
  ComputeCost cost;
  for (size_t i = 0; i < layer.stages.size() - nest.isDirect(); ++i) {
    const Stage &stage = layer.stages[i];
    int level = i == layer.mainStage ? nest.depth : nest.parallelDepth;
    if (stage.isMatrix())
      cost.matrixCycles += getMatrixCycles(nest, stagings, stage, target);
    else
      cost.vectorCycles +=
          getVectorCycles(nest, stagings, stage, level, target);
    cost.commands += nest.countSteps(level);
  }
  return cost;
}

ComputeCost npu::getLeastComputeCost(const Layer &layer, const Target &target) {
  std::vector<int> order(layer.loops.size());
  std::ranges::iota(order, 0);
  // The amounts of a command have 32 bits.
  Extents tile = layer.getExtents();
  int64_t points = 1;
  for (int loop = order.size() - 1; loop >= 0; --loop) {
    if (layer.loops[loop].isReduction && layer.getMainStage().isMatrix())
      continue;
    tile[loop] = std::min(tile[loop], std::max<int64_t>((1 << 24) / points, 1));
    points *= tile[loop];
  }
  std::vector<StagingCost> inPlace(layer.operands.size());
  return getComputeCost(Nest(layer, order, tile), inPlace.data(), target);
}

//===----------------------------------------------------------------------===//
// Transfers
//===----------------------------------------------------------------------===//

/// Returns the mean of the rows that a tile of `outputs` loads along `dim`.
static int64_t getMeanRows(const Nest &nest, const OperandDim &dim,
                           int64_t outputs, int64_t positions, bool rolls) {
  const Slide &slide = dim.slide;
  int64_t span = slide.getSpan(outputs, positions);
  if (span == outputs && !slide.pad)
    return std::min(span, slide.extent);
  int64_t extent = nest.layer.loops[dim.loop].extent;
  int64_t present = slide.getRows(0, extent, 0, positions).count;
  if (outputs == extent)
    return std::max<int64_t>(present, 1);
  // Whole tiles may lie in wide padding.
  int64_t rows = rolls ? outputs * slide.stride : span;
  int64_t whole = slide.getSpan(extent, positions);
  return std::clamp<int64_t>(ceilDiv(rows * present, whole), 1,
                             std::max<int64_t>(slide.extent, 1));
}

StagingCost npu::getStagingCost(const Nest &nest, int index,
                                const Staging &staging, const Target &target) {
  StagingCost cost{staging};
  if (!staging.slots)
    return cost;
  const LayerOperand &operand = nest.layer.operands[index];
  int level = nest.getLevel(staging);
  BufferShape buffer(nest, operand, level, staging, target);
  cost.sramBytes = buffer.sizeBytes * (staging.keepsHalo ? 1 : staging.slots);
  cost.stridesBytes = buffer.stridesBytes;
  cost.transfers = nest.countSteps(level);
  if (operand.kind == LayerOperand::Kind::Local)
    return cost;

  int rollingDim = staging.keepsHalo ? nest.findRollingDim(operand, level) : -1;
  auto matters = [&](int loop) { return operand.dependsOn(loop); };
  forEachTileSize(
      nest, level, matters, [&](const Extents &sizes, int64_t count) {
        Transfer transfer(operand.elementBytes);
        transfer.dramOffset = operand.offsetBytes;
        int64_t packedBytes = operand.elementBytes;
        for (int i = operand.dims.size() - 1; i >= 0; --i) {
          const OperandDim &dim = operand.dims[i];
          bool skips = nest.layer.skipsRows(dim);
          int64_t positions =
              dim.kernelLoop == kNoLoop ? 1 : sizes[dim.kernelLoop];
          int64_t rows = dim.loop == kNoLoop ? dim.slide.extent
                         : skips ? sizes[dim.loop]
                                 : getMeanRows(nest, dim, sizes[dim.loop],
                                               positions, i == rollingDim);
          int64_t strideBytes =
              dim.strideBytes * (skips ? dim.slide.stride : 1);
          transfer.addLevel({rows,
                             operand.isConstant ? packedBytes : strideBytes,
                             buffer.stridesBytes[i]});
          packedBytes *= rows;
          if (nest.isTiledAt(dim.loop, level) ||
              nest.isTiledAt(dim.kernelLoop, level)) {
            int64_t grainRows =
                std::gcd(nest.tile[dim.loop] * dim.slide.stride, dim.slide.pad);
            transfer.dramOffset =
                std::gcd(transfer.dramOffset, grainRows * dim.strideBytes);
          }
          if (i == rollingDim)
            transfer.sramOffset = buffer.stridesBytes[i];
        }
        if (operand.isConstant)
          transfer.dramOffset = 0;
        TransferCost one = estimateCost(transfer, target);
        cost.descriptors += count * one.descriptors;
        cost.dmaCycles += count * one.cycles;
        cost.dramBytes += count * packedBytes;
      });
  return cost;
}

//===----------------------------------------------------------------------===//
// Overlap
//===----------------------------------------------------------------------===//

int64_t LayerCost::getScore() const {
  // Neighbours hide some of the time before and after the engines work.
  // DRAM traffic counts even where it is hidden: it costs energy, and the time
  // in which the next weights could load. Small first loads count a little,
  // since they find room to start early.
  int64_t steadyCycles = std::max({computeCycles, dmaCycles, controlCycles});
  return (3 * cycles + steadyCycles) / 4 + 5 * dmaCycles / 8 +
         (compute.matrixCycles + controlCycles + fillCycles) / 16 +
         compute.vectorCycles / 64;
}

LayerCost &LayerCost::operator+=(const LayerCost &other) {
  fillCycles += other.fillCycles;
  drainCycles += other.drainCycles;
  compute.matrixCycles += other.compute.matrixCycles;
  compute.vectorCycles += other.compute.vectorCycles;
  compute.commands += other.compute.commands;
  dmaCycles += other.dmaCycles;
  descriptors += other.descriptors;
  dramBytes += other.dramBytes;
  sramBytes += other.sramBytes;
  return *this;
}

void LayerCost::finish(int64_t idleDmaCycles, int64_t chains, bool isSerial,
                       const Target &target) {
  chains = std::max(chains, 2 * descriptors / (target.descriptor_slots + 1));
  controlCycles =
      compute.commands * target.launch_cycles + chains * target.submit_cycles;
  // With one slot, nothing can be submitted while a descriptor runs.
  if (target.descriptor_slots == 1)
    controlCycles += dmaCycles;
  int64_t busyCycles = isSerial
                           ? computeCycles + dmaCycles
                           : std::max(fillCycles + computeCycles + drainCycles,
                                      dmaCycles + idleDmaCycles);
  cycles = target.submit_cycles + std::max(busyCycles, controlCycles);
}

namespace {
/// The time that is lost to buffers of one slot, which keep their engine
/// waiting while they are filled or emptied.
struct Stalls {
  Stalls(const Nest &nest, const StagingCost *stagings);

  int64_t matrixCycles = 0;
  int64_t vectorCycles = 0;
  /// How often the vector engine stalls.
  int64_t vectorCount = 0;
  /// The time of the transfers that cause the stalls.
  int64_t dmaCycles = 0;
  /// The two engines take turns at one accumulator.
  bool enginesAlternate = false;
};
} // namespace

Stalls::Stalls(const Nest &nest, const StagingCost *stagings) {
  const Stage &main = nest.layer.getMainStage();
  int sums = main.operands.back();
  if (!stagings[sums].transfers)
    sums = nest.getHolder(sums);
  for (int i = 0; i < int(nest.layer.operands.size()); ++i) {
    const StagingCost &staging = stagings[i];
    if (staging.staging.slots != 1)
      continue;
    enginesAlternate |=
        i == sums && staging.transfers == nest.countSteps(nest.parallelDepth);
    // The first transfer, or the last, is the layer's fill or drain. Each other
    // may also have to wait for the engine.
    int64_t ownCycles =
        staging.dmaCycles - staging.dmaCycles / staging.transfers;
    bool onMatrix =
        main.isMatrix() && (i == sums || std::ranges::count(main.operands, i));
    (onMatrix ? matrixCycles : vectorCycles) += ownCycles * 5 / 4;
    dmaCycles += ownCycles;
    if (!onMatrix && ownCycles)
      vectorCount = std::max(vectorCount, staging.transfers - 1);
  }
}

/// Returns the time from the start of the first command to the end of the last.
static int64_t getComputeCycles(const Nest &nest, const ComputeCost &compute,
                                const Stalls &stalls) {
  int64_t tiles = nest.countSteps(nest.parallelDepth);
  int64_t matrixPath = compute.matrixCycles + stalls.matrixCycles,
          vectorPath = compute.vectorCycles + stalls.vectorCycles;
  // At a stall of the vector engine, the matrix engine runs on for one tile.
  if (compute.matrixCycles)
    matrixPath += std::max<int64_t>(
        stalls.vectorCycles - stalls.vectorCount * compute.matrixCycles / tiles,
        0);
  if (stalls.enginesAlternate)
    return std::max(matrixPath + compute.vectorCycles, vectorPath);
  return std::max(matrixPath, vectorPath) +
         std::min(matrixPath, vectorPath) / tiles;
}

LayerCost npu::combineCosts(const Nest &nest, const ComputeCost &compute,
                            const StagingCost *stagings, bool isSerial,
                            const Target &target) {
  LayerCost cost;
  cost.compute = compute;
  int64_t chains = 1, loadSteps = 1, earlyStoreCycles = 0;
  for (size_t i = 0; i < nest.layer.operands.size(); ++i) {
    const StagingCost &staging = stagings[i];
    cost.sramBytes += staging.sramBytes;
    if (!staging.descriptors)
      continue;
    cost.dmaCycles += staging.dmaCycles;
    cost.dramBytes += staging.dramBytes;
    cost.descriptors += staging.descriptors;
    // A chain cannot hold more steps of an operand than it has slots.
    chains =
        std::max(chains, 2 * staging.transfers / (staging.staging.slots + 1));
    int64_t oneCycles = staging.dmaCycles / staging.transfers;
    if (nest.layer.operands[i].kind == LayerOperand::Kind::Input) {
      cost.fillCycles += oneCycles;
      loadSteps = std::max(loadSteps, staging.transfers);
    } else {
      cost.drainCycles += oneCycles;
      earlyStoreCycles += staging.dmaCycles - oneCycles;
    }
  }

  Stalls stalls(nest, stagings);
  cost.computeCycles = isSerial ? compute.matrixCycles + compute.vectorCycles
                                : getComputeCycles(nest, compute, stalls);

  // The DMA engine idles after the last load, but for stores, and while the
  // engines use a single slot, but for other transfers.
  int64_t vectorSteps =
      compute.matrixCycles ? nest.countSteps(nest.parallelDepth) : loadSteps;
  int64_t lastCycles = compute.matrixCycles / loadSteps +
                       compute.vectorCycles / vectorSteps -
                       earlyStoreCycles / loadSteps;
  double stallShare =
      double(stalls.dmaCycles) / std::max<int64_t>(cost.dmaCycles, 1);
  int64_t idleCycles =
      std::max(lastCycles, compute.matrixCycles / nest.countSteps(nest.depth)) +
      int64_t(stallShare *
              std::max(compute.matrixCycles, compute.vectorCycles));
  cost.finish(idleCycles, chains, isSerial, target);
  return cost;
}

LayerCost npu::getCost(const Layer &layer, const LayerPlan &plan, bool isSerial,
                       const Target &target) {
  Nest nest(layer, plan);
  std::vector<StagingCost> stagings;
  stagings.reserve(plan.stagings.size());
  for (size_t i = 0; i < plan.stagings.size(); ++i)
    stagings.push_back(getStagingCost(nest, i, plan.stagings[i], target));
  return combineCosts(nest, getComputeCost(nest, stagings.data(), target),
                      stagings.data(), isSerial, target);
}

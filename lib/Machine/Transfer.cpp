//===- Transfer.cpp - Copies, and the descriptors they need ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Machine/Transfer.h"

#include "npu/Machine/Arithmetic.h"
#include "npu/Machine/Timing.h"

#include <algorithm>
#include <format>
#include <numeric>

using namespace npu;

static int getMaxLevels(const npu_target &target) {
  return target.dma_max_rank == 3 ? int64_t{NPU_MAX_DMA_LEVELS}
                                  : target.dma_max_rank;
}

static bool isOdd(int64_t strideBytes, int64_t elementBytes) {
  return strideBytes / elementBytes % 2 != 0;
}

std::optional<std::string>
npu::findBrokenLimit(const npu_descriptor &descriptor,
                     const npu_target &target) {
  int numLevels = descriptor.num_levels;
  if (numLevels == 1)
    return std::nullopt;
  if (numLevels > getMaxLevels(target))
    return std::format("it has {} levels, but 'dma_max_rank' is {}", numLevels,
                       target.dma_max_rank);

  auto unaligned = [&](const char *what, int64_t bytes) {
    return std::format(
        "its {} of {} bytes is no multiple of 'dma_align_bytes', {}", what,
        bytes, target.dma_align_bytes);
  };
  if (descriptor.dram_offset % target.dma_align_bytes)
    return unaligned("DRAM offset", descriptor.dram_offset);
  if (descriptor.sram_address % target.dma_align_bytes)
    return unaligned("SRAM address", descriptor.sram_address);

  for (int i = 0; i < numLevels; ++i) {
    int64_t extent = descriptor.extents[i];
    if (target.dma_pow2_extents && i < 3 && !isPowerOfTwo(extent))
      return std::format(
          "its extent of {} is no power of two, as 'dma_pow2_extents' demands",
          extent);
    if (i == 0 || extent == 1)
      continue;
    if (extent > target.dma_max_extent)
      return std::format("its extent of {} exceeds 'dma_max_extent', {}",
                         extent, target.dma_max_extent);
    for (int64_t stride :
         {descriptor.dram_strides[i], descriptor.sram_strides[i]}) {
      if (stride % target.dma_align_bytes)
        return unaligned("stride", stride);
      if (target.dma_even_strides && isOdd(stride, descriptor.element_bytes))
        return std::format("its stride of {} elements is odd, which "
                           "'dma_even_strides' forbids",
                           stride / descriptor.element_bytes);
    }
  }
  return std::nullopt;
}

void Transfer::simplify() {
  int kept = 0;
  Level last{1, elementBytes, elementBytes};
  std::array<Level, kMaxLevels> given = levels;
  for (int i = 0; i < numLevels; ++i) {
    const Level &level = given[i];
    if (level.extent == 1)
      continue;
    if (level.dramStride == last.extent * last.dramStride &&
        level.sramStride == last.extent * last.sramStride) {
      last.extent *= level.extent;
      continue;
    }
    levels[kept++] = last;
    last = level;
  }
  levels[kept++] = last;
  numLevels = kept;
}

int64_t Transfer::getSizeBytes() const {
  int64_t bytes = elementBytes;
  for (int i = 0; i < numLevels; ++i)
    bytes *= levels[i].extent;
  return bytes;
}

npu_descriptor Transfer::asDescriptor() const {
  npu_descriptor descriptor{.element_bytes = uint32_t(elementBytes),
                            .num_levels = uint32_t(numLevels),
                            .dram_offset = dramOffset,
                            .sram_address = sramOffset};
  for (int i = 0; i < numLevels; ++i) {
    descriptor.extents[i] = levels[i].extent;
    descriptor.dram_strides[i] = levels[i].dramStride;
    descriptor.sram_strides[i] = levels[i].sramStride;
  }
  return descriptor;
}

namespace {

/// Cuts a transfer into legal descriptors. `Sink` receives each through
/// `emit(descriptor)`, and runs loops through `repeat(count, level, body)`.
template <typename Sink>
class Splitter {
public:
  Splitter(const npu_target &target, Sink &sink) : target(target), sink(sink) {}

  void split(Transfer transfer) {
    transfer.simplify();
    int outermost = transfer.numLevels - 1;
    if (outermost == 0)
      return emit(transfer);
    for (int i = outermost; i > 0; --i)
      if (!hasLegalStrides(transfer, i))
        return unroll(transfer, i);
    if (!isAligned(transfer.dramOffset) || !isAligned(transfer.sramOffset))
      return unroll(transfer, outermost);
    if (transfer.numLevels > getMaxLevels(target))
      return unroll(transfer, findShortestLevel(transfer));

    int64_t width = transfer.levels[0].extent;
    if (target.dma_pow2_extents && !isPowerOfTwo(width)) {
      if (isWorthCuttingRuns(transfer))
        return cut(transfer, 0, floorPowerOfTwo(width));
      return unroll(transfer, outermost);
    }

    int repeat = findRepeatLevel(transfer);
    for (int i = 1; i <= outermost; ++i) {
      int64_t extent =
          std::min(transfer.levels[i].extent, target.dma_max_extent);
      if (target.dma_pow2_extents && i != repeat)
        extent = floorPowerOfTwo(extent);
      if (extent < transfer.levels[i].extent)
        return cut(transfer, i, extent);
    }
    emit(transfer, repeat);
  }

private:
  bool isAligned(int64_t bytes) const {
    return bytes % target.dma_align_bytes == 0;
  }

  bool hasLegalStrides(const Transfer &transfer, int level) const {
    auto isLegal = [&](int64_t stride) {
      return isAligned(stride) &&
             !(target.dma_even_strides && isOdd(stride, transfer.elementBytes));
    };
    return isLegal(transfer.levels[level].dramStride) &&
           isLegal(transfer.levels[level].sramStride);
  }

  static int findShortestLevel(const Transfer &transfer) {
    int shortest = transfer.numLevels - 1;
    for (int i = shortest; i > 0; --i)
      if (transfer.levels[i].extent < transfer.levels[shortest].extent)
        shortest = i;
    return shortest;
  }

  /// Repeat need not be a power of two. Returns the level that gains most from
  /// that, or 0 if none does.
  int findRepeatLevel(const Transfer &transfer) const {
    if (!target.dma_pow2_extents || target.dma_max_rank != 3)
      return 0;
    int best = 0, mostPieces = 1;
    for (int i = 1; i < transfer.numLevels; ++i) {
      int pieces = std::popcount(uint64_t(transfer.levels[i].extent));
      if (pieces > mostPieces)
        best = i, mostPieces = pieces;
    }
    return best;
  }

  /// Returns true if cutting every run into powers of two is possible, and is
  /// cheaper than a descriptor for each run.
  bool isWorthCuttingRuns(const Transfer &transfer) const {
    int64_t width = transfer.levels[0].extent;
    int64_t pieces = 0;
    for (int64_t done = 0; done < width;
         done += floorPowerOfTwo(width - done), ++pieces)
      if (!isAligned(done * transfer.elementBytes))
        return false;
    int64_t runBytes = width * transfer.elementBytes;
    int64_t runs = transfer.getSizeBytes() / runBytes;
    int64_t extraBursts =
        target.dma_align_bytes % target.dram_burst_bytes ? 1 : 0;
    int64_t descriptorCycles = target.dma_setup_cycles +
                               target.submit_cycles / target.descriptor_slots;
    int64_t cutCycles =
        getDmaCycles(1, extraBursts, target) - target.dma_setup_cycles;
    return pieces * descriptorCycles + (pieces - 1) * runs * cutCycles <
           runs * descriptorCycles;
  }

  /// Returns `count` steps of `level`, from step `first` on.
  static Transfer slice(Transfer transfer, int level, int64_t first,
                        int64_t count) {
    transfer.dramOffset += first * transfer.levels[level].dramStride;
    transfer.sramOffset += first * transfer.levels[level].sramStride;
    transfer.levels[level].extent = count;
    return transfer;
  }

  void cut(const Transfer &transfer, int level, int64_t size) {
    int64_t extent = transfer.levels[level].extent;
    sink.repeat(
        extent / size, size * transfer.levels[level].dramStride,
        [&](int64_t i) { split(slice(transfer, level, i * size, size)); });
    if (int64_t rest = extent % size)
      split(slice(transfer, level, extent - rest, rest));
  }

  void unroll(const Transfer &transfer, int level) { cut(transfer, level, 1); }

  /// Emits `transfer`, with level `repeat`, unless that is 0, in fourth place.
  void emit(Transfer transfer, int repeat = 0) {
    if (repeat) {
      while (transfer.numLevels < NPU_MAX_DMA_LEVELS)
        transfer.addLevel({1, 0, 0});
      auto *first = transfer.levels.data() + repeat;
      std::rotate(first, first + 1,
                  transfer.levels.data() + NPU_MAX_DMA_LEVELS);
    }
    sink.emit(transfer.asDescriptor());
  }

  const npu_target &target;
  Sink &sink;
};

struct ListingSink {
  template <typename Body>
  void repeat(int64_t count, int64_t /*dramStride*/, Body body) {
    for (int64_t i = 0; i < count; ++i)
      body(i);
  }

  const std::function<void(const npu_descriptor &)> &emit;
};

/// Visits one iteration of each loop, and weighs it by the number of them.
struct EstimatingSink {
  template <typename Body>
  void repeat(int64_t count, int64_t dramStride, Body body) {
    int64_t outerWeight = weight, outerGrain = grainBytes;
    weight *= count;
    if (count > 1)
      grainBytes = std::gcd(grainBytes, dramStride);
    // The second iteration is as badly aligned as any.
    body(count > 1 ? 1 : 0);
    weight = outerWeight;
    grainBytes = outerGrain;
  }

  void emit(const npu_descriptor &descriptor) {
    int64_t grain = std::gcd(grainBytes, descriptor.dram_offset), runs = 1;
    for (uint32_t i = 1; i < descriptor.num_levels; ++i) {
      runs *= descriptor.extents[i];
      grain = std::gcd(grain, descriptor.dram_strides[i]);
    }
    // Runs start on any multiple of the grain within a burst, equally often.
    int64_t burstBytes = target.dram_burst_bytes;
    int64_t meanBytes =
        roundUp(descriptor.extents[0] * descriptor.element_bytes, grain) +
        burstBytes - grain;
    cost.descriptors += weight;
    cost.cycles +=
        weight *
        getDmaCycles(runs, ceilDiv(runs * meanBytes, burstBytes), target);
  }

  const npu_target &target;
  int64_t grainBytes = target.dram_burst_bytes;
  int64_t weight = 1;
  TransferCost cost = {};
};

} // namespace

void npu::forEachDescriptor(
    Transfer transfer, const npu_target &target,
    const std::function<void(const npu_descriptor &)> &emit) {
  ListingSink sink{emit};
  Splitter(target, sink).split(transfer);
}

TransferCost npu::estimateCost(Transfer transfer, const npu_target &target) {
  EstimatingSink sink{target};
  Splitter(target, sink).split(transfer);
  return sink.cost;
}

//===- LayerSearch.cpp - Finds the best plan for one layer ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// For each of a few loop orders, a local search moves through tile sizes. For
// each set of tile sizes, every operand takes the staging that moves it most
// cheaply, and gives that up, where it hurts least, until the buffers fit.

#include "npu/Planner/LayerSearch.h"

#include "npu/Machine/Arithmetic.h"
#include "npu/Machine/Timing.h"

#include <algorithm>
#include <limits>
#include <map>
#include <numeric>
#include <utility>

using namespace npu;

using Kind = LayerOperand::Kind;

//===----------------------------------------------------------------------===//
// Stagings for given tiles
//===----------------------------------------------------------------------===//

namespace {
class Stager {
public:
  Stager(int64_t budgetBytes, const PlanOptions &options, const Target &target)
      : budgetBytes(budgetBytes), options(options), target(target) {}

  /// Chooses the stagings of `nest`. With `reloads`, what the main stage reads
  /// is loaded at every step.
  LayerCost choose(const Nest &nest, bool reloads = false);
  LayerPlan getPlan(const Nest &nest) const;

private:
  void addOptions(const Nest &nest, int operand, bool reloads);
  LayerCost combine(const Nest &nest) const {
    return combineCosts(nest, compute, chosen.data(), options.isSerial(),
                        target);
  }

  int64_t budgetBytes;
  const PlanOptions &options;
  const Target &target;
  ComputeCost compute;
  std::vector<StagingCost> chosen;
  /// Operands, and other ways to stage them.
  std::vector<std::pair<int, StagingCost>> alternatives;
};
} // namespace

void Stager::addOptions(const Nest &nest, int index, bool reloads) {
  const LayerOperand &operand = nest.layer.operands[index];
  bool inReduction = nest.layer.isReadInReduction(index);
  int deepest = inReduction ? nest.depth : nest.parallelDepth;
  bool isFixed = operand.kind == Kind::Local ||
                 (reloads && (inReduction || operand.kind == Kind::Output));

  int64_t slots = options.getSlots(operand);
  int64_t bestScore = std::numeric_limits<int64_t>::max();
  for (int level = isFixed ? deepest : 0; level <= deepest; ++level) {
    if (!isFixed && level && !operand.dependsOn(nest.loops[level - 1]))
      continue;
    Staging staging{nest.getLetter(level),
                    !level  ? 1
                    : slots ? slots
                            : 2,
                    !reloads && nest.findRollingDim(operand, level) >= 0};
    StagingCost cost = getStagingCost(nest, index, staging, target);
    alternatives.emplace_back(index, cost);
    // The first transfer, or the last, hides behind no compute.
    if (int64_t score = cost.dmaCycles + cost.dmaCycles / cost.transfers / 2;
        score <= bestScore) {
      bestScore = score;
      chosen[index] = cost;
    }
    if (level && !slots) {
      cost.staging.slots = 1;
      BufferShape buffer(nest, operand, level, cost.staging, target);
      cost.sramBytes = buffer.sizeBytes;
      alternatives.emplace_back(index, cost);
    }
  }
}

LayerCost Stager::choose(const Nest &nest, bool reloads) {
  chosen.assign(nest.layer.operands.size(), {});
  alternatives.clear();
  for (size_t i = 0; i < chosen.size(); ++i)
    if (nest.needsBuffer(i))
      addOptions(nest, i, reloads);

  compute = getComputeCost(nest, chosen.data(), target);
  LayerCost cost = combine(nest);
  bool hasNewStrides = false;
  while (cost.sramBytes > budgetBytes) {
    const std::pair<int, StagingCost> *best = nullptr;
    double bestPrice = 0;
    for (const auto &alternative : alternatives) {
      StagingCost &current = chosen[alternative.first];
      int64_t savedBytes =
          std::min(current.sramBytes - alternative.second.sramBytes,
                   cost.sramBytes - budgetBytes);
      if (savedBytes <= 0)
        continue;
      StagingCost kept = std::exchange(current, alternative.second);
      double price =
          double(combine(nest).getScore() - cost.getScore()) / savedBytes;
      current = kept;
      if (!best || price < bestPrice)
        best = &alternative, bestPrice = price;
    }
    if (!best)
      break;
    hasNewStrides |=
        chosen[best->first].stridesBytes != best->second.stridesBytes;
    chosen[best->first] = best->second;
    cost = combine(nest);
  }
  if (!hasNewStrides)
    return cost;
  compute = getComputeCost(nest, chosen.data(), target);
  return combine(nest);
}

LayerPlan Stager::getPlan(const Nest &nest) const {
  LayerPlan plan;
  for (int level = 1; level <= nest.depth; ++level)
    plan.loops.push_back(
        {nest.getLetter(level), nest.tile[nest.loops[level - 1]]});
  for (const StagingCost &cost : chosen)
    plan.stagings.push_back(cost.staging);
  return plan;
}

//===----------------------------------------------------------------------===//
// Tile sizes and loop orders
//===----------------------------------------------------------------------===//

/// Returns, in increasing order, the tile sizes worth trying for `loop`.
static std::vector<int64_t> getTileSizes(const Layer &layer, int loop,
                                         const Target &target) {
  int64_t extent = layer.loops[loop].extent;
  // Along the innermost dimension of an operand, sizes should fill the lanes,
  // the depth of a dot product, and bursts.
  bool isInnermost =
      std::ranges::any_of(layer.operands, [&](const LayerOperand &operand) {
        return !operand.dims.empty() && operand.dims.back().loop == loop;
      });
  int64_t grain = !isInnermost                    ? 1
                  : layer.loops[loop].isReduction ? target.dot_bytes
                                                  : target.lanes;

  std::vector<int64_t> sizes = {extent};
  for (int64_t trips = 2; trips < extent; trips += ceilDiv(trips, 4)) {
    int64_t size = ceilDiv(extent, trips);
    sizes.push_back(size > grain / 2 ? std::min(roundUp(size, grain), extent)
                                     : floorPowerOfTwo(size));
    if (trips <= 4)
      sizes.push_back(size);
  }
  for (int64_t size = 1; size < extent && (isInnermost || size <= 4); size *= 2)
    sizes.push_back(size);
  std::ranges::sort(sizes);
  sizes.erase(std::unique(sizes.begin(), sizes.end()), sizes.end());
  return sizes;
}

/// Returns the orders of loops worth trying. Reductions are always innermost,
/// so that partial sums never leave SRAM.
static std::vector<std::vector<int>> getOrders(const Layer &layer) {
  std::vector<int> natural(layer.loops.size());
  std::ranges::iota(natural, 0);
  auto moveTo = [](std::vector<int> order, int loop, size_t position) {
    std::erase(order, loop);
    order.insert(order.begin() + position, loop);
    return order;
  };
  std::vector<std::vector<int>> orders = {natural};
  const Stage &stage = layer.getMainStage();
  if (!stage.isMatrix())
    return orders;

  // Output channels outside keep the filter in place, and inside the input.
  int numParallel = std::ranges::count_if(
      layer.loops, [](auto loop) { return !loop.isReduction; });
  if (int channel = stage.loops[NPU_LOOP_F] != kNoLoop
                        ? stage.loops[NPU_LOOP_F]
                        : stage.loops[NPU_LOOP_G];
      channel != kNoLoop)
    orders = {moveTo(natural, channel, numParallel - 1),
              moveTo(natural, channel, 0)};

  // Going down strips of columns keeps the halo between rows.
  int height = stage.loops[NPU_LOOP_H], width = stage.loops[NPU_LOOP_W],
      kernel = stage.loops[NPU_LOOP_R];
  if (height != kNoLoop && width != kNoLoop && kernel != kNoLoop &&
      std::max(height, width) < numParallel) {
    for (size_t i = 0, count = orders.size(); i < count; ++i) {
      std::vector<int> order = orders[i];
      std::iter_swap(std::ranges::find(order, height),
                     std::ranges::find(order, width));
      orders.push_back(order);
    }
  }
  orders.erase(std::unique(orders.begin(), orders.end()), orders.end());
  return orders;
}

namespace {
/// A local search over the tile sizes of one loop order.
class TileSearch {
public:
  /// An index into the sizes of each loop.
  using Point = std::array<int8_t, kMaxLoops>;

  TileSearch(const Layer &layer, const std::vector<std::vector<int64_t>> &sizes,
             const std::vector<int> &order, int64_t budgetBytes, Stager &stager)
      : layer(layer), sizes(sizes), order(order), budgetBytes(budgetBytes),
        stager(stager) {}

  /// Descends from `start`, and keeps the best point seen so far.
  void run(Point start);

  Nest getNest(const Point &point) const {
    Extents tile;
    for (size_t loop = 0; loop < sizes.size(); ++loop)
      tile[loop] = sizes[loop][point[loop]];
    return Nest(layer, order, tile);
  }

  Point best{};
  int64_t bestScore = std::numeric_limits<int64_t>::max();

private:
  int64_t getScore(const Point &point);

  const Layer &layer;
  const std::vector<std::vector<int64_t>> &sizes;
  const std::vector<int> &order;
  int64_t budgetBytes;
  Stager &stager;
  std::map<Point, int64_t> scores;
};
} // namespace

/// Counts the separate stretches of the output that all the tiles write. The
/// machine does not mind them, but fewer are quicker to check and to simulate.
static int64_t countRows(const Nest &nest) {
  int64_t rows = 1, outside = 1;
  for (int loop = 0; loop < int(nest.layer.loops.size()) &&
                     !nest.layer.loops[loop].isReduction;
       ++loop) {
    if (nest.isTiledAt(loop, nest.depth))
      rows = outside;
    outside *= nest.tile[loop];
  }
  return rows * nest.countSteps(nest.depth);
}

int64_t TileSearch::getScore(const Point &point) {
  auto [entry, isNew] = scores.try_emplace(point);
  if (isNew) {
    // Any plan that fits beats any that does not.
    constexpr int64_t kTooLarge = int64_t{1} << 61;
    Nest nest = getNest(point);
    LayerCost cost = stager.choose(nest);
    entry->second = cost.sramBytes > budgetBytes
                        ? kTooLarge + cost.sramBytes
                        : cost.getScore() + countRows(nest) / 8;
  }
  return entry->second;
}

void TileSearch::run(Point point) {
  int numLoops = sizes.size();
  int64_t score = getScore(point);
  Point next = point;
  auto tryMove = [&](int loop, int steps, int other, int otherSteps) {
    Point moved = point;
    moved[loop] =
        std::clamp<int>(moved[loop] + steps, 0, sizes[loop].size() - 1);
    moved[other] =
        std::clamp<int>(moved[other] + otherSteps, 0, sizes[other].size() - 1);
    if (int64_t movedScore = getScore(moved); movedScore < score)
      score = movedScore, next = moved;
  };
  do {
    point = next;
    for (int loop = 0; loop < numLoops; ++loop)
      for (int steps : {-4, -2, -1, 1, 2, 4, 64})
        tryMove(loop, steps, loop, 0);
    if (next != point)
      continue;
    // Against the limit of SRAM, one tile grows only if another shrinks.
    for (int loop = 0; loop < numLoops; ++loop)
      for (int other = 0; other < numLoops; ++other)
        for (auto [up, down] : {std::pair{1, 1},
                                {1, 2},
                                {2, 1},
                                {3, 3},
                                {6, 6},
                                {64, 3},
                                {64, 64}})
          if (other != loop && point[loop] + 1 < int(sizes[loop].size()))
            tryMove(loop, up, other, -down);
  } while (next != point);

  if (score < bestScore)
    bestScore = score, best = point;
}

static PlannedLayer finish(Stager &stager, const Nest &nest, bool reloads) {
  LayerCost cost = stager.choose(nest, reloads);
  return {stager.getPlan(nest), cost};
}

static PlannedLayer planFixedTile(const Layer &layer, const FixedTile &fixed,
                                  Stager &stager) {
  const std::vector<int> &loops = layer.getMainStage().loops;
  bool isDepthwise = !getWork(*layer.getMainStage().matrix).isDot;
  std::pair<npu_loop, int64_t> sizes[] = {
      {NPU_LOOP_N, 1},
      {NPU_LOOP_D, 1},
      {NPU_LOOP_H, fixed.height},
      {NPU_LOOP_W, fixed.width},
      {NPU_LOOP_G, isDepthwise ? fixed.outputChannels : 1},
      {NPU_LOOP_F, fixed.outputChannels},
      {NPU_LOOP_C, fixed.inputChannels}};
  Extents tile = layer.getExtents();
  std::vector<int> order;
  for (auto [role, size] : sizes) {
    if (loops[role] == kNoLoop || !size)
      continue;
    tile[loops[role]] = size;
    order.push_back(loops[role]);
  }
  return finish(stager, Nest(layer, order, tile), /*reloads=*/true);
}

PlannedLayer npu::planLayer(const Layer &layer, int64_t budgetBytes,
                            const PlanOptions &options, const Target &target) {
  Stager stager(budgetBytes, options, target);
  const Stage &stage = layer.getMainStage();
  if (options.tile && stage.isConvolution)
    return planFixedTile(layer, *options.tile, stager);

  std::vector<std::vector<int64_t>> sizes(layer.loops.size());
  for (size_t loop = 0; loop < sizes.size(); ++loop)
    sizes[loop] = getTileSizes(layer, loop, target);

  // Kernels stay whole unless they are huge, or alone take much of SRAM.
  if (stage.isMatrix()) {
    int64_t taps = 1;
    for (int role = NPU_LOOP_T; role < NPU_LOOP_C; ++role)
      for (const OperandDim &dim : layer.operands[stage.operands.front()].dims)
        if (dim.kernelLoop != kNoLoop && dim.kernelLoop == stage.loops[role])
          taps *= dim.slide.getSpan(1, layer.getKernelExtent(dim));
    for (int role = NPU_LOOP_T;
         role < NPU_LOOP_C &&
         taps * 1024 <= std::min<int64_t>(budgetBytes, 1 << 17);
         ++role)
      if (int loop = stage.loops[role]; loop != kNoLoop)
        sizes[loop] = {layer.loops[loop].extent};
  }

  // One search starts from small tiles that span the channels, and one from the
  // smallest, which fits if any does.
  TileSearch::Point smallest{}, wide{};
  for (size_t loop = 0; loop < sizes.size(); ++loop) {
    bool isWide = layer.loops[loop].isReduction || loop + 1 == sizes.size() ||
                  layer.loops[loop + 1].isReduction;
    wide[loop] = isWide ? sizes[loop].size() - 1 : sizes[loop].size() / 3;
  }

  PlannedLayer best;
  int64_t bestScore = std::numeric_limits<int64_t>::max();
  for (const std::vector<int> &order : getOrders(layer)) {
    TileSearch search(layer, sizes, order, budgetBytes, stager);
    search.run(wide);
    search.run(smallest);
    if (search.bestScore < bestScore) {
      bestScore = search.bestScore;
      best = finish(stager, search.getNest(search.best), /*reloads=*/false);
    }
  }
  return best;
}

PlannedLayer npu::deepenPlan(const Layer &layer, LayerPlan plan,
                             int64_t budgetBytes, const PlanOptions &options,
                             const Target &target) {
  // A third slot absorbs the jitter between queues, and a fourth lets chains
  // span steps. Beyond that, loads can start during the layer before.
  constexpr int64_t kMaxSlots = 4, kMaxLoadSlots = 16;
  Nest nest(layer, plan);
  int64_t freeBytes =
      budgetBytes - getCost(layer, plan, options.isSerial(), target).sramBytes;
  bool isFixed =
      options.slots || (options.tile && layer.getMainStage().isConvolution);
  for (int64_t slots = 2; slots <= kMaxLoadSlots && !isFixed; ++slots) {
    for (size_t i = 0; i < plan.stagings.size(); ++i) {
      Staging deeper = plan.stagings[i];
      if (++deeper.slots != slots ||
          nest.countSteps(nest.getLevel(deeper)) < slots ||
          (slots > kMaxSlots && !layer.operands[i].isConstant))
        continue;
      int64_t addedBytes =
          getStagingCost(nest, i, deeper, target).sramBytes -
          getStagingCost(nest, i, plan.stagings[i], target).sramBytes;
      if (addedBytes > freeBytes)
        continue;
      freeBytes -= addedBytes;
      plan.stagings[i] = deeper;
    }
  }
  return {plan, getCost(layer, plan, options.isSerial(), target)};
}

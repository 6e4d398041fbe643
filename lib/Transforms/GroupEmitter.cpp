//===- GroupEmitter.cpp - Writes out the loops of a group -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "GroupEmitter.h"
#include "Arithmetic.h"
#include "LayerEmitter.h"

#include "npu/Planner/Group.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace npu;

static Value allocateInSram(OpBuilder &builder, Location loc,
                            ArrayRef<int64_t> shape, Type elementType) {
  return AllocOp::create(builder, loc,
                         MemRefType::get(shape, elementType,
                                         MemRefLayoutAttrInterface(),
                                         SramAttr::get(builder.getContext())));
}

/// Gives the layers one ring of accumulators, which their tiles take in turn.
static void shareAccumulators(OpBuilder &builder, Location loc,
                              MutableArrayRef<LayerEmitter> emitters) {
  int64_t slots = 0, slotBytes = 0, tiles = 0;
  SmallVector<int64_t> firstTiles;
  for (const LayerEmitter &emitter : emitters) {
    LayerEmitter::Accumulators own = emitter.getAccumulators();
    slots = std::max(slots, own.slots);
    slotBytes = std::max(slotBytes, own.sizeBytes);
    firstTiles.push_back(std::exchange(tiles, tiles + own.tilesPerStep));
  }
  if (!tiles)
    return;
  Value ring =
      allocateInSram(builder, loc, {slots, slotBytes}, builder.getI8Type());
  for (auto [emitter, firstTile] : llvm::zip_equal(emitters, firstTiles))
    emitter.setPool({ring, firstTile, tiles});
}

namespace {
/// A tensor that passes through a ring.
struct RingBuffer {
  /// Returns where this step finds its rows, and loads the new ones if no layer
  /// writes them.
  LayerEmitter::Storage advance(OpBuilder &builder,
                                ArrayRef<TileOp> loops) const;

  Value root;
  /// The row in the report of the first layer that uses it.
  int64_t row;
  std::optional<Ring> ring = std::nullopt;
  Value buffer = nullptr;
};
} // namespace

LayerEmitter::Storage RingBuffer::advance(OpBuilder &builder,
                                          ArrayRef<TileOp> loops) const {
  Location loc = root.getLoc();
  bool isLoaded = !isInSram(root.getType());
  Window source{root, {}}, destination{buffer, {}, ring->wrapDim};
  SmallVector<int64_t> strides;
  for (auto [dim, extent] : llvm::zip(ring->operand->dims, ring->extents)) {
    source.dims.push_back({0, extent});
    strides.push_back(dim.strideBytes / ring->operand->elementBytes);
  }
  LayerEmitter::Storage storage{buffer, SmallVector<Amount>(source.dims.size()),
                                ring->wrapDim};
  for (auto [loop, cut] : llvm::zip(loops, ring->cuts)) {
    if (cut.index == ring->wrapDim && !isLoaded)
      continue;
    source.dims[cut.index] =
        createStripe(builder, loc, loop, cut.rows, ring->extents[cut.index]);
    if (cut.index != ring->wrapDim)
      storage.origin[cut.index] = source.dims[cut.index].offset;
  }
  if (!isLoaded)
    return storage;
  source.buffer = createView(
      builder, loc, {root},
      getStridedType(ArrayRef(ring->extents).take_front(strides.size()),
                     strides, getElementTypeOrSelf(root), {}));
  for (auto [dim, origin] : llvm::zip_equal(source.dims, storage.origin))
    destination.dims.push_back(
        {createSum(builder, loc, {{dim.offset}, {origin, -1}}), dim.size});
  CopyOp::create(builder, loc, CommandState{{source, destination}})
      .setLayer(row);
  return storage;
}

LogicalResult npu::emitGroup(GroupOp op, ArrayRef<LayerModel> layers,
                             int64_t firstRow, const Target &target) {
  ArrayRef<int64_t> steps = op.getSteps();
  auto emitProblem = [&] {
    return emitError(op.getLoc(),
                     "the plans of the group do not fit together: ");
  };
  std::vector<LayerPlan> plans;
  Group group{{}, steps.size()};
  llvm::MapVector<int, RingBuffer> rings;
  std::vector<int> ownTensors;
  for (auto [index, model] : llvm::enumerate(layers)) {
    FailureOr<LayerPlan> plan = model.getPlan();
    if (failed(plan))
      return failure();
    if (plan->countShared() != steps.size() || steps.size() > kMaxSharedLoops)
      return emitProblem() << "each needs a shared loop for each of its steps, "
                              "of which there may be "
                           << kMaxSharedLoops;
    group.members.emplace_back(model.layer, plans.emplace_back(*plan));
    for (auto [operand, staging, buffer] :
         llvm::zip_equal(model.layer.operands, plan->stagings, model.buffers)) {
      Value root = getPosition(buffer).root;
      bool isOwn = root.getParentBlock() == op.getBody();
      if (isOwn)
        ownTensors.push_back(operand.tensor);
      if (isOwn || (operand.kind == LayerOperand::Kind::Input &&
                    !operand.isInSram && !staging.slots))
        rings.try_emplace(operand.tensor,
                          RingBuffer{root, int64_t(firstRow + index)});
    }
  }
  if (std::optional<std::string> problem =
          findProblem(group, plans, steps.vec(), ownTensors))
    return emitProblem() << *problem;

  OpBuilder builder(op);
  std::vector<LayerEmitter> emitters;
  emitters.reserve(layers.size());
  for (const auto &[index, model, plan] : llvm::enumerate(layers, plans))
    emitters.emplace_back(builder, model, plan, firstRow + index, target);
  shareAccumulators(builder, op.getLoc(), emitters);
  for (auto &[tensor, own] : rings) {
    own.ring.emplace(group, tensor);
    own.buffer = allocateInSram(
        builder, own.root.getLoc(),
        ArrayRef(own.ring->shape).take_front(own.ring->operand->dims.size()),
        getElementTypeOrSelf(own.root));
  }

  SmallVector<TileOp> loops;
  for (auto [level, count] : llvm::enumerate(steps)) {
    for (LayerEmitter &emitter : emitters)
      emitter.emitLoads(level);
    loops.push_back(TileOp::create(builder, op.getLoc(), ArrayRef(count),
                                   ArrayRef<int64_t>(1)));
    builder.setInsertionPointToStart(loops.back().getBody());
    for (LayerEmitter &emitter : emitters)
      emitter.enterShared(loops.back());
  }
  for (const auto &[tensor, own] : rings) {
    LayerEmitter::Storage storage = own.advance(builder, loops);
    for (LayerEmitter &emitter : emitters)
      emitter.setStorage(tensor, storage);
  }
  for (LayerEmitter &emitter : emitters)
    emitter.emitLevel(steps.size());
  return success();
}

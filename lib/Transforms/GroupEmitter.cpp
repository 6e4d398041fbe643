//===- GroupEmitter.cpp - Writes out the loops of a group -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "GroupEmitter.h"
#include "LayerEmitter.h"

#include "npu/Planner/Group.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace npu;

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
  auto type = MemRefType::get({slots, slotBytes}, builder.getI8Type(),
                              MemRefLayoutAttrInterface(),
                              SramAttr::get(builder.getContext()));
  Value ring = AllocOp::create(builder, loc, type);
  for (auto [emitter, firstTile] : llvm::zip_equal(emitters, firstTiles))
    emitter.setPool({ring, firstTile, tiles});
}

LogicalResult npu::emitGroup(GroupOp group, ArrayRef<LayerModel> layers,
                             int64_t firstRow, const Target &target) {
  std::vector<LayerPlan> plans(layers.size());
  std::vector<Member> members;
  llvm::MapVector<int, Value> rings;
  for (auto [model, plan] : llvm::zip_equal(layers, plans)) {
    FailureOr<LayerPlan> given = model.getPlan();
    if (failed(given))
      return failure();
    plan = *given;
    members.push_back({&model.layer, &plan});
    for (auto [operand, buffer] :
         llvm::zip_equal(model.layer.operands, model.buffers))
      if (Value root = getPosition(buffer).root;
          root.getParentBlock() == group.getBody())
        rings.try_emplace(operand.tensor, root);
  }
  ArrayRef<int64_t> steps = group.getSteps();
  auto ringTensors = llvm::make_first_range(rings);
  if (std::optional<std::string> problem = findProblem(
          members, steps.vec(), {ringTensors.begin(), ringTensors.end()}))
    return emitError(group.getLoc())
           << "the plans of the group do not fit together: " << *problem;

  OpBuilder builder(group);
  Location loc = group.getLoc();
  std::vector<LayerEmitter> emitters;
  emitters.reserve(layers.size());
  for (auto [index, model, plan] : llvm::enumerate(layers, plans))
    emitters.emplace_back(builder, model, plan, firstRow + index, target);
  shareAccumulators(builder, loc, emitters);
  SmallVector<std::pair<Ring, Value>> buffers;
  for (auto [tensor, root] : rings) {
    Ring ring(members, steps.size(), tensor);
    auto type = MemRefType::get(ring.shape, getElementTypeOrSelf(root),
                                MemRefLayoutAttrInterface(),
                                SramAttr::get(builder.getContext()));
    buffers.emplace_back(ring, AllocOp::create(builder, root.getLoc(), type));
  }

  SmallVector<TileOp> loops;
  for (auto [level, count] : llvm::enumerate(steps)) {
    for (LayerEmitter &emitter : emitters)
      emitter.emitLoads(level);
    loops.push_back(
        TileOp::create(builder, loc, ArrayRef(count), ArrayRef<int64_t>(1)));
    builder.setInsertionPointToStart(loops.back().getBody());
    for (LayerEmitter &emitter : emitters)
      emitter.enterShared(loops.back());
  }
  for (auto [ring, buffer] : buffers) {
    LayerEmitter::Storage storage{buffer, {}, ring.wrapDim};
    for (auto [index, dim] : llvm::enumerate(ring.operand->dims))
      storage.origin.push_back(int(index) == ring.wrapDim
                                   ? 0
                                   : emitters[ring.writer]
                                         .getInterval(dim.loop, steps.size())
                                         .offset);
    for (LayerEmitter &emitter : emitters)
      emitter.setStorage(ring.operand->tensor, storage);
  }
  for (LayerEmitter &emitter : emitters)
    emitter.emitLevel(steps.size());
  for (size_t level = steps.size(); level-- > 0;) {
    builder.setInsertionPointAfter(loops[level]);
    for (LayerEmitter &emitter : emitters)
      emitter.emitStores(level);
  }
  return success();
}

//===- LayerEmitter.cpp - Writes out the loops of one layer ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "LayerEmitter.h"
#include "Arithmetic.h"

using namespace mlir;
using namespace npu;

using Kind = LayerOperand::Kind;

Interval npu::createStripe(OpBuilder &builder, Location loc, TileOp loop,
                           const Stripe &rows, int64_t extent) {
  auto halo = HaloOp::create(builder, loc, Interval{loop.getStep(), 1},
                             Interval{0, rows.getSize()},
                             Slide{rows.step, 1, -rows.begin, extent});
  return {halo.getFirst(), halo.getRows()};
}

LayerEmitter::LayerEmitter(OpBuilder &builder, const LayerModel &model,
                           LayerPlan plan, int64_t row, const Target &target)
    : builder(builder), model(model), layer(model.layer), plan(std::move(plan)),
      nest(layer, this->plan), row(row), target(target), loc(model.op.getLoc()),
      tiles(layer.loops.size()) {
  for (auto [buffer, operand] : llvm::zip_equal(model.buffers, layer.operands))
    storage.push_back({buffer, SmallVector<Amount>(operand.dims.size())});
}

//===----------------------------------------------------------------------===//
// Windows
//===----------------------------------------------------------------------===//

Interval LayerEmitter::getInterval(int loop, int level) const {
  return nest.isTiledAt(loop, level) ? tiles[loop]
                                     : Interval{0, nest.getCover(loop, level)};
}

bool LayerEmitter::skipsRows(int operand, size_t dim) const {
  return plan.stagings[operand].slots &&
         layer.skipsRows(layer.operands[operand].dims[dim]);
}

LayerEmitter::Rows LayerEmitter::getRows(int operand, size_t index, int level,
                                         bool fresh) {
  const OperandDim &dim = layer.operands[operand].dims[index];
  const Slide &slide = dim.slide;
  if (dim.loop == kNoLoop)
    return {{0, slide.extent}, 0};
  Interval outputs = getInterval(dim.loop, level),
           kernel = getInterval(dim.kernelLoop, level);
  bool isPlain = dim.kernelLoop == kNoLoop && slide.stride == 1 && !slide.pad &&
                 layer.loops[dim.loop].extent <= slide.extent;
  if (isPlain || skipsRows(operand, index))
    return {outputs, 0};

  bool isTiled = nest.isTiledAt(dim.loop, level),
       isKernelTiled = nest.isTiledAt(dim.kernelLoop, level);
  if (!isTiled && !isKernelTiled) {
    Slide::Rows rows = slide.getRows(0, outputs.size.getConstant(), 0,
                                     kernel.size.getConstant());
    return {{rows.first, rows.count}, rows.padding};
  }
  auto createHalo = [&] {
    auto halo = HaloOp::create(builder, loc, outputs, kernel, slide, fresh);
    return Rows{{halo.getFirst(), halo.getRows()}, halo.getPadding()};
  };
  if (fresh)
    return createHalo();
  auto [halo, isNew] =
      halos.try_emplace({operand, index, isTiled, isKernelTiled});
  if (isNew)
    halo->second = createHalo();
  return halo->second;
}

Window LayerEmitter::getSramWindow(int operand, ArrayRef<Interval> intervals) {
  const Storage &place = storage[operand];
  Window window{place.buffer, {}, place.wrapDim};
  for (auto [interval, origin] : llvm::zip_equal(intervals, place.origin))
    window.dims.push_back(
        {createSum(builder, loc, {{interval.offset}, {origin, -1}}),
         interval.size});
  return window;
}

//===----------------------------------------------------------------------===//
// Buffers and copies
//===----------------------------------------------------------------------===//

void LayerEmitter::allocate(int index, int level) {
  const LayerOperand &operand = layer.operands[index];
  const Staging &staging = plan.stagings[index];
  BufferShape shape(nest, operand, level, staging, target);
  size_t rank = operand.dims.size();
  SmallVector<int64_t> strides;
  for (int64_t strideBytes : ArrayRef(shape.stridesBytes).take_front(rank))
    strides.push_back(strideBytes / operand.elementBytes);
  MemRefType type = getStridedType(
      ArrayRef(shape.sizes).take_front(rank), strides,
      cast<MemRefType>(model.buffers[index].getType()).getElementType(),
      SramAttr::get(builder.getContext()));

  Storage &place = storage[index];
  place.wrapDim =
      staging.keepsHalo ? nest.findRollingDim(operand, level) : Window::kNoWrap;
  for (size_t dim = 0; dim < rank; ++dim)
    if (int64_t(dim) != place.wrapDim)
      place.origin[dim] = getRows(index, dim, level).interval.offset;
  if (pool.ring && index == layer.getMainStage().operands.back() &&
      operand.kind == Kind::Local && level == nest.parallelDepth) {
    place.buffer = takeFromPool(type);
    return;
  }
  if (!staging.keepsHalo) {
    IntegerAttr slots =
        level ? builder.getI64IntegerAttr(staging.slots) : nullptr;
    place.buffer = AllocOp::create(builder, loc, type, slots, IntegerAttr());
    return;
  }

  // The ring keeps turning when the loops around it step, so that the first
  // rows of a new pass do not land on the last rows of the old one.
  SmallVector<Term> passes;
  int64_t rowsPerStep = -operand.dims[place.wrapDim].slide.extent;
  for (auto [loop, inside] : llvm::reverse(ArrayRef(loops).drop_back())) {
    passes.push_back({loop.getStep(), rowsPerStep});
    rowsPerStep *= loop.getNumSteps();
  }
  place.origin[place.wrapDim] = createSum(builder, loc, passes);
  OpBuilder outside(loops.front().first);
  place.buffer = AllocOp::create(outside, loc, type);
}

void LayerEmitter::emitCopy(int index, int level) {
  const LayerOperand &operand = layer.operands[index];
  Window dram{model.buffers[index], {}};
  MemRefType type = dram.getType();
  SmallVector<int64_t> shape(type.getShape()), strides = getStrides(type);
  for (auto [i, dim] : llvm::enumerate(operand.dims)) {
    dram.dims.push_back(
        getRows(index, i, level, /*fresh=*/int64_t(i) == storage[index].wrapDim)
            .interval);
    if (skipsRows(index, i)) {
      shape[i] = layer.loops[dim.loop].extent;
      strides[i] *= dim.slide.stride;
    }
  }
  if (ArrayRef(shape) != type.getShape() || strides != getStrides(type))
    dram.buffer =
        createView(builder, loc, getPosition(dram.buffer),
                   getStridedType(shape, strides, type.getElementType(), {}));

  CommandState state{{dram, getSramWindow(index, dram.dims)}};
  if (operand.kind == Kind::Output)
    std::swap(state.windows[0], state.windows[1]);
  CopyOp::create(builder, loc, state).setLayer(row);
}

//===----------------------------------------------------------------------===//
// Commands and loops
//===----------------------------------------------------------------------===//

void LayerEmitter::emitStage(size_t index, int level) {
  const Stage &stage = layer.stages[index];
  ComputeOpInterface command = model.commands[index];
  std::vector<int> operands = stage.operands;
  for (int &operand : operands)
    operand = plan.stagings[operand].slots ? operand : nest.getHolder(operand);

  CommandState state = command.getState();
  for (auto [window, operand] : llvm::zip_equal(state.windows, operands)) {
    for (auto [dim, interval] : llvm::enumerate(window.dims))
      interval = getRows(operand, dim, level).interval;
    window = getSramWindow(operand, window.dims);
  }
  for (auto [first, loop] : llvm::zip(state.extras, stage.indexedLoops))
    first =
        createSum(builder, loc, {{first}, {getInterval(loop, level).offset}});

  auto matrix = dyn_cast<MatrixOpInterface>(*command);
  if (!matrix)
    return command.rebuild(builder, state).setLayer(row);

  SmallVector<Term> steps;
  for (auto [loop, inside] : loops)
    if (inside > nest.parallelDepth)
      steps.push_back({loop.getStep()});
  state.extras.front() = createSum(builder, loc, steps);
  SmallVector<int64_t> strides;
  for (const Axis &axis : matrix.getAxes()) {
    size_t dim = matrix.getDims()[0].find(axis.letter);
    state.extras[axis.padExtra] = getRows(operands.front(), dim, level).padding;
    if (!matrix.hasFilter())
      state.extras[axis.kernelExtra] =
          getInterval(layer.findLoop(axis.kernelLetter), level).size;
    strides.push_back(skipsRows(operands.front(), dim) ? 1 : axis.stride);
  }
  auto tiled = cast<MatrixOpInterface>(*command.rebuild(builder, state));
  tiled.setLayer(row);
  if (tiled.getStridesAttr())
    tiled.setStridesAttr(builder.getDenseI64ArrayAttr(strides));
}

void LayerEmitter::emitLoops(int level) {
  // Loops with nothing between them share an op. A ring turns with its own.
  auto isBoundary = [&](int inner) {
    return inner == nest.depth || inner == nest.parallelDepth ||
           llvm::any_of(plan.stagings, [&](Staging staging) {
             return nest.getLevel(staging) == inner ||
                    (staging.keepsHalo && nest.getLevel(staging) == inner + 1);
           });
  };
  int inner = level + 1;
  while (!isBoundary(inner))
    ++inner;
  ArrayRef<int> ownLoops = ArrayRef(nest.loops).slice(level, inner - level);
  auto op = TileOp::create(
      builder, loc,
      llvm::map_to_vector(ownLoops,
                          [&](int i) { return layer.loops[i].extent; }),
      llvm::map_to_vector(ownLoops, [&](int i) { return nest.tile[i]; }));
  for (auto [loop, offset, size] :
       llvm::zip_equal(ownLoops, op.getOffsets(), op.getSizes()))
    tiles[loop] = {offset, layer.loops[loop].extent % nest.tile[loop]
                               ? Amount(size)
                               : Amount(nest.tile[loop])};

  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(op.getBody());
  loops.emplace_back(op, inner);
  emitLevel(inner);
  loops.pop_back();
}

bool LayerEmitter::isStagedAt(int operand, int level) const {
  return plan.stagings[operand].slots &&
         nest.getLevel(plan.stagings[operand]) == level;
}

void LayerEmitter::emitLoads(int level) {
  for (auto [index, operand] : llvm::enumerate(layer.operands)) {
    if (!isStagedAt(index, level))
      continue;
    allocate(index, level);
    if (operand.kind == Kind::Input)
      emitCopy(index, level);
  }
}

void LayerEmitter::emitStores(int level) {
  for (auto [index, operand] : llvm::enumerate(layer.operands))
    if (operand.kind == Kind::Output && isStagedAt(index, level))
      emitCopy(index, level);
}

void LayerEmitter::emitLevel(int level) {
  auto emitStages = [&](size_t first, size_t end) {
    for (size_t stage = first; level == nest.parallelDepth && stage < end;
         ++stage)
      emitStage(stage, level);
  };
  emitLoads(level);
  emitStages(0, layer.mainStage);
  if (level == nest.depth)
    emitStage(layer.mainStage, level);
  else
    emitLoops(level);
  emitStages(layer.mainStage + 1, layer.stages.size() - nest.isDirect());
  emitStores(level);
}

//===----------------------------------------------------------------------===//
// In a group
//===----------------------------------------------------------------------===//

LayerEmitter::Accumulators LayerEmitter::getAccumulators() const {
  int sums = layer.getMainStage().operands.back();
  if (layer.operands[sums].kind != Kind::Local ||
      !isStagedAt(sums, nest.parallelDepth))
    return {};

  const Staging &staging = plan.stagings[sums];
  return {staging.slots,
          BufferShape(nest, layer.operands[sums], nest.parallelDepth, staging,
                      target)
              .sizeBytes,
          nest.countSteps(nest.parallelDepth) /
              nest.countSteps(plan.countShared())};
}

Value LayerEmitter::takeFromPool(MemRefType type) {
  SmallVector<Term> turn = {
      {pool.firstTile},
      {loops[numShared - 1].first.getStep(), pool.tilesPerStep}};
  int64_t tilesInside = 1;
  for (auto [loop, inside] :
       llvm::reverse(ArrayRef(loops).drop_front(numShared)))
    turn.push_back(
        {loop.getStep(),
         std::exchange(tilesInside, tilesInside * loop.getNumSteps())});
  Value slot = PingPongOp::create(builder, loc, pool.ring,
                                  createSum(builder, loc, turn).getValue());
  return ViewOp::create(builder, loc, type, slot, 0);
}

void LayerEmitter::setStorage(int tensor, const Storage &place) {
  for (auto [operand, staging, own] :
       llvm::zip_equal(layer.operands, plan.stagings, storage))
    if (operand.tensor == tensor && !staging.slots)
      own = place;
}

void LayerEmitter::enterShared(TileOp loop) {
  const TiledLoop &shared = plan.loops[numShared];
  int index = nest.loops[numShared];
  tiles[index] =
      createStripe(builder, loc, loop,
                   {shared.start, shared.start + shared.size, shared.step},
                   layer.loops[index].extent);
  loops.emplace_back(loop, ++numShared);
}

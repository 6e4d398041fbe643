//===- VectorLayer.cpp - Builds vector commands ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Layers.h"
#include "Movement.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace npu;

std::string npu::getResultLetters(linalg::LinalgOp op, StringRef letters) {
  std::string result;
  for (AffineExpr index :
       op.getMatchingIndexingMap(op.getDpsInitOperand(0)).getResults()) {
    auto loop = dyn_cast<AffineDimExpr>(index);
    result += loop ? letters[loop.getPosition()] : '.';
  }
  return result;
}

VectorEmitter::VectorEmitter(TensorStore &store, const VectorMatch &match,
                             std::string loopLetters, OpOperand *piped,
                             bool keepsResult, ArrayRef<LetteredBuffer> before)
    : match(match), letters(std::move(loopLetters)), piped(piped) {
  linalg::LinalgOp op = match.op;
  Location loc = op.getLoc();
  SmallVector<int64_t> extents = op.getStaticLoopRanges();
  auto getOperand = [&](const TensorView &view, OpOperand &operand) {
    return store.getOperand(
        loc, view.index(match.maps[operand.getOperandNumber()], extents),
        letters);
  };

  for (OpOperand *input : match.inputs) {
    Value argument = op.getMatchingBlockArgument(input);
    if (input == piped) {
      inputs.insert(inputs.begin(), LetteredBuffer());
      arguments.insert(arguments.begin(), argument);
      continue;
    }
    // A reduction takes the extents of its loops from its inputs.
    TensorView view = store.get(input->get());
    auto isReduced = [&](unsigned loop) {
      return dependsOn(match.maps[input->getOperandNumber()], loop) &&
             !dependsOn(match.maps.back(), loop);
    };
    if (match.accumulates && view.isBroadcast() &&
        llvm::any_of(llvm::seq<unsigned>(extents.size()), isReduced))
      view = store.copyToNew(loc, view);
    if (view.splat) {
      constants.emplace_back(argument, view.splat);
      continue;
    }
    inputs.push_back(getOperand(view, *input));
    arguments.push_back(argument);
  }
  for (Value value : llvm::concat<const Value>(match.scalars, match.tables)) {
    inputs.push_back(
        {store.getBuffer(loc, store.makeDense(loc, store.get(value))),
         match.tables.contains(value) ? DimsAttr::kTable.str() : ""});
    arguments.push_back(value);
  }

  for (OpOperand &init : op.getDpsInitsMutable()) {
    if (!match.accumulates)
      break;
    TensorView start = store.get(init.get());
    starts.emplace_back(start.root ? getOperand(start, init) : LetteredBuffer(),
                        start.splat);
    arguments.push_back(op.getMatchingBlockArgument(&init));
  }
  if (keepsResult)
    return;
  for (auto [init, result] :
       llvm::zip_equal(op.getDpsInitsMutable(), op->getResults())) {
    SmallVector<LetteredBuffer> used = getBuffers();
    used.append(before.begin(), before.end());
    outputs.push_back(getOperand(store.place(result, used), init));
  }
}

SmallVector<LetteredBuffer> VectorEmitter::getBuffers() const {
  SmallVector<LetteredBuffer> buffers = inputs;
  llvm::append_range(buffers, llvm::make_first_range(starts));
  buffers.append(outputs);
  return buffers;
}

VectorEmitter VectorEmitter::forTail(TensorStore &store, const Tail &tail,
                                     StringRef resultLetters,
                                     ArrayRef<LetteredBuffer> before) {
  AffineMap map = tail.match.op.getMatchingIndexingMap(tail.operand);
  std::string letters(map.getNumDims(), '.');
  for (auto [index, letter] : llvm::zip_equal(map.getResults(), resultLetters))
    if (auto loop = dyn_cast<AffineDimExpr>(index))
      letters[loop.getPosition()] = letter;
  return {store, tail.match, letters, tail.operand, /*keepsResult=*/false,
          before};
}

void VectorEmitter::buildBody(OpBuilder &builder, Region &region) {
  OpBuilder::InsertionGuard guard(builder);
  Location loc = match.op.getLoc();
  Block *body = builder.createBlock(&region);
  IRMapping mapping;
  for (auto [index, argument] : llvm::enumerate(arguments)) {
    if (auto table = dyn_cast<ShapedType>(argument.getType())) {
      mapping.map(argument, body->addArgument(getBufferType(table), loc));
      continue;
    }
    // An accumulator may be wider than the result that it stands for.
    Type type = index < inputs.size()
                    ? getElementTypeOrSelf(inputs[index].buffer)
                    : argument.getType();
    mapping.map(argument,
                createNarrowing(builder, loc, body->addArgument(type, loc),
                                argument.getType()));
  }
  for (auto [argument, value] : constants)
    mapping.map(argument, arith::ConstantOp::create(builder, loc, value));
  DenseMap<unsigned, Value> indices;
  for (unsigned loop : match.indexedLoops)
    indices[loop] = body->addArgument(builder.getIndexType(), loc);

  for (Operation &op : *match.op.getBlock()) {
    for (Value operand : op.getOperands())
      if (!mapping.contains(operand))
        mapping.map(operand,
                    arith::ConstantOp::create(builder, operand.getLoc(),
                                              getConstantValue(operand)));
    auto operands = llvm::map_to_vector(op.getOperands(), [&](Value operand) {
      return mapping.lookup(operand);
    });
    if (auto index = dyn_cast<linalg::IndexOp>(op)) {
      Value value = indices.lookup(index.getDim());
      mapping.map(index.getResult(),
                  value ? value
                        : arith::ConstantIndexOp::create(builder, loc, 0));
    } else if (auto apply = dyn_cast<affine::AffineApplyOp>(op)) {
      mapping.map(
          apply.getResult(),
          affine::expandAffineMap(builder, loc, apply.getAffineMap(), operands)
              ->front());
    } else if (isa<tensor::ExtractOp>(op)) {
      mapping.map(op.getResult(0),
                  memref::LoadOp::create(builder, loc, operands.front(),
                                         ArrayRef(operands).drop_front()));
    } else if (isa<linalg::YieldOp>(op)) {
      YieldOp::create(builder, loc, operands);
    } else {
      builder.clone(op, mapping);
    }
  }
}

LetteredBuffer VectorEmitter::emit(OpBuilder &builder,
                                   const LetteredBuffer &pipedBuffer) {
  Location loc = match.op.getLoc();
  if (piped)
    inputs.front() = pipedBuffer;
  if (outputs.empty()) {
    auto type = cast<ShapedType>(match.op->getResult(0).getType());
    std::string resultLetters = getResultLetters(match.op, letters);
    outputs.push_back(createAccumulator(
        builder, loc, resultLetters, type.getShape(), type.getElementType()));
  }
  for (auto [start, output] : llvm::zip(starts, outputs))
    createMove(builder, loc, start.first, output, start.second);

  std::string indexed;
  for (unsigned loop : match.indexedLoops)
    indexed += letters[loop];
  auto finish = [&](auto op) {
    if (!indexed.empty())
      op.setIndexed(indexed);
    buildBody(builder, op.getBody());
  };
  SmallVector<Amount> firstIndices(indexed.size());
  if (match.accumulates)
    finish(
        createCommand<ReduceOp>(builder, loc, inputs, outputs, firstIndices));
  else
    finish(createCommand<MapOp>(builder, loc, inputs, outputs, firstIndices));
  return outputs.front();
}

void npu::emitVectorLayer(TensorStore &store, const VectorMatch &match,
                          const Tail *tail) {
  std::string letters;
  StringRef unused = kPlainLetters;
  for (int64_t extent : match.op.getStaticLoopRanges()) {
    letters += extent > 1 ? unused.front() : '.';
    unused = unused.drop_front(extent > 1);
  }
  VectorEmitter main(store, match, letters, nullptr, /*keepsResult=*/tail);
  std::optional<VectorEmitter> last;
  if (tail)
    last.emplace(VectorEmitter::forTail(
        store, *tail, getResultLetters(match.op, letters), main.getBuffers()));

  Location loc = match.op.getLoc();
  auto layer = LayerOp::create(
      store.builder, loc,
      store.getLayerName(loc, match.accumulates ? "reduce" : "map"));
  OpBuilder inside = OpBuilder::atBlockEnd(layer.getBody());
  LetteredBuffer result = main.emit(inside);
  if (last)
    last->emit(inside, result);
}

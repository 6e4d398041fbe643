//===- HostFallback.cpp - Leaves an op to the host ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HostFallback.h"

#include "npu/Dialect/ScalarBody.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace npu;

namespace {
/// The machine charges the product of the two.
struct Work {
  uint64_t points = 1;
  uint64_t ops = 1;
};
} // namespace

/// A loop whose trip count is not a constant is charged for one trip.
static Work getWork(Operation *op) {
  if (auto linalgOp = dyn_cast<linalg::LinalgOp>(op)) {
    Work work{1,
              uint64_t(std::max<int64_t>(countOps(*linalgOp.getBlock()), 1))};
    for (int64_t extent : linalgOp.getStaticLoopRanges())
      work.points = llvm::SaturatingMultiply<uint64_t>(work.points, extent);
    return work;
  }
  if (op->getNumRegions() == 0 || isa<tensor::PadOp, tensor::GenerateOp>(op)) {
    auto type = op->getNumResults()
                    ? dyn_cast<ShapedType>(op->getResult(0).getType())
                    : nullptr;
    return {type && !isa<tensor::InsertOp, tensor::EmptyOp>(op)
                ? uint64_t(type.getNumElements())
                : 1,
            op->getNumRegions() ? uint64_t(std::max<int64_t>(
                                      countOps(op->getRegion(0).front()), 1))
                                : 1};
  }
  uint64_t points = 0;
  for (Region &region : op->getRegions())
    for (Operation &nested : region.getOps())
      if (Work work = getWork(&nested);
          !nested.hasTrait<OpTrait::IsTerminator>())
        points = llvm::SaturatingMultiplyAdd(work.points, work.ops, points);
  if (auto loop = dyn_cast<LoopLikeOpInterface>(op))
    if (std::optional<APInt> trips = loop.getStaticTripCount())
      points = llvm::SaturatingMultiply(points, trips->getLimitedValue());
  return {points, 1};
}

static LogicalResult checkStorable(Operation *op, Type type) {
  if (isa<RankedTensorType>(type) || isSupportedElementType(type))
    return success();
  return emitError(op->getLoc())
         << "'" << op->getName() << "' works on " << type
         << ", but only tensors and scalars can be compiled";
}

/// Returns true if the op only takes the shape of `value`.
static bool ignoresContents(Operation *op, Value value) {
  auto linalgOp = dyn_cast<linalg::LinalgOp>(op);
  return linalgOp && isa<RankedTensorType>(value.getType()) &&
         llvm::all_of(value.getUses(), [&](OpOperand &use) {
           if (use.getOwner() != op)
             return !op->isAncestor(use.getOwner());
           return !linalgOp.payloadUsesValueFromOperand(&use) &&
                  (linalgOp.isDpsInput(&use) ||
                   linalgOp.getMatchingIndexingMap(&use).isPermutation());
         });
}

LogicalResult npu::emitHostOp(TensorStore &store, Operation *op,
                              StringRef reason) {
  constexpr uint64_t kMaxPoints = uint64_t{1} << 40, kMaxOps = 1 << 20;
  Location loc = op->getLoc();
  Work work = getWork(op);
  if (work.points > kMaxPoints || work.ops > kMaxOps)
    return emitError(loc) << "'" << op->getName()
                          << "' would run on the host for " << work.points
                          << " points of " << work.ops
                          << " ops, but the limits are " << kMaxPoints
                          << " and " << kMaxOps;

  SetVector<Value> used(op->operand_begin(), op->operand_end());
  getUsedValuesDefinedAbove(op->getRegions(), used);
  auto body = std::make_unique<Block>();
  OpBuilder inside(op->getContext());
  inside.setInsertionPointToEnd(body.get());
  IRMapping mapping;
  SmallVector<Value> inputs, outputs;
  for (Value value : used) {
    Operation *source = value.getDefiningOp();
    if (source && source->hasTrait<OpTrait::ConstantLike>() &&
        !isa<ShapedType>(value.getType())) {
      inside.clone(*source, mapping);
      continue;
    }
    if (failed(checkStorable(op, value.getType())))
      return failure();
    auto createEmpty = [&] {
      return tensor::EmptyOp::create(inside, loc, getShape(value.getType()),
                                     getElementTypeOrSelf(value));
    };
    if (ignoresContents(op, value) ||
        llvm::is_contained(getShape(value.getType()), 0)) {
      mapping.map(value, createEmpty());
    } else if (TensorView view = store.get(value); view.splat) {
      Value scalar = arith::ConstantOp::create(inside, loc, view.splat);
      mapping.map(value, isa<ShapedType>(value.getType())
                             ? linalg::FillOp::create(inside, loc, scalar,
                                                      createEmpty().getResult())
                                   .getResult(0)
                             : scalar);
    } else {
      inputs.push_back(store.getBuffer(loc, store.makeDense(loc, view)));
      mapping.map(value, body->addArgument(value.getType(), loc));
    }
  }
  for (Value result : op->getResults()) {
    if (failed(checkStorable(op, result.getType())))
      return failure();
    TensorView view = store.allocate(loc, getShape(result.getType()),
                                     getElementTypeOrSelf(result));
    outputs.push_back(store.getBuffer(loc, view));
    store.set(result, view);
  }
  YieldOp::create(inside, loc, inside.clone(*op, mapping)->getResults());

  auto host = HostOp::create(
      store.builder, loc, store.getLayerName(loc, op->getName().stripDialect()),
      inputs, outputs, work.points, work.ops, reason, IntegerAttr());
  host.getRegion().push_back(body.release());
  return success();
}

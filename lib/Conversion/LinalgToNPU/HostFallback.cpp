//===- HostFallback.cpp - Leaves an op to the host ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HostFallback.h"

#include "npu/Dialect/ScalarBody.h"
#include "npu/Dialect/Work.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace npu;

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
  Location loc = op->getLoc();
  SetVector<Value> used;
  // The comparison before an assertion runs with it.
  Operation *comparison = nullptr;
  if (isa<cf::AssertOp>(op) &&
      onlyFeedsAssertions(op->getOperand(0).getDefiningOp()))
    comparison = op->getOperand(0).getDefiningOp();
  used.insert_range((comparison ? comparison : op)->getOperands());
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
  if (comparison)
    inside.clone(*comparison, mapping);
  YieldOp::create(inside, loc, inside.clone(*op, mapping)->getResults());

  auto host = HostOp::create(
      store.builder, loc, store.getLayerName(loc, op->getName().stripDialect()),
      inputs, outputs, /*points=*/0, /*ops=*/0, reason, IntegerAttr());
  host.getRegion().push_back(body.release());
  HostWork work = getHostWork(*host.getBody());
  host.setPoints(work.points);
  host.setOps(work.ops);
  return work.checkLimits(op);
}

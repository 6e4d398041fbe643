//===- Tile.cpp - Applies the plans of layers -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "GraphModel.h"
#include "GroupEmitter.h"
#include "LayerEmitter.h"

#include "npu/Machine/Timing.h"
#include "npu/Transforms/Passes.h"
#include "npu/Transforms/Transforms.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"

using namespace mlir;
using namespace npu;

namespace npu {
#define GEN_PASS_DEF_TILEPASS
#include "npu/Transforms/Passes.h.inc"
} // namespace npu

static LayerInfoAttr describe(const LayerModel &model, int64_t group) {
  LayerOp op = model.op;
  Layout layout = getLayout(model.layer);
  return LayerInfoAttr::get(
      op.getContext(), op.getName(), op.getLoc(),
      model.layer.getMainStage().isMatrix() ? "matrix" : "vector",
      /*reason=*/"",
      layout == Layout::NHWC   ? "nhwc"
      : layout == Layout::NCHW ? "nchw"
                               : "",
      op.getPlanAttr(), group, op.getPredictedCycles().value_or(0));
}

static LogicalResult emitLayer(const LayerModel &model, int64_t row,
                               const Target &target) {
  FailureOr<LayerPlan> plan = model.getPlan();
  if (failed(plan))
    return failure();
  OpBuilder builder(model.op);
  LayerEmitter(builder, model, *plan, row, target).emitLevel(0);
  return success();
}

LogicalResult npu::tileLayers(func::FuncOp function) {
  FailureOr<GraphModel> model = GraphModel::build(function);
  if (failed(model))
    return failure();
  Target target = getTarget(function);
  NPUDialect::LayersAttrHelper layersAttr(function.getContext());
  SmallVector<Attribute> rows;
  if (ArrayAttr existing = layersAttr.getAttr(function))
    llvm::append_range(rows, existing);

  int64_t group =
      rows.empty() ? 0 : cast<LayerInfoAttr>(rows.back()).getGroup() + 1;
  ArrayRef<LayerModel> untiled = model->layers;
  for (Operation &op : llvm::make_early_inc_range(function.getOps())) {
    if (auto host = dyn_cast<HostOp>(op); host && !host.getLayer()) {
      host.setLayer(rows.size());
      rows.push_back(LayerInfoAttr::get(op.getContext(), host.getName(),
                                        op.getLoc(), "host", host.getReason(),
                                        /*layout=*/"", PlanAttr(), group++,
                                        getCycles(encode(host), target)));
    }
    ArrayRef<LayerModel> own = untiled.take_while(
        [&](const LayerModel &layer) { return op.isAncestor(layer.op); });
    if (own.empty())
      continue;
    untiled = untiled.drop_front(own.size());
    auto groupOp = dyn_cast<GroupOp>(op);
    if (failed(groupOp ? emitGroup(groupOp, own, rows.size(), target)
                       : emitLayer(own.front(), rows.size(), target)))
      return failure();
    for (const LayerModel &layer : own)
      rows.push_back(describe(layer, group));
    ++group;
    op.erase();
  }
  if (!rows.empty())
    layersAttr.setAttr(function, ArrayAttr::get(function.getContext(), rows));
  return success();
}

namespace {
struct Tile : npu::impl::TilePassBase<Tile> {
  void runOnOperation() override {
    if (failed(tileLayers(getOperation())))
      signalPassFailure();
  }
};
} // namespace

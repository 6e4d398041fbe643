//===- Tile.cpp - Applies the plans of layers -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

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

/// Returns the layout that a convolution or a pool computes in.
static StringRef getLayout(const LayerModel &model) {
  auto matrix = dyn_cast<MatrixOpInterface>(
      *ComputeOpInterface(model.commands[model.layer.mainStage]));
  if (!matrix || isa<MatmulOp>(matrix))
    return "";
  StringRef output = matrix.getDims().getOperands().back();
  return !output.empty() && Axis::kLetters.contains(output.back()) ? "nchw"
                                                                   : "nhwc";
}

static LayerInfoAttr describe(const LayerModel &model, int64_t group) {
  LayerOp op = model.op;
  ComputeOpInterface command = model.commands[model.layer.mainStage];
  return LayerInfoAttr::get(op.getContext(), op.getName(), op.getLoc(),
                            isa<MatrixOpInterface>(*command) ? "matrix"
                                                             : "vector",
                            "", getLayout(model), op.getPlanAttr(), group,
                            op.getPredictedCycles().value_or(0));
}

LogicalResult npu::tileLayers(func::FuncOp function) {
  Target target = getTarget(function);
  NPUDialect::LayersAttrHelper layersAttr(function.getContext());
  SmallVector<Attribute> rows;
  if (ArrayAttr existing = layersAttr.getAttr(function))
    llvm::append_range(rows, existing);

  TensorNumbers tensors;
  BodyCache bodies;
  SmallVector<Operation *> tiled;
  for (Operation &op : function.getOps()) {
    if (auto host = dyn_cast<HostOp>(op); host && !host.getLayer()) {
      host.setLayer(rows.size());
      rows.push_back(LayerInfoAttr::get(op.getContext(), host.getName(),
                                        op.getLoc(), "host", host.getReason(),
                                        "", PlanAttr(), rows.size(),
                                        getCycles(encode(host), target)));
    }
    auto layer = dyn_cast<LayerOp>(op);
    if (!layer)
      continue;
    FailureOr<LayerModel> model = LayerModel::build(layer, tensors, bodies);
    if (failed(model))
      return failure();
    FailureOr<LayerPlan> plan = model->getPlan();
    if (failed(plan))
      return failure();
    OpBuilder builder(layer);
    LayerEmitter(builder, *model, *plan, rows.size(), target).emit();
    rows.push_back(describe(*model, rows.size()));
    tiled.push_back(layer);
  }
  for (Operation *op : tiled)
    op->erase();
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

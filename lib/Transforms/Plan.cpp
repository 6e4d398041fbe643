//===- Plan.cpp - Records the planner's decisions in the IR ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "LayerModel.h"

#include "npu/Transforms/Passes.h"
#include "npu/Transforms/Transforms.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace npu;

namespace npu {
#define GEN_PASS_DEF_PLANPASS
#include "npu/Transforms/Passes.h.inc"
} // namespace npu

static LogicalResult emitDoesNotFit(const LayerModel &model,
                                    const PlannedLayer &planned, bool isGiven,
                                    const Target &target) {
  InFlightDiagnostic error = emitError(model.op.getLoc())
                             << "layer '" << model.op.getName() << "' needs "
                             << planned.cost.sramBytes
                             << " bytes of SRAM, but the target has "
                             << target.getUsableSramBytes() << " free";
  Diagnostic &parts = error.attachNote() << "its buffers take";
  Nest nest(model.layer, planned.plan);
  for (auto [index, staging] : llvm::enumerate(planned.plan.stagings)) {
    if (!staging.slots)
      continue;
    constexpr StringRef kKinds[] = {"input", "output", "accumulator"};
    int64_t count = staging.keepsHalo ? 1 : staging.slots;
    parts << (index ? ", " : " ")
          << kKinds[int(model.layer.operands[index].kind)] << " " << count
          << " x "
          << getStagingCost(nest, index, staging, target).sramBytes / count;
  }
  error.attachNote() << (isGiven ? "use smaller tiles or fewer buffers, or"
                                 : "no plan is smaller;")
                     << " set 'sram_bytes' to at least "
                     << planned.cost.sramBytes + target.getReservedSramBytes();
  return error;
}

LogicalResult npu::planLayers(func::FuncOp function,
                              const PlanOptions &options) {
  Target target = getTarget(function);
  TensorNumbers tensors;
  BodyCache bodies;
  for (LayerOp op : function.getOps<LayerOp>()) {
    FailureOr<LayerModel> model = LayerModel::build(op, tensors, bodies);
    if (failed(model))
      return failure();
    PlannedLayer planned;
    if (op.getPlanAttr()) {
      FailureOr<LayerPlan> plan = model->getPlan();
      if (failed(plan))
        return failure();
      planned = {*plan,
                 getCost(model->layer, *plan, options.isSerial(), target)};
    } else {
      planned =
          planLayer(model->layer, target.getUsableSramBytes(), options, target);
    }
    if (planned.cost.sramBytes > target.getUsableSramBytes())
      return emitDoesNotFit(
          *model, planned,
          op.getPlanAttr() || options.tile || options.slots > 1, target);
    op.setPlanAttr(PlanAttr::get(op.getContext(), planned.plan));
    op.setPredictedCycles(planned.cost.cycles);
  }
  return success();
}

static FailureOr<FixedTile> parseTile(Location loc, StringRef text) {
  FixedTile tile;
  for (StringRef part : llvm::split(text, ',')) {
    auto [key, value] = part.split('=');
    auto *size = llvm::StringSwitch<int64_t *>(key.trim())
                     .Case("h", &tile.height)
                     .Case("w", &tile.width)
                     .Case("ci", &tile.inputChannels)
                     .Case("co", &tile.outputChannels)
                     .Default(nullptr);
    if (!size || value.trim().getAsInteger(10, *size) || *size <= 0)
      return emitError(loc) << "'" << part
                            << "' is no tile size; write positive sizes as in "
                               "h=28,w=28,ci=16,co=32";
  }
  return tile;
}

namespace {
struct Plan : npu::impl::PlanPassBase<Plan> {
  using PlanPassBase::PlanPassBase;

  void runOnOperation() override {
    constexpr unsigned kMaxBuffers = 1024;
    Location loc = UnknownLoc::get(&getContext());
    if (buffers > kMaxBuffers) {
      emitError(loc) << "'buffers' is " << buffers.getValue()
                     << ", but the limit is " << kMaxBuffers;
      return signalPassFailure();
    }
    PlanOptions options{std::nullopt, buffers, fuse};
    if (!tile.empty()) {
      options.tile = parseTile(loc, tile);
      if (!options.tile)
        return signalPassFailure();
    }
    if (failed(planLayers(getOperation(), options)))
      signalPassFailure();
  }
};
} // namespace

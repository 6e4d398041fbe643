//===- Plan.cpp - Records the planner's decisions in the IR ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "GraphModel.h"

#include "npu/Planner/GraphSearch.h"
#include "npu/Transforms/Decisions.h"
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

/// Returns the smallest `sram_bytes`, from `leastBytes` of buffers up, with
/// which the layers of `graph` fit and stay within the limit on commands.
static std::optional<int64_t> findSmallestSram(const Graph &graph,
                                               int64_t leastBytes,
                                               PlanOptions options,
                                               const Target &target) {
  options.fuse = false;
  auto isEnough = [&](int64_t bytes) {
    return planGraph(graph, bytes, options, target).countCommands() <=
           kMaxCommands;
  };
  int64_t tooFew = leastBytes - 1, enough = leastBytes,
          alignBytes = target.getSramAlignBytes();
  for (; !isEnough(enough); tooFew = std::exchange(enough, 2 * enough))
    if (enough > Target::findKey("sram_bytes")->max / 2)
      return std::nullopt;
  while (enough - tooFew > alignBytes) {
    int64_t middle =
        enough -
        std::max<int64_t>((enough - tooFew) / 2 / alignBytes, 1) * alignBytes;
    (isEnough(middle) ? enough : tooFew) = middle;
  }
  return enough + target.getReservedSramBytes();
}

/// Fails with an error for the layer that needs most, if the plan takes more
/// SRAM than there is or more commands than a run may have.
static LogicalResult checkFit(const GraphModel &model, const GraphPlan &plan,
                              bool isGiven, const Target &target,
                              const PlanOptions &options) {
  auto findMost = [&](auto getKey) -> const PlannedGroup & {
    return *llvm::max_element(
        plan.groups, [&](const PlannedGroup &lhs, const PlannedGroup &rhs) {
          return getKey(lhs.cost) < getKey(rhs.cost);
        });
  };
  const PlannedGroup &largest =
      findMost([](const LayerCost &cost) { return cost.sramBytes; });
  int64_t neededBytes = largest.cost.sramBytes,
          usableBytes = target.getUsableSramBytes();
  if (neededBytes <= usableBytes && plan.countCommands() <= kMaxCommands)
    return success();

  std::optional<int64_t> enough = neededBytes + target.getReservedSramBytes();
  if (!isGiven)
    enough = findSmallestSram(model.graph,
                              llvm::alignTo(std::max(neededBytes, usableBytes),
                                            target.getSramAlignBytes()),
                              options, target);
  std::string advice =
      enough ? "set 'sram_bytes' to at least " + std::to_string(*enough)
             : "use a smaller input";
  if (neededBytes <= usableBytes) {
    LayerOp op = model
                     .layers[findMost([](const LayerCost &cost) {
                               return cost.countCommands();
                             }).first]
                     .op;
    return emitError(op.getLoc())
           << "the program needs about " << plan.countCommands()
           << " commands, most of them for layer '" << op.getName()
           << "', but the limit is " << kMaxCommands << "; "
           << (isGiven ? "use larger tiles" : advice);
  }

  const LayerModel &layer = model.layers[largest.first];
  InFlightDiagnostic error =
      emitError(layer.op.getLoc())
      << "layer '" << layer.op.getName() << "' needs " << neededBytes
      << " bytes of SRAM, but the target has " << usableBytes << " free; "
      << (isGiven ? "use smaller tiles or fewer buffers, or " : "") << advice;
  Diagnostic &parts = error.attachNote() << "its buffers take";
  Nest nest(layer.layer, largest.layers.front().plan);
  for (auto [index, staging] :
       llvm::enumerate(largest.layers.front().plan.stagings)) {
    constexpr StringRef kKinds[] = {"input", "output", "accumulator"};
    if (int64_t count = staging.keepsHalo ? 1 : staging.slots)
      parts << (index ? ", " : " ")
            << kKinds[int(layer.layer.operands[index].kind)] << " " << count
            << " x "
            << getStagingCost(nest, index, staging, target).sramBytes / count;
  }
  return error;
}

/// Keeps the plans that there are, and plans each other layer by itself.
static FailureOr<GraphPlan> completePlans(const GraphModel &model,
                                          const PlanOptions &options,
                                          const Target &target) {
  GraphPlan plan;
  for (auto [index, layer] : llvm::enumerate(model.layers)) {
    PlannedLayer planned;
    if (layer.op.getPlanAttr() || isa<GroupOp>(layer.op->getParentOp())) {
      FailureOr<LayerPlan> given = layer.getPlan();
      if (failed(given))
        return failure();
      planned = {*given,
                 getCost(layer.layer, *given, options.isSerial(), target)};
    } else {
      planned =
          planLayer(layer.layer, target.getUsableSramBytes() - model.sramBytes,
                    options, target);
    }
    int64_t cycles =
        layer.op.getPredictedCycles().value_or(planned.cost.cycles);
    plan.groups.push_back(
        {int(index), {}, {planned}, {}, planned.cost, cycles});
  }
  return plan;
}

static void moveToSram(Value buffer) {
  auto type = cast<MemRefType>(buffer.getType());
  buffer.setType(MemRefType::Builder(type).setMemorySpace(
      SramAttr::get(type.getContext())));
  for (Operation *user : buffer.getUsers())
    if (auto view = dyn_cast<ViewOp>(user))
      moveToSram(view);
}

/// Moves the definition of `buffer`, and its views, to the end of `block`.
static void moveInto(Value buffer, Block *block) {
  buffer.getDefiningOp()->moveBefore(block, block->end());
  for (Operation *user : buffer.getUsers())
    if (auto view = dyn_cast<ViewOp>(user))
      moveInto(view, block);
}

static void recordGroup(const GraphModel &model, const PlannedGroup &group) {
  ArrayRef<LayerModel> layers =
      ArrayRef(model.layers).slice(group.first, group.layers.size());
  // Its layers share its cycles by how busy they keep the engines.
  int64_t cycles = group.predictedCycles, work = 0;
  for (const PlannedLayer &planned : group.layers)
    work += planned.cost.computeCycles;
  for (auto [layer, planned] : llvm::zip_equal(layers, group.layers)) {
    int64_t own = planned.cost.computeCycles,
            share = own == work ? cycles
                                : std::llround(double(cycles) * own / work);
    layer.op.setPlanAttr(PlanAttr::get(layer.op.getContext(), planned.plan));
    layer.op.setPredictedCycles(share);
    cycles -= share;
    work -= own;
  }
  if (group.steps.empty())
    return;

  OpBuilder builder(layers.back().op);
  auto op = GroupOp::create(builder, layers.front().op.getLoc(), group.steps);
  Block *body = &op.getRegion().emplaceBlock();
  for (int tensor : group.rings) {
    moveToSram(model.roots[tensor]);
    moveInto(model.roots[tensor], body);
  }
  for (const LayerModel &layer : layers)
    layer.op->moveBefore(body, body->end());
}

LogicalResult npu::planLayers(func::FuncOp function,
                              const PlanOptions &options) {
  if (isProgram(function) && failed(adoptPlanOptions(function, options)))
    return failure();
  FailureOr<GraphModel> model = GraphModel::build(function);
  if (failed(model) || model->layers.empty())
    return model;
  Target target = getTarget(function);
  bool hasPlans = model->hasPlans() || model->sramBytes;
  FailureOr<GraphPlan> plan =
      hasPlans ? completePlans(*model, options, target)
               : planGraph(model->graph, target.getUsableSramBytes(), options,
                           target);
  if (failed(plan) ||
      failed(checkFit(*model, *plan,
                      hasPlans || options.tile || options.slots > 1, target,
                      options)))
    return failure();

  for (const PlannedGroup &group : plan->groups)
    recordGroup(*model, group);
  for (const Residence &residence : plan->residences) {
    Value &root = model->roots[residence.tensor];
    auto alloc = root.getDefiningOp<AllocOp>();
    moveToSram(root);
    alloc.setAddress(residence.address);
    if (residence.replaces < 0)
      continue;
    root = model->roots[residence.replaces];
    alloc.replaceAllUsesWith(root);
    alloc.erase();
  }
  return success();
}

FailureOr<PlanOptions> npu::parsePlanOptions(MLIRContext *context,
                                             StringRef tile, unsigned buffers,
                                             bool fuse) {
  constexpr unsigned kMaxBuffers = 1024;
  Location loc = UnknownLoc::get(context);
  if (buffers > kMaxBuffers)
    return emitError(loc) << "'buffers' is " << buffers << ", but the limit is "
                          << kMaxBuffers;
  if (tile.empty())
    return PlanOptions{std::nullopt, buffers, fuse};

  FixedTile sizes;
  for (StringRef part : llvm::split(tile, ',')) {
    auto [key, value] = part.split('=');
    auto *size = llvm::StringSwitch<int64_t *>(key.trim())
                     .Case("h", &sizes.height)
                     .Case("w", &sizes.width)
                     .Case("ci", &sizes.inputChannels)
                     .Case("co", &sizes.outputChannels)
                     .Default(nullptr);
    if (size && *size)
      return emitError(loc) << "the tile '" << tile << "' has '" << key.trim()
                            << "' twice; give each size once";
    if (!size || value.trim().getAsInteger(10, *size) || *size <= 0)
      return emitError(loc) << "'" << part
                            << "' is no tile size; write positive sizes as in "
                               "h=28,w=28,ci=16,co=32";
  }
  return PlanOptions{sizes, buffers, /*fuse=*/false};
}

namespace {
struct Plan : npu::impl::PlanPassBase<Plan> {
  using PlanPassBase::PlanPassBase;

  void runOnOperation() override {
    FailureOr<PlanOptions> options =
        parsePlanOptions(&getContext(), tile, buffers, fuse);
    if (failed(options) || failed(planLayers(getOperation(), *options)))
      signalPassFailure();
  }
};
} // namespace

//===- Decisions.cpp - Options against what is already decided ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Transforms/Decisions.h"

#include "npu/Dialect/Buffers.h"
#include "npu/Transforms/Transforms.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace npu;

static constexpr StringLiteral kOptionsName =
    NPUDialect::OptionsAttrHelper::getNameStr();

static StringRef getRecord(Operation *program) {
  auto record = program->getAttrOfType<StringAttr>(kOptionsName);
  return record ? record.getValue() : "";
}

static bool isRecorded(Operation *program, StringRef option) {
  return llvm::is_contained(llvm::split(getRecord(program), ' '), option);
}

static void record(Operation *program, StringRef option) {
  if (isRecorded(program, option))
    return;
  StringRef earlier = getRecord(program);
  program->setAttr(
      kOptionsName,
      StringAttr::get(program->getContext(),
                      earlier + (earlier.empty() ? "" : " ") + option));
}

void npu::copyOptions(Operation *program, Operation *entry) {
  for (StringRef name :
       {kOptionsName, NPUDialect::LayoutAttrHelper::getNameStr()})
    if (Attribute value = program->getAttr(name))
      entry->setAttr(name, value);
}

LogicalResult npu::refuseOption(Location loc, const Twine &option,
                                const Twine &reason, StringRef pass) {
  return emitError(loc) << "the option '" << option
                        << "' comes too late: " << reason
                        << "; leave it out, or start from IR that has not been "
                           "through "
                        << pass;
}

/// Returns the rows of the report, which describe the layers once `npu-tile`
/// has replaced them.
static SmallVector<LayerInfoAttr> getRows(Operation *program) {
  ArrayAttr rows =
      NPUDialect::LayersAttrHelper(program->getContext()).getAttr(program);
  if (!rows)
    return {};
  return llvm::to_vector(rows.getAsRange<LayerInfoAttr>());
}

namespace {
/// What has been decided about the tiles and buffers of a program.
struct Plans {
  explicit Plans(Operation *program);

  bool exist() const { return isByHand || !plans.empty(); }
  /// Each returns true if the IR shows that this is so.
  bool haveSlots(int64_t slots) const;
  bool areUnfused() const;

  SmallVector<PlanAttr> plans;
  /// Some plan is the planner's own, and not one that a user wrote.
  bool isByPlanner = false;
  /// There are commands that no plan has made.
  bool isByHand = false;
  /// A tensor may pass from one layer to the next in SRAM.
  bool mayBeFused = false;
};
} // namespace

Plans::Plans(Operation *program) {
  SmallVector<LayerInfoAttr> rows = getRows(program);
  for (LayerInfoAttr row : rows) {
    if (!row.getPlan())
      continue;
    plans.push_back(row.getPlan());
    isByPlanner |= row.getPredictedCycles() != 0;
    // An operand that is in SRAM already has no slots.
    mayBeFused |=
        llvm::any_of(row.getPlan().getStagings(),
                     [](const Staging &staging) { return !staging.slots; });
  }
  bool isTiled = !plans.empty();
  mayBeFused &= plans.size() > 1;
  if (!isa<func::FuncOp>(program)) {
    ArrayAttr sources =
        NPUDialect::SourcesAttrHelper(program->getContext()).getAttr(program);
    isByHand = rows.empty() && sources && !sources.empty();
    return;
  }
  program->walk<WalkOrder::PreOrder>([&](Operation *op) {
    auto layer = dyn_cast<LayerOp>(op);
    if (!layer) {
      isByHand |= !isTiled && isa<ComputeOpInterface>(op);
      if (auto alloc = dyn_cast<AllocOp>(op))
        mayBeFused |= !isTiled && isInSram(alloc.getType());
      return WalkResult::advance();
    }
    if (layer.getPlanAttr())
      plans.push_back(layer.getPlanAttr());
    isByPlanner |= layer.getPredictedCycles().has_value();
    return WalkResult::skip();
  });
}

bool Plans::haveSlots(int64_t slots) const {
  // `npu-overlap` can make any blocking commands serial, and refuses others.
  if (isByHand && slots != 1)
    return false;
  return llvm::all_of(plans, [&](PlanAttr plan) {
    return llvm::all_of(plan.getStagings(), [&](const Staging &staging) {
      return staging.loop == Staging::kOutside || !staging.slots ||
             staging.slots == slots;
    });
  });
}

bool Plans::areUnfused() const { return !isByHand && !mayBeFused; }

static constexpr StringLiteral kByHand =
    "the program's commands are written out, and are not layers to plan";

//===----------------------------------------------------------------------===//
// The target
//===----------------------------------------------------------------------===//

LogicalResult npu::checkSameTarget(Operation *program, const Target &used,
                                   const Target &asked) {
  for (const TargetKey &key : Target::getKeys())
    if (used.*key.field != asked.*key.field)
      return emitError(program->getLoc())
             << llvm::formatv(
                    "the target '{0}' comes too late: it has {1} = {2}, but "
                    "the program is already planned for {1} = {3}; leave the "
                    "target out, or start from IR that has not been through "
                    "npu-select-layout or npu-plan",
                    asked.name, key.name, asked.*key.field, used.*key.field)
                    .str();
  return success();
}

LogicalResult npu::setTarget(ModuleOp module, const Target &target) {
  MLIRContext *context = module.getContext();
  for (auto function : module.getOps<func::FuncOp>()) {
    StringAttr layout = NPUDialect::LayoutAttrHelper(context).getAttr(function);
    if (((layout && layout == "auto") || Plans(function).isByPlanner) &&
        failed(checkSameTarget(function, getTarget(module), target)))
      return failure();
  }
  NPUDialect::TargetAttrHelper(context).setAttr(
      module, TargetAttr::get(context, target));
  return success();
}

//===----------------------------------------------------------------------===//
// Schedule options
//===----------------------------------------------------------------------===//

LogicalResult npu::checkNoHostOps(Operation *program) {
  auto refuse = [](Location loc, StringRef name) {
    return refuseOption(loc, "host-fallback=false",
                        "layer '" + name + "' already runs on the host",
                        "convert-linalg-to-npu");
  };
  for (LayerInfoAttr row : getRows(program))
    if (row.getEngine() == "host")
      return refuse(row.getLocation(), row.getName());
  WalkResult walk = program->walk([&](HostOp op) -> WalkResult {
    return refuse(op.getLoc(), op.getName());
  });
  return failure(walk.wasInterrupted());
}

LogicalResult npu::checkLayout(Operation *program, StringRef layout) {
  if (layout == "auto")
    return success();
  if (layout != "nhwc" && layout != "nchw")
    return emitError(UnknownLoc::get(program->getContext()))
           << "'layout' is '" << layout << "', but must be auto, nhwc or nchw";
  StringAttr earlier =
      NPUDialect::LayoutAttrHelper(program->getContext()).getAttr(program);
  if (earlier && earlier == layout)
    return success();
  for (LayerInfoAttr row : getRows(program))
    if (!row.getLayout().empty() && row.getLayout() != layout)
      return refuseOption(program->getLoc(), "layout=" + layout,
                          "layer '" + row.getName() + "' is already tiled in " +
                              row.getLayout(),
                          "npu-plan");
  if (Plans(program).isByHand)
    return refuseOption(program->getLoc(), "layout=" + layout, kByHand,
                        "npu-tile");
  return success();
}

static std::string formatTile(const FixedTile &tile) {
  SmallVector<std::string> parts;
  for (auto [key, size] :
       {std::pair("h", tile.height), std::pair("w", tile.width),
        std::pair("ci", tile.inputChannels),
        std::pair("co", tile.outputChannels)})
    if (size)
      parts.push_back(llvm::formatv("{0}={1}", key, size));
  return llvm::join(parts, ",");
}

LogicalResult npu::adoptPlanOptions(Operation *program,
                                    const PlanOptions &options) {
  Plans plans(program);
  if (!plans.exist())
    program->removeAttr(kOptionsName);

  auto adopt = [&](const std::string &option, bool isShown) {
    if (isShown || isRecorded(program, option))
      return record(program, option), success();
    if (plans.isByHand)
      return refuseOption(program->getLoc(), option, kByHand, "npu-tile");
    std::string reason = "the layers already have plans, which record no "
                         "such option";
    if (!plans.exist())
      reason = "a tensor is already in SRAM";
    else if (StringRef earlier = getRecord(program); !earlier.empty())
      reason = "the program was already made with '" + earlier.str() + "'";
    return refuseOption(program->getLoc(), option, reason, "npu-plan");
  };
  // A plan does not show whether its tiles were given. Those imply
  // `fuse=false`.
  return failure(
      (options.tile &&
       failed(adopt("tile=" + formatTile(*options.tile), !plans.exist()))) ||
      (options.slots && failed(adopt("buffers=" + std::to_string(options.slots),
                                     plans.haveSlots(options.slots)))) ||
      (!options.fuse &&
       failed(adopt("fuse=false", options.tile || plans.areUnfused()))));
}

LogicalResult npu::adoptSerialOrder(Operation *program) {
  constexpr StringLiteral kSerial = "serial";
  auto function = dyn_cast<func::FuncOp>(program);
  if ((!function || isAsynchronous(function)) && !isRecorded(program, kSerial))
    return refuseOption(program->getLoc(), "buffers=1",
                        "the commands are already asynchronous, and were not "
                        "made 'serial'",
                        "npu-overlap");
  record(program, kSerial);
  return success();
}

LogicalResult npu::checkChainLength(Location loc, int64_t length,
                                    int64_t maxChain) {
  if (!maxChain || length <= maxChain)
    return success();
  return refuseOption(loc, "max-chain=" + Twine(maxChain),
                      "a chain already has " + Twine(length) + " descriptors",
                      "npu-chain-dma");
}

LogicalResult npu::checkChains(func::FuncOp function, int64_t maxChain) {
  WalkResult walk = function.walk([&](DmaChainOp chain) -> WalkResult {
    int64_t length =
        llvm::range_size(chain.getRegion().getOps<CommandOpInterface>());
    return checkChainLength(chain.getLoc(), length, maxChain);
  });
  return failure(walk.wasInterrupted());
}

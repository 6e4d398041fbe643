//===- SelectLayout.cpp - Chooses NHWC or NCHW for each layer -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "GraphModel.h"

#include "npu/Dialect/Builders.h"
#include "npu/Planner/GraphSearch.h"
#include "npu/Transforms/Decisions.h"
#include "npu/Transforms/Passes.h"
#include "npu/Transforms/Transforms.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Iterators.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace npu;

namespace npu {
#define GEN_PASS_DEF_SELECTLAYOUTPASS
#include "npu/Transforms/Passes.h.inc"
} // namespace npu

template <typename T>
static SmallVector<T> permute(ArrayRef<T> values, const DimOrder &order) {
  return llvm::map_to_vector(order, [&](int dim) { return values[dim]; });
}

static std::string permute(StringRef letters, const DimOrder &order) {
  SmallVector<char> result =
      permute(ArrayRef(letters.data(), letters.size()), order);
  return {result.begin(), result.end()};
}

/// Allocates a dense buffer for the dimensions of `buffer` in `order`.
static Value allocateLike(OpBuilder &builder, Value buffer,
                          const DimOrder &order) {
  auto type = cast<MemRefType>(buffer.getType());
  return AllocOp::create(
      builder, buffer.getLoc(),
      MemRefType::get(permute(type.getShape(), order), type.getElementType()));
}

namespace {
/// Rewrites the layers of a function as a choice of layouts says.
class LayoutRewriter {
public:
  LayoutRewriter(const GraphModel &model, const LayoutChoice &choice);

  void rewrite(const LayerModel &layer, Layout layout, bool followsBarrier);

private:
  /// Returns the buffer of an operand, with its dimensions in `order`.
  Value getStored(OpBuilder &builder, Value buffer, const LayerOperand &operand,
                  const DimOrder &order);

  const LayoutChoice &choice;
  /// For each tensor that has been reordered, its new buffer.
  SmallVector<Value> roots;
  /// For each tensor, what has been transposed since it was last written, by
  /// its old buffer and the new order.
  std::map<int, std::map<std::pair<const void *, DimOrder>, Value>> conversions;
};
} // namespace

LayoutRewriter::LayoutRewriter(const GraphModel &model,
                               const LayoutChoice &choice)
    : choice(choice) {
  for (auto [root, order] : llvm::zip_equal(model.roots, choice.orders)) {
    OpBuilder builder(root.getContext());
    builder.setInsertionPointAfterValue(root);
    roots.push_back(
        llvm::is_sorted(order) ? Value() : allocateLike(builder, root, order));
  }
}

Value LayoutRewriter::getStored(OpBuilder &builder, Value buffer,
                                const LayerOperand &operand,
                                const DimOrder &order) {
  auto type = cast<MemRefType>(buffer.getType());
  BufferPosition position = getPosition(buffer);
  SmallVector<int64_t> strides = getStrides(type);
  if (Value root = roots[operand.tensor]) {
    SmallVector<int64_t> oldStrides = getStrides(
                             cast<MemRefType>(position.root.getType())),
                         newStrides(oldStrides.size());
    for (auto [dim, stride] :
         llvm::zip_equal(choice.orders[operand.tensor],
                         getStrides(cast<MemRefType>(root.getType()))))
      newStrides[dim] = stride;
    for (auto [stride, dim] : llvm::zip_equal(strides, operand.dims))
      stride = stride / oldStrides[dim.tensorDim] * newStrides[dim.tensorDim];
    SmallVector<int64_t> first =
        delinearize(position.offsetBytes / operand.elementBytes, oldStrides);
    position = {root, linearize(first, newStrides) * operand.elementBytes};
  } else if (llvm::is_sorted(order)) {
    return buffer;
  }
  return createView(builder, buffer.getLoc(), position,
                    getStridedType(permute(type.getShape(), order),
                                   permute(ArrayRef(strides), order),
                                   type.getElementType(), {}));
}

void LayoutRewriter::rewrite(const LayerModel &layer, Layout layout,
                             bool followsBarrier) {
  if (followsBarrier)
    conversions.clear();
  LayerLayout resolved(layer.layer, layout, choice.orders);
  Location loc = layer.op.getLoc();
  OpBuilder before(layer.op),
      inside = OpBuilder::atBlockBegin(layer.op.getBody());

  SmallVector<Value> buffers;
  for (auto [buffer, operand, orders] : llvm::zip_equal(
           layer.buffers, layer.layer.operands, resolved.operands)) {
    if (operand.kind == LayerOperand::Kind::Local) {
      buffers.push_back(llvm::is_sorted(orders.needed)
                            ? buffer
                            : allocateLike(inside, buffer, orders.needed));
      continue;
    }
    if (operand.kind == LayerOperand::Kind::Output)
      conversions.erase(operand.tensor);
    buffers.push_back(getStored(before, buffer, operand, orders.stored));
    if (orders.stored == orders.needed)
      continue;

    std::string letters;
    for (const OperandDim &dim : operand.dims)
      letters += layer.layer.loops[dim.loop].letter;
    LetteredBuffer stored{buffers.back(),
                          permute(StringRef(letters), orders.stored)};
    if (operand.kind == LayerOperand::Kind::Output) {
      buffers.back() = allocateLike(inside, buffer, orders.needed);
      OpBuilder last = OpBuilder::atBlockEnd(layer.op.getBody());
      createMove(last, loc,
                 {buffers.back(), permute(StringRef(letters), orders.needed)},
                 stored);
      continue;
    }
    Value &converted = conversions[operand.tensor][{buffer.getAsOpaquePointer(),
                                                    orders.needed}];
    if (!converted) {
      converted = allocateLike(before, buffer, orders.needed);
      auto transpose = LayerOp::create(
          before, loc, (layer.op.getName() + ".transpose").str());
      OpBuilder body = OpBuilder::atBlockEnd(transpose.getBody());
      createMove(body, loc, stored,
                 {converted, permute(StringRef(letters), orders.needed)});
    }
    buffers.back() = converted;
  }

  for (auto [constant, stage] :
       llvm::zip_equal(layer.commands, layer.layer.stages)) {
    ComputeOpInterface command = constant;
    CommandState state = command.getState();
    SmallVector<std::string> letters;
    for (auto [index, operand] : llvm::enumerate(stage.operands)) {
      StringRef old = command.getDims()[index];
      letters.push_back(old == DimsAttr::kTable
                            ? old.str()
                            : permute(old, resolved.operands[operand].needed));
      state.windows[index] = Window::of(buffers[operand]);
    }
    OpBuilder builder(command);
    cast<ComputeOpInterface>(*command.rebuild(builder, state))
        .setDimsAttr(DimsAttr::get(
            builder.getContext(), ArrayRef(letters).take_front(stage.numInputs),
            ArrayRef(letters).drop_front(stage.numInputs)));
    command->erase();
  }
}

static void applyChoice(func::FuncOp function, const GraphModel &model,
                        const LayoutChoice &choice) {
  LayoutRewriter rewriter(model, choice);
  for (auto [index, layer] : llvm::enumerate(model.layers))
    rewriter.rewrite(layer, choice.layouts[index],
                     model.graph.followsBarrier[index]);
  function.walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
    if (isa<AllocOp, ViewOp>(op) && op->use_empty())
      op->erase();
  });
}

/// Returns the cycles that the planner expects of `function` with `choice`.
static int64_t planChoice(func::FuncOp function, const LayoutChoice &choice,
                          const PlanOptions &options, const Target &target) {
  OwningOpRef<func::FuncOp> copy = function.clone();
  applyChoice(*copy, *GraphModel::build(*copy), choice);
  GraphPlan plan = planGraph(GraphModel::build(*copy)->graph,
                             target.getUsableSramBytes(), options, target);
  bool fits = llvm::all_of(plan.groups, [&](const PlannedGroup &group) {
    return group.cost.sramBytes <= target.getUsableSramBytes();
  });
  return fits ? plan.getCycles() : std::numeric_limits<int64_t>::max();
}

/// Where the estimates leave it open, the planner compares the candidates.
static LayoutChoice choose(func::FuncOp function, const Graph &graph,
                           std::optional<Layout> forced,
                           const PlanOptions &options, const Target &target) {
  std::vector<LayoutChoice> candidates =
      getLayoutCandidates(graph, forced, options.fuse, target);
  // A copy outside the module could not find its kernels.
  if (candidates.size() == 1 || function
                                    .walk([](VectorOpInterface op) {
                                      return op.getKernelAttr()
                                                 ? WalkResult::interrupt()
                                                 : WalkResult::advance();
                                    })
                                    .wasInterrupted())
    return candidates.back();
  auto cycles =
      llvm::map_to_vector(candidates, [&](const LayoutChoice &choice) {
        return planChoice(function, choice, options, target);
      });
  return candidates[llvm::min_element(cycles) - cycles.begin()];
}

static void explain(const LayerModel &model, Layout chosen,
                    const LayoutChoice &choice, bool isForced,
                    const Target &target) {
  Layout layout = chosen == Layout::Declared ? getLayout(model.layer) : chosen;
  Layout other = layout == Layout::NHWC ? Layout::NCHW : Layout::NHWC;
  auto getName = [](Layout named) {
    return named == Layout::NHWC   ? "NHWC"
           : named == Layout::NCHW ? "NCHW"
                                   : "its own layout";
  };
  int64_t cycles = estimateCycles(model.layer, chosen, choice, target);
  int64_t otherCycles = estimateCycles(model.layer, other, choice, target);
  InFlightDiagnostic remark = emitRemark(model.op.getLoc())
                              << "'" << model.op.getName() << "' computes in "
                              << getName(layout) << ": about " << cycles
                              << " cycles with its conversions, against "
                              << otherCycles << " in " << getName(other);
  if (isForced)
    remark << "; the 'layout' option chose it";
  else if (otherCycles < cycles)
    remark << ", which would not make the whole graph faster";
}

/// Fails unless the layers, which can no longer change, are in `layout`.
static LogicalResult checkIsIn(const GraphModel &model, Layout layout) {
  StringRef name = layout == Layout::NHWC ? "nhwc" : "nchw";
  for (const LayerModel &layer : model.layers)
    if (hasLayout(layer.layer) && getLayout(layer.layer) != layout)
      return refuseOption(layer.op.getLoc(), "layout=" + name,
                          "layer '" + layer.op.getName() +
                              "' is in another layout, and the function "
                              "already has plans or tensors in SRAM",
                          "npu-plan");
  return success();
}

LogicalResult npu::selectLayouts(func::FuncOp function,
                                 std::optional<Layout> forced,
                                 const PlanOptions &options, bool explains) {
  FailureOr<GraphModel> model = GraphModel::build(function);
  if (failed(model) || llvm::none_of(model->graph.layers, hasLayout))
    return model;
  if (model->hasPlans() || model->sramBytes)
    return forced ? checkIsIn(*model, *forced) : success();
  Target target = getTarget(function);
  LayoutChoice choice = choose(function, model->graph, forced, options, target);
  for (auto [layer, layout] : llvm::zip_equal(model->layers, choice.layouts))
    if (explains && hasLayout(layer.layer))
      explain(layer, layout, choice, forced.has_value(), target);
  applyChoice(function, *model, choice);
  return success();
}

namespace {
struct SelectLayout : npu::impl::SelectLayoutPassBase<SelectLayout> {
  using SelectLayoutPassBase::SelectLayoutPassBase;

  void runOnOperation() override {
    auto forced = llvm::StringSwitch<std::optional<Layout>>(layout)
                      .Case("nhwc", Layout::NHWC)
                      .Case("nchw", Layout::NCHW)
                      .Default(std::nullopt);
    func::FuncOp function = getOperation();
    FailureOr<PlanOptions> options =
        parsePlanOptions(&getContext(), tile, buffers, fuse);
    if (failed(options) || failed(checkLayout(function, layout)))
      return signalPassFailure();
    // `auto` does not overrule an earlier choice, or the layout for which
    // someone worked out tile sizes.
    NPUDialect::LayoutAttrHelper chosen(&getContext());
    StringAttr earlier = chosen.getAttr(function);
    if (forced ? earlier && earlier == layout : earlier || options->tile)
      return;
    if (failed(selectLayouts(function, forced, *options, remarks)))
      return signalPassFailure();
    if (!function.getOps<LayerOp>().empty())
      chosen.setAttr(function, StringAttr::get(&getContext(), layout));
  }
};
} // namespace

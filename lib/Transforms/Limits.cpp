//===- Limits.cpp - Refuses a program before it is built ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Limits.h"

#include "Wrapping.h"

#include "npu/Dialect/Buffers.h"
#include "npu/Dialect/MemoryMap.h"
#include "npu/Transforms/Transforms.h"

#include "mlir/Analysis/CallGraph.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "llvm/ADT/SCCIterator.h"

#include <numeric>

using namespace mlir;
using namespace npu;
using llvm::SaturatingAdd;

LogicalResult npu::checkNumOps(func::FuncOp function) {
  constexpr uint64_t kMaxOps = 1 << 19;
  const CallGraph graph(function->getParentOp());
  SymbolTableCollection symbols;
  DenseMap<const CallGraphNode *, uint64_t> counts;
  auto countOps = [&](Region &body) {
    uint64_t count = 0;
    body.walk([&](Operation *op) {
      // Commands have a limit of their own.
      count = SaturatingAdd<uint64_t>(
          count, !isa_and_nonnull<NPUDialect>(op->getDialect()));
      if (auto call = dyn_cast<CallOpInterface>(op))
        count = SaturatingAdd(
            count, counts.lookup(graph.resolveCallable(call, symbols)));
    });
    return count;
  };
  // Callees come before their callers.
  for (auto cycle = llvm::scc_begin(&graph); !cycle.isAtEnd(); ++cycle)
    for (const CallGraphNode *node : *cycle)
      if (!node->isExternal())
        counts[node] = countOps(*node->getCallableRegion());

  uint64_t count = counts.lookup(graph.lookupNode(&function.getBody()));
  if (count <= kMaxOps)
    return success();
  return emitError(function.getLoc())
         << "@" << function.getName() << " has " << count
         << " ops, with those that it calls, but the limit is " << kMaxOps
         << "; split the model";
}

LogicalResult npu::checkLeastDram(func::FuncOp function) {
  uint64_t bytes = 0;
  auto add = [&](Type type) {
    if (auto shaped = dyn_cast<ShapedType>(type);
        shaped && shaped.hasStaticShape() &&
        isSupportedElementType(shaped.getElementType()))
      bytes = SaturatingAdd<uint64_t>(bytes, getDenseBytes(shaped));
  };
  llvm::for_each(function.getArgumentTypes(), add);
  llvm::for_each(function.getResultTypes(), add);
  // Weights that were elided may differ, although their attributes are equal.
  DenseSet<Attribute> seen;
  function.walk([&](Operation *op) {
    if (!op->hasTrait<OpTrait::ConstantLike>())
      return;
    for (NamedAttribute attribute : op->getAttrs())
      if (auto resource =
              dyn_cast<DenseResourceElementsAttr>(attribute.getValue());
          resource &&
          (seen.insert(resource).second || !resource.getRawHandle().getBlob()))
        add(resource.getType());
  });
  return checkDramBytes(function.getLoc(), bytes);
}

LogicalResult npu::checkLiveDram(func::FuncOp function) {
  // The first and the last op at the top level that use each buffer.
  DenseMap<Value, std::pair<size_t, size_t>> lives;
  size_t numOps = 0;
  for (Operation &op : function.front()) {
    op.walk([&](Operation *user) {
      if (!isa<CommandOpInterface, HostOp, func::ReturnOp>(user))
        return;
      for (Value operand : user->getOperands())
        if (auto alloc = getPosition(operand).root.getDefiningOp<AllocOp>();
            alloc && alloc->getParentOp() == function && !alloc.getAddress() &&
            !isInSram(alloc.getType()))
          lives.try_emplace(alloc, numOps, numOps).first->second.second =
              numOps;
    });
    ++numOps;
  }
  // Within one op, buffers may take turns; those that cross a cut cannot.
  std::vector<int64_t> growth(numOps);
  for (auto [buffer, life] : lives) {
    int64_t bytes = getSpanBytes(cast<MemRefType>(buffer.getType()));
    growth[life.first] += bytes;
    growth[life.second] -= bytes;
  }
  for (Type type : function.getArgumentTypes())
    if (auto buffer = dyn_cast<MemRefType>(type);
        buffer && buffer.hasStaticShape() &&
        isSupportedElementType(buffer.getElementType()))
      growth.front() += std::min(getDenseBytes(buffer), kMaxBufferBytes);
  std::partial_sum(growth.begin(), growth.end(), growth.begin());
  return checkDramBytes(function.getLoc(), *llvm::max_element(growth));
}

void RunLength::add(RunLength other, uint64_t times) {
  steps = llvm::SaturatingMultiplyAdd(other.steps, times, steps);
  commands = llvm::SaturatingMultiplyAdd(other.commands, times, commands);
}

LogicalResult RunLength::check(Location loc) const {
  constexpr int64_t kMaxSteps = 4 * kMaxCommands;
  bool hasTooManySteps = steps > kMaxSteps;
  if (!hasTooManySteps && commands <= kMaxCommands)
    return success();
  return emitError(loc)
         << "the program runs for more than the limit of "
         << (hasTooManySteps ? kMaxSteps : kMaxCommands)
         << (hasTooManySteps ? " steps" : " commands")
         << "; use larger tiles, a target with more SRAM, or a smaller input";
}

/// Returns false if the command has elements at every step.
static bool mayBeEmpty(CommandOpInterface op) {
  auto takeLeast = [](Amount &amount) {
    if (amount.isConstant())
      return;
    auto loop =
        dyn_cast<TileOp>(amount.getValue().getParentBlock()->getParentOp());
    amount =
        int64_t{loop && llvm::is_contained(loop.getSizes(), amount.getValue())};
  };
  CommandState state = op.getState();
  for (Window &window : state.windows)
    for (Interval &dim : window.dims)
      takeLeast(dim.size);
  llvm::for_each(state.extras, takeLeast);
  return isEmpty(op, state);
}

static RunLength getLeastRunLength(Operation *op) {
  if (auto command = dyn_cast<CommandOpInterface>(op))
    return {0, !mayBeEmpty(command)};
  if (isa<HostOp>(op))
    return {0, 1};

  uint64_t trips = isa<DmaChainOp>(op);
  if (auto tile = dyn_cast<TileOp>(op))
    trips = tile.getNumSteps();
  else if (auto loop = dyn_cast<scf::ForOp>(op))
    trips = loop.getStaticTripCount().value_or(APInt()).getLimitedValue();
  if (!trips)
    return {};
  RunLength trip{!isa<DmaChainOp>(op), 0}, all;
  for (Operation &nested : op->getRegion(0).front())
    trip.add(getLeastRunLength(&nested));
  all.add(trip, trips);
  return all;
}

LogicalResult npu::checkLeastRunLength(func::FuncOp function) {
  RunLength length;
  for (Operation &op : function.front()) {
    length.add(getLeastRunLength(&op));
    if (failed(length.check(op.getLoc())))
      return failure();
  }
  return success();
}

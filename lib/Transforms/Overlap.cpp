//===- Overlap.cpp - Makes commands asynchronous --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CommandGraph.h"

#include "npu/Transforms/Decisions.h"
#include "npu/Transforms/Passes.h"
#include "npu/Transforms/Transforms.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"

using namespace mlir;
using namespace npu;

namespace npu {
#define GEN_PASS_DEF_OVERLAPPASS
#include "npu/Transforms/Passes.h.inc"
} // namespace npu

static void overlap(const Stretch &stretch, bool isSerial) {
  // For each queue, the last of its commands that is known to have ended.
  using Frontier = std::array<int64_t, NPU_NUM_QUEUES>;
  constexpr Frontier kNothing = {-1, -1, -1, -1};
  std::vector<Frontier> ended;
  std::vector<Value> tokens;
  Frontier tails = kNothing;

  for (auto [index, node] : llvm::enumerate(stretch.nodes)) {
    CommandOpInterface op = node.op;
    CommandState state = op.getState();
    state.isAsync = true;
    SmallVector<uint32_t, 4> predecessors = node.predecessors;
    if (isSerial && index)
      predecessors.push_back(index - 1);

    // Only a later command can imply an earlier one.
    Frontier known =
        tails[node.queue] < 0 ? kNothing : ended[tails[node.queue]];
    for (uint32_t predecessor : llvm::reverse(predecessors)) {
      if (predecessor <= known[stretch.nodes[predecessor].queue])
        continue;
      state.after.insert(state.after.begin(), tokens[predecessor]);
      for (auto [last, implied] : llvm::zip_equal(known, ended[predecessor]))
        last = std::max(last, implied);
    }
    known[node.queue] = tails[node.queue] = index;
    ended.push_back(known);

    OpBuilder builder(op);
    tokens.push_back(op.rebuild(builder, state).getToken());
    op->erase();
  }
}

LogicalResult npu::overlapCommands(func::FuncOp function, bool isSerial) {
  if (isSerial && failed(adoptSerialOrder(function)))
    return failure();
  if (isAsynchronous(function))
    return success();
  return forEachStretch(
      function, Order::Conflicts,
      [&](const Stretch &stretch) { overlap(stretch, isSerial); });
}

namespace {
struct Overlap : npu::impl::OverlapPassBase<Overlap> {
  using OverlapPassBase::OverlapPassBase;

  void runOnOperation() override {
    if (isProgram(getOperation()) &&
        failed(overlapCommands(getOperation(), serial)))
      signalPassFailure();
  }
};
} // namespace

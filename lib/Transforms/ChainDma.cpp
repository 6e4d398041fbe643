//===- ChainDma.cpp - Groups descriptors into chains ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// A chain can be submitted only after the commands that its descriptors wait
// for, and before those that wait for them. So a chain that starts at the next
// descriptor takes later ones as long as all that they wait for can be launched
// ahead of it.

#include "CommandGraph.h"

#include "npu/Machine/Clock.h"
#include "npu/Transforms/Decisions.h"
#include "npu/Transforms/Passes.h"
#include "npu/Transforms/Transforms.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"

using namespace mlir;
using namespace npu;

namespace npu {
#define GEN_PASS_DEF_CHAINDMAPASS
#include "npu/Transforms/Passes.h.inc"
} // namespace npu

static bool isTransfer(const CommandNode &node) {
  return node.queue <= NPU_QUEUE_STORE;
}

namespace {
/// The commands of a stretch in the order of their issue.
struct IssueOrder {
  std::vector<uint32_t> commands;
  /// The number of them in each launch or submit.
  std::vector<uint32_t> counts;
};

class Chainer {
public:
  Chainer(const std::vector<CommandNode> &nodes, const Target &target,
          int64_t maxChain)
      : nodes(nodes), target(target), maxChain(maxChain),
        states(nodes.size(), State::Pending) {}

  IssueOrder run() &&;

private:
  enum class State : uint8_t { Pending, Launchable, Chained, Issued };

  void issue(ArrayRef<uint32_t> commands);
  void issueChain(uint32_t first);

  const std::vector<CommandNode> &nodes;
  const Target &target;
  int64_t maxChain;
  std::vector<State> states;
  IssueOrder order;
};
} // namespace

void Chainer::issue(ArrayRef<uint32_t> commands) {
  for (uint32_t command : commands)
    states[command] = State::Issued;
  llvm::append_range(order.commands, commands);
  order.counts.push_back(commands.size());
}

void Chainer::issueChain(uint32_t first) {
  SmallVector<uint32_t> chain, launchable;
  std::array<bool, NPU_NUM_QUEUES> isBlocked{};
  // Launching too far ahead would stall the chain behind a full queue.
  std::array<int64_t, NPU_NUM_QUEUES> lead{};
  size_t end = std::min<size_t>(
      nodes.size(),
      first + 4 * (maxChain + std::min<int64_t>(target.queue_depth, 64)));
  for (uint32_t index = first; index < end && int64_t(chain.size()) < maxChain;
       ++index) {
    const CommandNode &node = nodes[index];
    ++lead[node.queue];
    if (states[index] == State::Issued || isBlocked[node.queue])
      continue;
    isBlocked[node.queue] =
        llvm::any_of(node.predecessors, [&](uint32_t predecessor) {
          return states[predecessor] == State::Pending ||
                 (states[predecessor] == State::Chained && !isTransfer(node));
        });
    isBlocked[node.queue] |=
        !isTransfer(node) && 2 * lead[node.queue] > target.queue_depth;
    if (isBlocked[node.queue])
      continue;
    states[index] = isTransfer(node) ? State::Chained : State::Launchable;
    (isTransfer(node) ? chain : launchable).push_back(index);
  }

  for (uint32_t command : launchable) {
    states[command] = State::Pending;
    if (command < chain.back())
      issue(command);
  }
  issue(chain);
}

IssueOrder Chainer::run() && {
  for (uint32_t index = 0; index < nodes.size(); ++index) {
    if (states[index] == State::Issued)
      continue;
    if (isTransfer(nodes[index]))
      issueChain(index);
    else
      issue(index);
  }
  return std::move(order);
}

static int64_t getCycles(const std::vector<CommandNode> &nodes,
                         const IssueOrder &order, const Target &target) {
  Clock clock(target);
  std::vector<uint32_t> positions(nodes.size());
  std::array<uint32_t, NPU_NUM_QUEUES> issued{};
  ArrayRef<uint32_t> commands = order.commands;
  for (uint32_t count : order.counts) {
    if (isTransfer(nodes[commands.front()]))
      clock.submit(count);
    else
      clock.launch(nodes[commands.front()].queue);
    for (uint32_t command : commands.take_front(count)) {
      const CommandNode &node = nodes[command];
      npu_header header{};
      for (uint32_t predecessor : node.predecessors) {
        uint32_t &after = header.after[nodes[predecessor].queue];
        after = std::max(after, positions[predecessor]);
      }
      clock.enqueue(node.queue, node.cycles, header);
      positions[command] = ++issued[node.queue];
    }
    commands = commands.drop_front(count);
  }
  return clock.drain();
}

static IssueOrder findBestOrder(const std::vector<CommandNode> &nodes,
                                const Target &target, int64_t maxChain) {
  int64_t slots = target.descriptor_slots;
  IssueOrder best;
  int64_t bestCycles = std::numeric_limits<int64_t>::max(), lastLimit = 0;
  // Longer chains come first and win ties, since they interrupt less often.
  for (int64_t limit :
       {slots, 3 * slots / 4, slots / 2, slots / 4, slots / 8, int64_t{1}}) {
    limit = std::clamp<int64_t>(limit, 1, maxChain ? maxChain : slots);
    if (limit == std::exchange(lastLimit, limit))
      continue;
    IssueOrder order = Chainer(nodes, target, limit).run();
    if (int64_t cycles = getCycles(nodes, order, target); cycles < bestCycles)
      bestCycles = cycles, best = std::move(order);
  }
  return best;
}

static void applyOrder(const Stretch &stretch, const IssueOrder &order) {
  for (uint32_t index : order.commands)
    stretch.nodes[index].op->moveBefore(stretch.end);
  ArrayRef<uint32_t> commands = order.commands;
  for (uint32_t count : order.counts) {
    auto descriptors = llvm::map_to_vector(
        commands.take_front(count),
        [&](uint32_t index) -> Operation * { return stretch.nodes[index].op; });
    commands = commands.drop_front(count);
    if (count == 1)
      continue;
    auto isOutside = [&](Operation *user) {
      return !llvm::is_contained(descriptors, user);
    };
    SmallVector<Value> tokens;
    for (Operation *descriptor : descriptors)
      if (llvm::any_of(descriptor->getUsers(), isOutside))
        tokens.push_back(descriptor->getResult(0));
    OpBuilder builder(descriptors.front());
    DmaChainOp chain = createChain(builder, descriptors.front()->getLoc(),
                                   descriptors, tokens);
    for (auto [token, result] : llvm::zip_equal(tokens, chain.getResults()))
      token.replaceUsesWithIf(result, [&](OpOperand &use) {
        return use.getOwner()->getParentOp() != chain;
      });
  }
}

LogicalResult npu::chainDescriptors(func::FuncOp function, int64_t maxChain) {
  if (failed(checkChains(function, maxChain)))
    return failure();
  if (llvm::any_of(function.getOps(), [](Operation &op) {
        return isa<WaitOp, DmaChainOp>(op) ||
               (isa<CommandOpInterface>(op) && !op.getNumResults());
      }))
    return success();
  Target target = getTarget(function);
  return forEachStretch(function, Order::Tokens, [&](const Stretch &stretch) {
    applyOrder(stretch, findBestOrder(stretch.nodes, target, maxChain));
  });
}

namespace {
struct ChainDma : npu::impl::ChainDmaPassBase<ChainDma> {
  using ChainDmaPassBase::ChainDmaPassBase;

  void runOnOperation() override {
    if (isProgram(getOperation()) &&
        failed(chainDescriptors(getOperation(), maxChain)))
      signalPassFailure();
  }
};
} // namespace

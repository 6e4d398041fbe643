//===- Schedule.cpp - Reorders commands so that no engine waits -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CommandGraph.h"

#include "npu/Transforms/Passes.h"
#include "npu/Transforms/Transforms.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"

#include <queue>

using namespace mlir;
using namespace npu;

namespace npu {
#define GEN_PASS_DEF_SCHEDULEPASS
#include "npu/Transforms/Passes.h.inc"
} // namespace npu

namespace {
/// Plays a stretch on a machine whose control processor costs nothing. Whenever
/// an engine is free it starts the ready command that is needed soonest.
class ListScheduler {
public:
  explicit ListScheduler(const std::vector<CommandNode> &nodes);

  /// Returns the commands in the order in which they start.
  std::vector<uint32_t> run();

private:
  /// A time or a priority, and a command; the least comes first.
  using Entry = std::pair<int64_t, uint32_t>;
  using Heap = std::priority_queue<Entry, std::vector<Entry>, std::greater<>>;

  struct Engine {
    /// The earliest time at which it can start any command.
    int64_t getNextStart() const {
      if (!ready.empty())
        return freeAt;
      return waiting.empty() ? std::numeric_limits<int64_t>::max()
                             : std::max(freeAt, waiting.top().first);
    }

    int64_t freeAt = 0;
    /// Commands whose predecessors have all started, by when they will be
    /// ready.
    Heap waiting;
    /// Commands that are ready, by priority.
    Heap ready;
  };

  Engine &getEngine(uint32_t command) {
    return engines[std::max<int>(nodes[command].queue - NPU_QUEUE_STORE, 0)];
  }

  const std::vector<CommandNode> &nodes;
  std::vector<SmallVector<uint32_t, 2>> successors;
  /// The cycles from its start to the end of the stretch, negated.
  std::vector<int64_t> priorities;
  std::array<Engine, 3> engines;
};
} // namespace

ListScheduler::ListScheduler(const std::vector<CommandNode> &nodes)
    : nodes(nodes), successors(nodes.size()), priorities(nodes.size()) {
  for (auto [index, node] : llvm::enumerate(nodes))
    for (uint32_t predecessor : node.predecessors)
      successors[predecessor].push_back(index);

  // The longest path to the end, if each compute engine and each direction of
  // DMA kept its order: the latest that a command could start.
  std::array<int64_t, NPU_NUM_QUEUES> next{};
  for (size_t index = nodes.size(); index-- > 0;) {
    int64_t latestEnd = next[nodes[index].queue];
    for (uint32_t successor : successors[index])
      latestEnd = std::min(latestEnd, priorities[successor]);
    next[nodes[index].queue] = priorities[index] =
        latestEnd - nodes[index].cycles;
  }
}

std::vector<uint32_t> ListScheduler::run() {
  std::vector<int64_t> readyAt(nodes.size());
  std::vector<size_t> unstarted(nodes.size());
  for (auto [index, node] : llvm::enumerate(nodes))
    if (!(unstarted[index] = node.predecessors.size()))
      getEngine(index).waiting.emplace(0, index);

  std::vector<uint32_t> order;
  order.reserve(nodes.size());
  while (order.size() < nodes.size()) {
    Engine &engine =
        *llvm::min_element(engines, [](const Engine &lhs, const Engine &rhs) {
          return lhs.getNextStart() < rhs.getNextStart();
        });
    int64_t now = engine.getNextStart();
    for (; !engine.waiting.empty() && engine.waiting.top().first <= now;
         engine.waiting.pop())
      engine.ready.emplace(priorities[engine.waiting.top().second],
                           engine.waiting.top().second);
    uint32_t command = engine.ready.top().second;
    engine.ready.pop();

    order.push_back(command);
    engine.freeAt = now + nodes[command].cycles;
    for (uint32_t successor : successors[command]) {
      readyAt[successor] = std::max(readyAt[successor], engine.freeAt);
      if (!--unstarted[successor])
        getEngine(successor).waiting.emplace(readyAt[successor], successor);
    }
  }
  return order;
}

LogicalResult npu::scheduleCommands(func::FuncOp function) {
  if (isAsynchronous(function))
    return success();
  FailureOr<std::vector<Stretch>> stretches =
      buildStretches(function, Order::Conflicts);
  if (failed(stretches))
    return failure();
  for (const Stretch &stretch : *stretches)
    stretch.reorder(ListScheduler(stretch.nodes).run());
  return success();
}

namespace {
struct Schedule : npu::impl::SchedulePassBase<Schedule> {
  void runOnOperation() override {
    if (isProgram(getOperation()) && failed(scheduleCommands(getOperation())))
      signalPassFailure();
  }
};
} // namespace

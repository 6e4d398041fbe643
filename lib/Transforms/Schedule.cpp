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
/// A command, or of a transfer so many of its `quanta`.
struct Piece {
  uint32_t command;
  int64_t quanta;
};

/// Plays a stretch on a machine whose control processor costs nothing. Whenever
/// an engine is free it starts the ready command that is needed soonest. A
/// long transfer runs a quantum at a time, so that it can give way to others.
class ListScheduler {
public:
  ListScheduler(const std::vector<CommandNode> &nodes,
                ArrayRef<int64_t> quanta);

  /// Returns the pieces in the order in which they start.
  std::vector<Piece> run();

private:
  /// A time, and a command; the least comes first.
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
    /// The position of its last piece among all.
    std::optional<size_t> lastPiece;
    /// Commands whose predecessors have all started, by when they will be
    /// ready.
    Heap waiting;
    /// Commands that are ready, by deadline.
    Heap ready;
  };

  Engine &getEngine(uint32_t command) {
    return engines[std::max<int>(nodes[command].queue - NPU_QUEUE_STORE, 0)];
  }

  const std::vector<CommandNode> &nodes;
  ArrayRef<int64_t> quanta;
  std::vector<SmallVector<uint32_t, 2>> successors;
  std::vector<int64_t> deadlines;
  std::array<Engine, 3> engines;
};
} // namespace

ListScheduler::ListScheduler(const std::vector<CommandNode> &nodes,
                             ArrayRef<int64_t> quanta)
    : nodes(nodes), quanta(quanta), successors(nodes.size()),
      deadlines(nodes.size()) {
  for (auto [index, node] : llvm::enumerate(nodes))
    for (uint32_t predecessor : node.predecessors)
      successors[predecessor].push_back(index);

  // The latest that each command could end and start, counted back from the
  // end, if all queues but that of the loads kept their order.
  std::array<int64_t, NPU_NUM_QUEUES> next{};
  for (size_t index = nodes.size(); index-- > 0;) {
    int64_t &deadline = deadlines[index];
    deadline =
        nodes[index].queue == NPU_QUEUE_LOAD ? 0 : next[nodes[index].queue];
    for (uint32_t successor : successors[index])
      deadline =
          std::min(deadline, deadlines[successor] - nodes[successor].cycles);
    next[nodes[index].queue] = deadline - nodes[index].cycles;
  }
}

std::vector<Piece> ListScheduler::run() {
  std::vector<int64_t> readyAt(nodes.size());
  std::vector<size_t> unstarted(nodes.size());
  for (auto [index, node] : llvm::enumerate(nodes)) {
    unstarted[index] = node.predecessors.size();
    if (node.predecessors.empty())
      getEngine(index).waiting.emplace(0, index);
  }

  std::vector<Piece> pieces;
  std::vector<int64_t> left(quanta.begin(), quanta.end());
  for (size_t numEnded = 0; numEnded < nodes.size();) {
    Engine &engine =
        *llvm::min_element(engines, [](const Engine &lhs, const Engine &rhs) {
          return lhs.getNextStart() < rhs.getNextStart();
        });
    int64_t now = engine.getNextStart();
    for (; !engine.waiting.empty() && engine.waiting.top().first <= now;
         engine.waiting.pop())
      engine.ready.emplace(deadlines[engine.waiting.top().second],
                           engine.waiting.top().second);
    uint32_t command = engine.ready.top().second;
    if (!engine.lastPiece || pieces[*engine.lastPiece].command != command) {
      engine.lastPiece = pieces.size();
      pieces.push_back({command, 0});
    }
    ++pieces[*engine.lastPiece].quanta;
    engine.freeAt = now + nodes[command].cycles / quanta[command];
    if (--left[command])
      continue;

    engine.ready.pop();
    ++numEnded;
    for (uint32_t successor : successors[command]) {
      readyAt[successor] = std::max(readyAt[successor], engine.freeAt);
      if (!--unstarted[successor])
        getEngine(successor).waiting.emplace(readyAt[successor], successor);
    }
  }
  return pieces;
}

/// Returns the outermost extent of a descriptor, in units that it may be cut
/// into: whole rows, or whole bursts of a single row.
static std::pair<int64_t, int64_t> getUnits(DmaOpInterface op,
                                            const Target &target) {
  ArrayRef<int64_t> amounts = op.getAmounts();
  if (op.getNumLevels() > 1)
    return {target.dma_pow2_extents ? 1 : amounts[amounts.size() - 3], 1};
  return {llvm::divideCeil(amounts[2], target.dram_burst_bytes),
          target.dram_burst_bytes};
}

static int64_t countQuanta(const CommandNode &node, const Target &target) {
  auto dma = dyn_cast<DmaOpInterface>(*CommandOpInterface(node.op));
  int64_t quantumCycles =
      std::max<int64_t>(32 * (target.dma_setup_cycles + target.dma_run_cycles),
                        2 * target.submit_cycles + 1);
  return dma ? std::clamp<int64_t>(node.cycles / quantumCycles, 1,
                                   getUnits(dma, target).first)
             : 1;
}

/// Creates the descriptor for quanta [first, end) of the `total` that `op` has.
static void createPiece(OpBuilder &builder, DmaOpInterface op, int64_t first,
                        int64_t end, int64_t total, const Target &target) {
  auto [units, unitSize] = getUnits(op, target);
  ArrayRef<int64_t> amounts = op.getAmounts();
  bool isRow = op.getNumLevels() == 1;
  size_t extent = isRow ? 2 : amounts.size() - 3;
  int64_t from = units * first / total * unitSize,
          to = std::min(units * end / total * unitSize, amounts[extent]);
  CommandState state = op.getState();
  for (size_t side : {0, 1})
    state.extras[side] =
        amounts[side] + from * (isRow ? 1 : amounts[extent + 1 + side]);
  state.extras[extent] = to - from;
  op.rebuild(builder, state);
}

static void schedule(const Stretch &stretch, const Target &target) {
  auto quanta =
      llvm::map_to_vector(stretch.nodes, [&](const CommandNode &node) {
        return countQuanta(node, target);
      });
  std::vector<int64_t> done(quanta.size());
  OpBuilder builder(stretch.end);
  for (auto [command, count] : ListScheduler(stretch.nodes, quanta).run()) {
    Operation *op = stretch.nodes[command].op;
    if (count == quanta[command]) {
      op->moveBefore(stretch.end);
      continue;
    }
    createPiece(builder, cast<DmaOpInterface>(op), done[command],
                done[command] + count, quanta[command], target);
    done[command] += count;
    if (done[command] == quanta[command])
      op->erase();
  }
}

LogicalResult npu::scheduleCommands(func::FuncOp function) {
  // The order that this leaves would break ties otherwise in a second run.
  NPUDialect::ScheduledAttrHelper scheduled(function.getContext());
  if (scheduled.isAttrPresent(function) || isAsynchronous(function))
    return success();
  scheduled.setAttr(function, UnitAttr::get(function.getContext()));
  Target target = getTarget(function);
  return forEachStretch(
      function, Order::Conflicts,
      [&](const Stretch &stretch) { schedule(stretch, target); });
}

namespace {
struct Schedule : npu::impl::SchedulePassBase<Schedule> {
  void runOnOperation() override {
    if (isProgram(getOperation()) && failed(scheduleCommands(getOperation())))
      signalPassFailure();
  }
};
} // namespace

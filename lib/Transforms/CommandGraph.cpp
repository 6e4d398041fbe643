//===- CommandGraph.cpp - The commands of a flat program ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CommandGraph.h"

#include "npu/Machine/Timing.h"
#include "npu/Runtime/Driver.h"
#include "npu/Transforms/Transforms.h"

#include <map>

using namespace mlir;
using namespace npu;

bool npu::isAsynchronous(func::FuncOp function) {
  auto find = [](CommandOpInterface op) {
    return op.getToken() ? WalkResult::interrupt() : WalkResult::advance();
  };
  return function.walk(find).wasInterrupted();
}

namespace {
/// Finds the earlier commands that each command conflicts with.
class ConflictFinder {
public:
  void add(uint32_t command, ArrayRef<Access> accesses,
           SmallVectorImpl<uint32_t> &predecessors);

private:
  static constexpr uint32_t kNone = -1;

  /// What has happened to some bytes since, and including, their last write.
  /// Lists of readers share their tails, so that splitting a segment is cheap.
  struct Segment {
    uint32_t writer = kNone;
    uint32_t lastRead = kNone;
  };
  struct Read {
    uint32_t reader;
    uint32_t previous;
    /// The last command that collected this read, and so all those before it.
    uint32_t collector;
  };
  using Segments = std::map<int64_t, Segment>;

  /// Makes a segment start at `address`, which is often a little after `near`.
  static Segments::iterator cut(Segments &segments, int64_t address,
                                Segments::iterator near);

  std::map<int64_t, Segments> memories;
  std::vector<Read> reads;
  /// For each command, the last that was found to follow it.
  std::vector<uint32_t> followers;
};
} // namespace

ConflictFinder::Segments::iterator
ConflictFinder::cut(Segments &segments, int64_t address,
                    Segments::iterator near) {
  constexpr int kMaxSteps = 2;
  auto next = near;
  for (int step = 0;
       step < kMaxSteps && next != segments.end() && next->first < address;
       ++step)
    ++next;
  if (next == near || (next != segments.end() && next->first < address))
    next = segments.lower_bound(address);
  if (next != segments.end() && next->first == address)
    return next;
  return segments.emplace_hint(
      next, address,
      next == segments.begin() ? Segment() : std::prev(next)->second);
}

void ConflictFinder::add(uint32_t command, ArrayRef<Access> accesses,
                         SmallVectorImpl<uint32_t> &predecessors) {
  followers.push_back(kNone);
  auto follow = [&](uint32_t other) {
    if (other != kNone && other != command &&
        std::exchange(followers[other], command) != command)
      predecessors.push_back(other);
  };
  for (const Access &access : accesses) {
    if (access.memory == NPU_BUFFER_CONSTANTS)
      continue;
    Segments &segments = memories[access.memory];
    auto last = segments.end();
    access.region.forEachRun([&](int64_t begin, int64_t end) {
      auto first = cut(segments, begin, last);
      last = cut(segments, end, first);
      for (auto it = first; it != last; ++it) {
        Segment &segment = it->second;
        follow(segment.writer);
        if (access.isWrite) {
          for (uint32_t read = segment.lastRead;
               read != kNone &&
               std::exchange(reads[read].collector, command) != command;
               read = reads[read].previous)
            follow(reads[read].reader);
          continue;
        }
        if (reads.empty() || reads.back().reader != command ||
            reads.back().previous != segment.lastRead)
          reads.push_back({command, segment.lastRead, kNone});
        segment.lastRead = reads.size() - 1;
      }
      if (access.isWrite) {
        first->second = {command, kNone};
        segments.erase(std::next(first), last);
      }
    });
  }
  llvm::sort(predecessors);
}

static FailureOr<std::vector<Stretch>> buildStretches(func::FuncOp function,
                                                      Order order) {
  if (failed(verifyFlat(function)))
    return failure();
  FailureOr<MemoryMap> memory = MemoryMap::build(function);
  if (failed(memory))
    return failure();
  Target target = getTarget(function);
  BodyCache bodies;
  std::vector<Stretch> stretches(1);
  ConflictFinder conflicts;
  DenseMap<Value, uint32_t> tokens;
  std::vector<Access> accesses;

  for (Operation &op : function.front()) {
    Stretch &stretch = stretches.back();
    if (isa<HostOp, func::ReturnOp>(op)) {
      stretch.end = &op;
      stretches.emplace_back();
      conflicts = {};
      tokens.clear();
    }
    auto command = dyn_cast<CommandOpInterface>(op);
    if (!command)
      continue;

    uint32_t index = stretch.nodes.size();
    CommandNode &node =
        stretch.nodes.emplace_back(CommandNode{command, command.getQueue(), 0});
    visitEncoded(command, *memory, bodies, [&](const auto &encoded) {
      node.cycles = getCycles(encoded, target);
      accesses.clear();
      if (order == Order::Conflicts)
        appendAccesses(encoded, accesses);
    });
    if (order == Order::Conflicts) {
      conflicts.add(index, accesses, node.predecessors);
      continue;
    }
    for (Value token : command.getAfter())
      if (auto found = tokens.find(token); found != tokens.end())
        node.predecessors.push_back(found->second);
    tokens[command.getToken()] = index;
  }
  stretches.pop_back();
  return stretches;
}

LogicalResult npu::forEachStretch(func::FuncOp function, Order order,
                                  function_ref<void(const Stretch &)> visit) {
  FailureOr<std::vector<Stretch>> stretches = buildStretches(function, order);
  if (failed(stretches))
    return failure();
  for (const Stretch &stretch : *stretches)
    visit(stretch);
  return success();
}

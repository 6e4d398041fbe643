//===- Checker.cpp - Enforces the rules of the machine --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Simulator/Checker.h"

#include "npu/Machine/Transfer.h"

#include <algorithm>
#include <map>

using namespace npu;
using std::to_string;

static Fault makeFault(std::string message, uint32_t source) {
  return {std::move(message), source, {}, 0};
}

static std::string describeQueue(uint32_t queue) {
  constexpr const char *names[] = {"load", "store", "matrix command",
                                   "vector command"};
  return names[queue];
}

static std::string describeBytes(int64_t begin, int64_t end) {
  return "bytes [" + to_string(begin) + ", " + to_string(end) + ")";
}

Checker::Checker(const Target &target, const npu_job &job)
    : target(target), job(job), histories(job.num_buffers + 1) {}

bool Checker::isReadOnly(int64_t memory) const {
  return memory == NPU_BUFFER_CONSTANTS ||
         (memory >= NPU_BUFFER_FIRST_ARGUMENT &&
          memory < NPU_BUFFER_FIRST_ARGUMENT + job.num_arguments);
}

std::string Checker::describe(int64_t memory) const {
  if (memory == Access::kSram)
    return "SRAM";
  if (memory == NPU_BUFFER_CONSTANTS)
    return "the constants";
  if (memory == NPU_BUFFER_SCRATCH)
    return "DRAM scratch";
  int64_t index = memory - NPU_BUFFER_FIRST_ARGUMENT;
  return index < job.num_arguments
             ? "argument " + to_string(index)
             : "result " + to_string(index - job.num_arguments);
}

//===----------------------------------------------------------------------===//
// One command by itself
//===----------------------------------------------------------------------===//

Checker::Result Checker::checkBounds(const Access &access,
                                     uint32_t source) const {
  if (access.memory >= job.num_buffers)
    return makeFault("there is no DRAM buffer " + to_string(access.memory),
                     source);
  if (access.isWrite && isReadOnly(access.memory))
    return makeFault("a store may not write " + describe(access.memory) +
                         "; allocate a buffer and return it",
                     source);

  const StridedRegion &region = access.region;
  int64_t limit = access.memory == Access::kSram
                      ? target.getUsableSramBytes()
                      : job.buffer_bytes[access.memory];
  // Bounding each level first keeps the end from overflowing.
  bool inBounds = region.address >= 0 && region.address < limit;
  for (int i = 0; i < region.numLevels; ++i) {
    auto [extent, stride] = region.levels[i];
    inBounds &= stride > 0 && extent > 0 && extent - 1 <= limit / stride;
  }
  if (!inBounds || region.getEnd() > limit)
    return makeFault(
        "out of bounds: the " + std::string(access.isWrite ? "write" : "read") +
            " from byte " + to_string(region.address) + " leaves the " +
            to_string(limit) + " bytes of " + describe(access.memory),
        source);
  if (access.isWrite && region.overlapsItself())
    return makeFault("the command writes a byte of " + describe(access.memory) +
                         " twice",
                     source);
  return std::nullopt;
}

static bool isSameRegion(const StridedRegion &lhs, const StridedRegion &rhs) {
  return lhs.address == rhs.address && lhs.elementBytes == rhs.elementBytes &&
         std::equal(lhs.levels.begin(), lhs.levels.begin() + lhs.numLevels,
                    rhs.levels.begin(), rhs.levels.begin() + rhs.numLevels,
                    [](StridedRegion::Level left, StridedRegion::Level right) {
                      return left.extent == right.extent &&
                             left.strideBytes == right.strideBytes;
                    });
}

static bool overlap(const StridedRegion &lhs, const StridedRegion &rhs) {
  if (lhs.getEnd() <= rhs.address || rhs.getEnd() <= lhs.address)
    return false;
  std::map<int64_t, int64_t> beginByEnd;
  lhs.forEachRun(
      [&](int64_t begin, int64_t end) { beginByEnd.emplace(end, begin); });
  bool found = false;
  rhs.forEachRun([&](int64_t begin, int64_t end) {
    auto run = beginByEnd.upper_bound(begin);
    found |= run != beginByEnd.end() && run->second < end;
  });
  return found;
}

Checker::Result Checker::checkAliasing(uint32_t source) const {
  for (const Access &write : accesses) {
    if (!write.isWrite)
      continue;
    for (const Access &other : accesses) {
      if (&other == &write || other.memory != write.memory ||
          (other.isElementwise && isSameRegion(other.region, write.region)))
        continue;
      if (overlap(write.region, other.region))
        return makeFault("the output at SRAM byte " +
                             to_string(write.region.address) +
                             " overlaps the operand at byte " +
                             to_string(other.region.address) +
                             "; it may only coincide with an input that is "
                             "read element for element",
                         source);
    }
  }
  return std::nullopt;
}

//===----------------------------------------------------------------------===//
// Order
//===----------------------------------------------------------------------===//

Checker::Result Checker::checkDependencies(const npu_header &header) const {
  for (uint32_t queue = 0; queue < NPU_NUM_QUEUES; ++queue)
    if (header.after[queue] > queues[queue].size())
      return makeFault("the command waits for a " + describeQueue(queue) +
                           " that has not been issued",
                       header.source);
  return std::nullopt;
}

void Checker::addDependencies(const npu_header &header, Counts &known) const {
  for (uint32_t queue = 0; queue < NPU_NUM_QUEUES; ++queue) {
    if (!header.after[queue])
      continue;
    const Counts &ended = queues[queue][header.after[queue] - 1].ended;
    for (uint32_t i = 0; i < NPU_NUM_QUEUES; ++i)
      known[i] = std::max(known[i], ended[i]);
  }
}

std::optional<Checker::Rival> Checker::findRival(const History &history,
                                                 const Access &access,
                                                 const Counts &before) {
  for (uint32_t queue = 0; access.isWrite && queue < NPU_NUM_QUEUES; ++queue)
    if (history.readers[queue] > before[queue])
      return Rival{queue, history.readers[queue], "reads"};
  if (history.writer > before[history.writerQueue])
    return Rival{history.writerQueue, history.writer, "writes"};
  return std::nullopt;
}

Fault Checker::explain(const Hazard &hazard, const Access &access,
                       npu_queue queue, const Counts &before) const {
  uint32_t source = queues[queue].back().source;
  std::string deed = "this " + describeQueue(queue) +
                     (access.isWrite ? " writes " : " reads ") +
                     describeBytes(hazard.begin, hazard.end) + " of " +
                     describe(access.memory);
  std::optional<Rival> rival = findRival(hazard.history, access, before);
  if (!rival)
    return makeFault(deed + ", which nothing has written", source);
  std::string other =
      describeQueue(rival->queue) + " that " + rival->verb + " them";
  return {"race: " + deed + ", but nothing orders it after an earlier " +
              other + "; add a dependency or a wait",
          source, "the " + other,
          queues[rival->queue][rival->position - 1].source};
}

Checker::Result Checker::record(const Access &access, npu_queue queue,
                                const Counts &ended) {
  ByteMap<History> &memory = histories[access.memory + 1];
  uint32_t self = queues[queue].size();
  // A command does not race with itself.
  Counts before = ended;
  before[queue] = self;
  bool needsWriter = !access.isWrite && access.memory == Access::kSram;

  std::optional<Hazard> hazard;
  auto visit = [&](int64_t begin, int64_t end, History &history) {
    if (hazard) {
      if (hazard->end == begin && hazard->history == history)
        hazard->end = end;
    } else if (findRival(history, access, before) ||
               (needsWriter && !history.writer)) {
      hazard = {begin, end, history};
    }
    if (!access.isWrite)
      history.readers[queue] = self;
  };
  access.region.forEachRun([&](int64_t begin, int64_t end) {
    if (access.isWrite)
      memory.replace(begin, end, {queue, self, {}}, visit);
    else
      memory.update(begin, end, visit);
  });
  return hazard ? Result(explain(*hazard, access, queue, before))
                : std::nullopt;
}

template <typename CommandT>
Checker::Result Checker::checkCommand(npu_queue queue,
                                      const CommandT &command) {
  const npu_header &header = command.header;
  if (Result fault = checkDependencies(header))
    return fault;
  accesses.clear();
  appendAccesses(command, accesses);
  for (const Access &access : accesses)
    if (Result fault = checkBounds(access, header.source))
      return fault;
  if (Result fault = checkAliasing(header.source))
    return fault;

  npu_header ordered = header;
  ordered.after[queue] = queues[queue].size();
  Counts before = awaited;
  addDependencies(ordered, before);
  queues[queue].push_back({before, header.source});
  ++queues[queue].back().ended[queue];

  for (const Access &access : accesses)
    if (!isReadOnly(access.memory))
      if (Result fault = record(access, queue, before))
        return fault;
  return std::nullopt;
}

Checker::Result Checker::checkChain(const npu_descriptor *chain,
                                    uint32_t count) {
  if (count > target.descriptor_slots)
    return makeFault("the chain has " + to_string(count) +
                         " descriptors, but 'descriptor_slots' is " +
                         to_string(target.descriptor_slots) + "; split it",
                     chain->header.source);
  for (const npu_descriptor *descriptor = chain; descriptor != chain + count;
       ++descriptor) {
    uint32_t source = descriptor->header.source;
    if (std::optional<std::string> limit = findBrokenLimit(*descriptor, target))
      return makeFault("the target does not allow this descriptor: " + *limit,
                       source);
    // A region drops levels of stride 0, so these are not seen to overlap.
    const int64_t *strides = descriptor->queue == NPU_QUEUE_LOAD
                                 ? descriptor->sram_strides
                                 : descriptor->dram_strides;
    for (uint32_t i = 0; i < descriptor->num_levels; ++i)
      if (descriptor->extents[i] > 1 && strides[i] == 0)
        return makeFault("the descriptor writes a byte twice: a stride of its "
                         "destination is 0",
                         source);
    if (Result fault = checkCommand(npu_queue(descriptor->queue), *descriptor))
      return fault;
  }
  return std::nullopt;
}

Checker::Result Checker::check(const npu_matrix_command &command) {
  // A region drops levels of stride 0, and so their extents are checked here.
  for (int loop = 0; loop < NPU_NUM_LOOPS; ++loop) {
    if (command.extents[loop] < 1)
      return makeFault("the command has a loop without steps; remove it",
                       command.header.source);
    if (loop < NPU_LOOP_T && command.extents[loop] > 1 &&
        !command.output.strides[loop])
      return makeFault("the command writes a byte twice: a stride of its "
                       "output is 0",
                       command.header.source);
  }
  // Only a pool, whose kernel is not stored, can get here with a larger one.
  double taps = 1;
  for (int loop = NPU_LOOP_T; loop < NPU_NUM_LOOPS; ++loop)
    taps *= command.extents[loop];
  if (taps > target.sram_bytes)
    return makeFault("the kernel has more positions than SRAM has bytes; split "
                     "it into steps",
                     command.header.source);
  return checkCommand(NPU_QUEUE_MATRIX, command);
}

Checker::Result Checker::check(const npu_vector_command &command) {
  return checkCommand(NPU_QUEUE_VECTOR, command);
}

Checker::Result Checker::checkWait(const npu_header &header) {
  if (Result fault = checkDependencies(header))
    return fault;
  addDependencies(header, awaited);
  return std::nullopt;
}

void Checker::drain() {
  for (uint32_t queue = 0; queue < NPU_NUM_QUEUES; ++queue)
    awaited[queue] = queues[queue].size();
}

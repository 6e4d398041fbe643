//===- Checker.cpp - Enforces the rules of the machine --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Simulator/Checker.h"

#include "npu/Machine/Transfer.h"

#include <algorithm>
#include <format>
#include <map>

using namespace npu;

template <typename... Args>
static Fault makeFault(uint32_t source, std::format_string<Args...> message,
                       Args &&...args) {
  return {.message = std::format(message, std::forward<Args>(args)...),
          .source = source};
}

static std::string describeQueue(uint32_t queue) {
  constexpr const char *names[] = {"load", "store", "matrix command",
                                   "vector command"};
  return names[queue];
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
             ? std::format("argument {}", index)
             : std::format("result {}", index - job.num_arguments);
}

//===----------------------------------------------------------------------===//
// One command by itself
//===----------------------------------------------------------------------===//

Checker::Result Checker::checkBounds(const Access &access,
                                     uint32_t source) const {
  if (access.memory >= job.num_buffers)
    return makeFault(source, "there is no DRAM buffer {}", access.memory);
  if (access.isWrite && isReadOnly(access.memory))
    return makeFault(
        source, "a store may not write {}; allocate a buffer and return it",
        describe(access.memory));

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
        source, "out of bounds: the {} from byte {} leaves the {} bytes of {}",
        access.isWrite ? "write" : "read", region.address, limit,
        describe(access.memory));
  if (access.isWrite && region.overlapsItself())
    return makeFault(source, "the command writes a byte of {} twice",
                     describe(access.memory));
  return std::nullopt;
}

static bool isSameRegion(const StridedRegion &lhs, const StridedRegion &rhs) {
  return lhs.address == rhs.address && lhs.elementBytes == rhs.elementBytes &&
         std::ranges::equal(std::span(lhs.levels).first(lhs.numLevels),
                            std::span(rhs.levels).first(rhs.numLevels));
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
        return makeFault(
            source,
            "the output at SRAM byte {} overlaps the operand at byte {}; it "
            "may only coincide with an input that is read element for element",
            write.region.address, other.region.address);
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
      return makeFault(header.source,
                       "the command waits for a {} that has not been issued",
                       describeQueue(queue));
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
  std::string deed =
      std::format("this {} {} bytes [{}, {}) of {}", describeQueue(queue),
                  access.isWrite ? "writes" : "reads", hazard.begin, hazard.end,
                  describe(access.memory));
  std::optional<Rival> rival = findRival(hazard.history, access, before);
  if (!rival)
    return makeFault(source, "{}, which nothing has written", deed);
  std::string other =
      describeQueue(rival->queue) + " that " + rival->verb + " them";
  return {.message = std::format("race: {}, but nothing orders it after an "
                                 "earlier {}; add a dependency or a wait",
                                 deed, other),
          .source = source,
          .otherMessage = "the " + other,
          .otherSource = queues[rival->queue][rival->position - 1].source};
}

Checker::Result Checker::record(const Access &access, npu_queue queue,
                                const Counts &ended) {
  ByteMap<History> &memory = histories[access.memory + 1];
  uint32_t self = queues[queue].size();
  // A command does not race with itself.
  Counts before = ended;
  before[queue] = self;

  std::optional<Hazard> hazard;
  auto visit = [&](int64_t begin, int64_t end, History &history) {
    if (hazard) {
      if (hazard->end == begin && hazard->history == history)
        hazard->end = end;
    } else if (findRival(history, access, before) ||
               (!access.isWrite && !history.isWritten)) {
      hazard = {begin, end, history};
    }
    if (!access.isWrite)
      history.readers[queue] = self;
  };
  access.region.forEachRun([&](int64_t begin, int64_t end) {
    if (access.isWrite)
      memory.replace(begin, end, {true, uint16_t(queue), self, {}}, visit);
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

Checker::Result Checker::checkChain(std::span<const npu_descriptor> chain) {
  if (std::ssize(chain) > target.descriptor_slots)
    return makeFault(
        chain.front().header.source,
        "the chain has {} descriptors, but 'descriptor_slots' is {}; split it",
        chain.size(), target.descriptor_slots);
  for (const npu_descriptor &descriptor : chain) {
    uint32_t source = descriptor.header.source;
    if (std::optional<std::string> limit = findBrokenLimit(descriptor, target))
      return makeFault(source, "the target does not allow this descriptor: {}",
                       *limit);
    // A region drops levels of stride 0, so these are not seen to overlap.
    const int64_t *strides = descriptor.queue == NPU_QUEUE_LOAD
                                 ? descriptor.sram_strides
                                 : descriptor.dram_strides;
    for (uint32_t i = 0; i < descriptor.num_levels; ++i)
      if (descriptor.extents[i] > 1 && strides[i] == 0)
        return makeFault(source, "the descriptor writes a byte twice: a stride "
                                 "of its destination is 0");
    if (Result fault = checkCommand(npu_queue(descriptor.queue), descriptor))
      return fault;
  }
  return std::nullopt;
}

Checker::Result Checker::check(const npu_matrix_command &command) {
  // A region drops levels of stride 0, and so their extents are checked here.
  for (int loop = 0; loop < NPU_NUM_LOOPS; ++loop) {
    if (command.extents[loop] < 1)
      return makeFault(command.header.source,
                       "the command has a loop without steps; remove it");
    if (loop < NPU_LOOP_T && command.extents[loop] > 1 &&
        !command.output.strides[loop])
      return makeFault(
          command.header.source,
          "the command writes a byte twice: a stride of its output is 0");
  }
  // Only a pool, whose kernel is not stored, can get here with a larger one.
  double taps = 1;
  for (int loop = NPU_LOOP_T; loop < NPU_NUM_LOOPS; ++loop)
    taps *= command.extents[loop];
  if (taps > target.sram_bytes)
    return makeFault(command.header.source,
                     "the kernel has more positions than SRAM has bytes; split "
                     "it into steps");
  return checkCommand(NPU_QUEUE_MATRIX, command);
}

Checker::Result Checker::check(const npu_vector_command &command) {
  return checkCommand(NPU_QUEUE_VECTOR, command);
}

std::optional<Checker::Hazard>
Checker::findUnwritten(uint32_t buffer, int64_t begin, int64_t end) {
  std::optional<Hazard> found;
  histories[buffer + 1].update(
      begin, end, [&](int64_t from, int64_t to, const History &history) {
        if (history.isWritten)
          return;
        if (!found)
          found = {from, to, history};
        else if (found->end == from)
          found->end = to;
      });
  return found;
}

Checker::Result Checker::check(const npu_host_command &command) {
  drain();
  uint32_t source = command.header.source;
  for (auto [buffer, isOutput, offset, bytes] :
       std::span(reinterpret_cast<const npu_host_operand *>(&command + 1),
                 command.num_operands)) {
    if (!bytes)
      continue;
    Access access{{offset, /*elementBytes=*/1}, buffer, bool(isOutput)};
    access.region.addLevel(bytes, 1);
    if (Result fault = checkBounds(access, source))
      return fault;
    if (isReadOnly(buffer))
      continue;
    if (isOutput)
      histories[buffer + 1].replace(offset, offset + bytes, {.isWritten = true},
                                    [](int64_t, int64_t, const History &) {});
    else if (std::optional<Hazard> gap =
                 findUnwritten(buffer, offset, offset + bytes))
      return makeFault(
          source,
          "this host op reads bytes [{}, {}) of {}, which nothing has written",
          gap->begin, gap->end, describe(buffer));
  }
  return std::nullopt;
}

Checker::Result Checker::checkEnd() {
  for (uint32_t buffer = NPU_BUFFER_FIRST_ARGUMENT + job.num_arguments;
       buffer < job.num_buffers; ++buffer)
    if (std::optional<Hazard> gap =
            findUnwritten(buffer, 0, job.buffer_bytes[buffer]))
      return makeFault(Fault::kNoSource,
                       "the program ends, but nothing has written bytes "
                       "[{}, {}) of {}; store all of it",
                       gap->begin, gap->end, describe(buffer));
  return std::nullopt;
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

//===- Timeline.cpp - What a run did, and when ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Simulator/Timeline.h"

#include "npu/Machine/Arithmetic.h"
#include "npu/Machine/Timing.h"

#include <algorithm>

using namespace npu;

static void addEvent(const Timeline &timeline, size_t index,
                     Counters &counters) {
  const Event &event = timeline.events[index];
  int64_t cycles = event.span.end - event.span.start;
  counters.endCycle = std::max(counters.endCycle, event.span.end);
  switch (event.kind) {
  case Event::Kind::Load:
  case Event::Kind::Store: {
    const npu_descriptor &descriptor = timeline.descriptors[event.command];
    int64_t elements = 1;
    for (uint32_t i = 0; i < descriptor.num_levels; ++i)
      elements *= descriptor.extents[i];
    bool isLoad = event.kind == Event::Kind::Load;
    (isLoad ? counters.dramReadBytes : counters.dramWriteBytes) +=
        elements * descriptor.element_bytes;
    counters.loadedElements += isLoad ? elements : 0;
    counters.chains += timeline.events[index - 1].kind == Event::Kind::Issue;
    counters.dmaCycles += cycles;
    ++counters.descriptors;
    break;
  }
  case Event::Kind::Matrix: {
    MatrixWork work = getWork(timeline.matrixCommands[event.command]);
    counters.macs += work.getMacs();
    counters.idealMatrixCycles +=
        work.getMacs() / getPeakMacsPerCycle(work, timeline.target);
    counters.matrixCycles += cycles;
    break;
  }
  case Event::Kind::Vector:
    counters.vectorCycles += cycles;
    break;
  case Event::Kind::Issue:
    counters.issueCycles += cycles;
    break;
  case Event::Kind::Wait:
    break;
  case Event::Kind::Host:
    counters.dramReadBytes += timeline.hostCommands[event.command].read_bytes;
    counters.dramWriteBytes += timeline.hostCommands[event.command].write_bytes;
    counters.hostCycles += cycles;
    break;
  }
}

Counters Timeline::count() const {
  Counters counters;
  for (size_t i = 0; i < events.size(); ++i)
    addEvent(*this, i, counters);
  return counters;
}

Counters Timeline::countEvent(size_t index) const {
  Counters counters;
  addEvent(*this, index, counters);
  return counters;
}

std::vector<Counters> Timeline::countByLayer(uint32_t numLayers) const {
  std::vector<Counters> counters(numLayers + 1);
  for (size_t i = 0; i < events.size(); ++i)
    addEvent(*this, i, counters[std::min(events[i].header.layer, numLayers)]);
  return counters;
}

Recorder::Recorder(const Target &target, const npu_job &job) : clock(target) {
  timeline.target = target;
  int64_t address = 0;
  for (uint32_t i = 0; i < job.num_buffers; ++i) {
    timeline.bufferAddresses.push_back(address);
    address += roundUp(job.buffer_bytes[i], target.getDramAlignBytes());
  }
}

template <typename CommandT>
void Recorder::enqueue(npu_queue queue, const CommandT &command,
                       std::vector<CommandT> &commands) {
  clock.enqueue(queue, getCycles(command, timeline.target), command.header);
  timeline.events.push_back(
      {Event::Kind(queue), command.header, {}, uint32_t(commands.size())});
  commands.push_back(command);

  accesses.clear();
  appendAccesses(command, accesses);
  for (const Access &access : accesses)
    if (access.isWrite && access.memory == Access::kSram)
      timeline.sramPeakBytes =
          std::max(timeline.sramPeakBytes, access.region.getEnd());
}

void Recorder::addChain(std::span<const npu_descriptor> chain) {
  timeline.events.push_back({Event::Kind::Issue, chain.front().header,
                             clock.submit(chain.size()), 0});
  for (const npu_descriptor &descriptor : chain)
    enqueue(npu_queue(descriptor.queue), descriptor, timeline.descriptors);
}

void Recorder::add(const npu_matrix_command &command) {
  timeline.events.push_back(
      {Event::Kind::Issue, command.header, clock.launch(NPU_QUEUE_MATRIX), 0});
  enqueue(NPU_QUEUE_MATRIX, command, timeline.matrixCommands);
}

void Recorder::add(const npu_vector_command &command) {
  timeline.events.push_back(
      {Event::Kind::Issue, command.header, clock.launch(NPU_QUEUE_VECTOR), 0});
  enqueue(NPU_QUEUE_VECTOR, command, timeline.vectorCommands);
}

void Recorder::add(const npu_host_command &command) {
  Span span = clock.runOnHost(getCycles(command, timeline.target));
  timeline.events.push_back({Event::Kind::Host, command.header, span,
                             uint32_t(timeline.hostCommands.size())});
  // Its operands are not copied with it.
  timeline.hostCommands.emplace_back(command).num_operands = 0;
  timeline.dependsOnData |= bool(command.depends_on_data);
  numUncounted += bool(command.depends_on_data);
}

void Recorder::addCountedOps(int64_t ops) {
  npu_host_command &command = timeline.hostCommands.back();
  if (!command.depends_on_data)
    return;
  --numUncounted;
  command.points = command.points * std::max<int64_t>(command.ops, 1) + ops;
  command.ops = 1;
  Span &span = timeline.events.back().span;
  int64_t charged = span.end - span.start;
  span.end = clock.runOnHost(getCycles(command, timeline.target) - charged).end;
}

void Recorder::addWait(const npu_header &header) {
  timeline.events.push_back({Event::Kind::Wait, header, clock.wait(header), 0});
}

Timeline Recorder::finish() && {
  clock.drain();
  timeline.isLowerBound = numUncounted != 0;
  std::array<size_t, NPU_NUM_QUEUES> seen{};
  for (Event &event : timeline.events)
    if (int queue = int(event.kind); queue < NPU_NUM_QUEUES)
      event.span = clock.getSpan(npu_queue(queue), seen[queue]++);
  return std::move(timeline);
}

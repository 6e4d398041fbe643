//===- Clock.cpp - When each command starts and ends ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Machine/Clock.h"

#include <algorithm>
#include <limits>

using namespace npu;

void Clock::step() {
  // A head with an untimed dependency is ready later than that dependency, so
  // the earliest of the others is the earliest of all. Loads win ties.
  int next = -1;
  int64_t nextReady = std::numeric_limits<int64_t>::max();
  for (int i = 0; i < NPU_NUM_QUEUES; ++i) {
    const Queue &queue = queues[i];
    if (queue.numTimed == queue.commands.size())
      continue;
    const Command &head = queue.commands[queue.numTimed];
    int64_t ready = head.issueEnd;
    for (int other = 0; other < NPU_NUM_QUEUES; ++other) {
      size_t count = other == i ? queue.numTimed : head.after[other];
      if (count > queues[other].numTimed)
        ready = std::numeric_limits<int64_t>::max();
      else if (count)
        ready = std::max(ready, queues[other].commands[count - 1].span.end);
    }
    if (ready < nextReady)
      next = i, nextReady = ready;
  }

  bool isTransfer = next <= NPU_QUEUE_STORE;
  if (isTransfer && !transferEnds.empty())
    nextReady = std::max(nextReady, transferEnds.back());
  Command &command = queues[next].commands[queues[next].numTimed++];
  command.span = {nextReady, nextReady + command.cycles};
  if (isTransfer)
    transferEnds.push_back(command.span.end);
}

void Clock::await(int queue, size_t count) {
  while (queues[queue].numTimed < count)
    step();
  if (count)
    now = std::max(now, queues[queue].commands[count - 1].span.end);
}

Span Clock::occupy(int64_t cycles) {
  now += cycles;
  return {now - cycles, now};
}

Span Clock::submit(int64_t count) {
  int64_t submitted = queues[NPU_QUEUE_LOAD].commands.size() +
                      queues[NPU_QUEUE_STORE].commands.size();
  int64_t mustEnd = submitted + count - target.descriptor_slots;
  while (int64_t(transferEnds.size()) < mustEnd)
    step();
  if (mustEnd > 0)
    now = std::max(now, transferEnds[mustEnd - 1]);
  return occupy(target.submit_cycles);
}

Span Clock::launch(npu_queue queue) {
  int64_t launched = queues[queue].commands.size();
  await(queue, std::max<int64_t>(launched + 1 - target.queue_depth, 0));
  return occupy(target.launch_cycles);
}

void Clock::enqueue(npu_queue queue, int64_t cycles, const npu_header &header) {
  Command command{{}, now, cycles, {}};
  std::copy_n(header.after, NPU_NUM_QUEUES, command.after.begin());
  queues[queue].commands.push_back(command);
}

Span Clock::wait(const npu_header &header) {
  int64_t start = now;
  for (int queue = 0; queue < NPU_NUM_QUEUES; ++queue)
    await(queue, header.after[queue]);
  return {start, now};
}

Span Clock::runOnHost(int64_t cycles) {
  drain();
  return occupy(cycles);
}

int64_t Clock::drain() {
  for (int queue = 0; queue < NPU_NUM_QUEUES; ++queue)
    await(queue, queues[queue].commands.size());
  return now;
}

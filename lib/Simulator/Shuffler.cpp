//===- Shuffler.cpp - Random orders that dependencies allow ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// A fresh choice at every step would keep the queues nearly level. Priorities
// that last a while let one queue run as far ahead of another as it may, which
// is when a buffer is overwritten or read too early.

#include "npu/Simulator/Shuffler.h"

#include <cassert>

using namespace npu;

/// Priorities last for 2 to the power of less than this many commands.
constexpr unsigned kNumDurations = 8;

void Shuffler::defer(npu_queue queue, const npu_header &header,
                     std::function<void()> execute) {
  queues[queue].pending.push_back({header, std::move(execute)});
}

void Shuffler::wait(const npu_header &header) {
  while (!haveEnded(header))
    executeOne();
}

void Shuffler::drain() {
  npu_header all{};
  for (unsigned i = 0; i < NPU_NUM_QUEUES; ++i)
    all.after[i] = queues[i].numEnded + queues[i].pending.size();
  wait(all);
}

bool Shuffler::haveEnded(const npu_header &header) const {
  for (unsigned i = 0; i < NPU_NUM_QUEUES; ++i)
    if (queues[i].numEnded < header.after[i])
      return false;
  return true;
}

void Shuffler::drawPriorities() {
  for (Queue &queue : queues)
    queue.priority = random();
  stepsUntilDraw = uint64_t{1} << random() % kNumDurations;
}

void Shuffler::executeOne() {
  if (!stepsUntilDraw)
    drawPriorities();
  --stepsUntilDraw;

  Queue *next = nullptr;
  for (Queue &queue : queues)
    if (!queue.pending.empty() && haveEnded(queue.pending.front().header) &&
        (!next || queue.priority > next->priority))
      next = &queue;
  assert(next && "the earliest command that is left must be ready");
  next->pending.front().execute();
  next->pending.pop_front();
  ++next->numEnded;
}

//===- Clock.h - When each command starts and ends ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_MACHINE_CLOCK_H
#define NPU_MACHINE_CLOCK_H

#include "npu/Machine/Commands.h"

#include <array>
#include <cstddef>
#include <vector>

namespace npu {

/// A stretch of time in cycles.
struct Span {
  int64_t start = 0;
  int64_t end = 0;
};

/// Follows the control processor through a program, and times the commands it
/// issues. A command is timed only once the control processor blocks on it or
/// on a later one, because until then a transfer that is yet to be submitted
/// may still go first.
class Clock {
public:
  explicit Clock(const npu_target &target) : target(target) {}

  /// Stalls until there is room for a chain of `count` descriptors, at most as
  /// many as there are slots, and submits it. Enqueue them next.
  Span submit(int64_t count);
  /// Stalls until `queue` has room, and launches a command. Enqueue it next.
  Span launch(npu_queue queue);
  /// Adds a command, whose dependencies have all been enqueued.
  void enqueue(npu_queue queue, int64_t cycles, const npu_header &header);

  /// Blocks until the dependencies of `header` have ended.
  Span wait(const npu_header &header);
  /// Drains every queue, and then keeps the control processor busy.
  Span runOnHost(int64_t cycles);
  /// Drains every queue, and returns the time.
  int64_t drain();

  /// Returns when a command ran. The queues must have drained since.
  Span getSpan(npu_queue queue, size_t index) const {
    return queues[queue].commands[index].span;
  }

private:
  struct Command {
    std::array<uint32_t, NPU_NUM_QUEUES> after;
    int64_t issueEnd;
    int64_t cycles;
    Span span;
  };
  struct Queue {
    std::vector<Command> commands;
    size_t numTimed = 0;
  };

  /// Times the head that is ready first.
  void step();
  /// Blocks the control processor until `count` commands of `queue` have ended.
  void await(int queue, size_t count);
  Span occupy(int64_t cycles);

  npu_target target;
  std::array<Queue, NPU_NUM_QUEUES> queues;
  /// The ends of the timed descriptors, in the order in which they ran.
  std::vector<int64_t> transferEnds;
  int64_t now = 0;
};

} // namespace npu

#endif // NPU_MACHINE_CLOCK_H

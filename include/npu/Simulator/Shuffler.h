//===- Shuffler.h - Random orders that dependencies allow -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_SIMULATOR_SHUFFLER_H
#define NPU_SIMULATOR_SHUFFLER_H

#include "npu/Machine/Commands.h"

#include <array>
#include <deque>
#include <functional>
#include <random>

namespace npu {

/// Holds commands back until the program waits for them, and then executes them
/// in a random order that their queues and dependencies allow. The order
/// depends only on the seed and the commands.
class Shuffler {
public:
  explicit Shuffler(uint64_t seed) : random(seed) {}

  /// Adds a command to `queue`. `header` may name only earlier commands.
  void defer(npu_queue queue, const npu_header &header,
             std::function<void()> execute);
  /// Executes commands until those that `header` names have ended.
  void wait(const npu_header &header);
  /// Executes all that are left.
  void drain();

private:
  struct Command {
    npu_header header;
    std::function<void()> execute;
  };
  struct Queue {
    std::deque<Command> pending;
    uint32_t numEnded = 0;
    /// Of the queues that are ready, the one with the highest goes next.
    uint64_t priority = 0;
  };

  bool haveEnded(const npu_header &header) const;
  void drawPriorities();
  void executeOne();

  std::array<Queue, NPU_NUM_QUEUES> queues;
  uint64_t stepsUntilDraw = 0;
  /// The standard fixes this engine's output, but not its distributions'.
  std::mt19937_64 random;
};

} // namespace npu

#endif // NPU_SIMULATOR_SHUFFLER_H

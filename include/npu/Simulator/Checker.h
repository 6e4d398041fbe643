//===- Checker.h - Enforces the rules of the machine ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_SIMULATOR_CHECKER_H
#define NPU_SIMULATOR_CHECKER_H

#include "npu/Machine/Access.h"
#include "npu/Machine/Target.h"
#include "npu/Runtime/Driver.h"
#include "npu/Simulator/ByteMap.h"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace npu {

/// A broken rule or a failed assertion. Sources are those of the commands'
/// headers.
struct Fault {
  /// The source of a fault of the whole program.
  static constexpr uint32_t kNoSource = UINT32_MAX;

  std::string message;
  uint32_t source = 0;
  /// For a race: what the earlier command does, and its source.
  std::string otherMessage;
  uint32_t otherSource = 0;
  /// For an assertion: its place, for callers that cannot look up a source.
  std::string place;

  /// Returns the message, after the place if there is one.
  std::string getText() const {
    return place.empty() ? message : place + ": " + message;
  }
};

/// Follows one run in program order, and finds the first command that breaks a
/// rule. It knows nothing of time: two commands are ordered only if queues,
/// dependencies and waits order them under every timing.
class Checker {
public:
  using Result = std::optional<Fault>;

  Checker(const Target &target, const npu_job &job);

  Result checkChain(std::span<const npu_descriptor> chain);
  Result check(const npu_matrix_command &command);
  Result check(const npu_vector_command &command);
  /// The command must be followed by its operands, as it is in a table.
  Result check(const npu_host_command &command);
  Result checkWait(const npu_header &header);
  /// Checks that every byte of each result has been written.
  Result checkEnd();
  void drain();

private:
  /// For each queue, a number of its commands.
  using Counts = std::array<uint32_t, NPU_NUM_QUEUES>;

  struct Command {
    /// What has certainly ended once this command has.
    Counts ended;
    uint32_t source;
  };

  /// The last accesses to a byte.
  struct History {
    bool operator==(const History &) const = default;

    bool isWritten = false;
    /// The last writer is the `writer`th command of its queue. That is 0 for a
    /// host op, which nothing can race with.
    uint16_t writerQueue = 0;
    uint32_t writer = 0;
    /// The last command of each queue that has read since.
    Counts readers{};
  };

  /// An earlier command, by its position in its queue from 1 on.
  struct Rival {
    uint32_t queue, position;
    const char *verb;
  };

  /// Bytes that an access may not touch yet.
  struct Hazard {
    int64_t begin, end;
    History history;
  };

  template <typename CommandT>
  Result checkCommand(npu_queue queue, const CommandT &command);
  Result checkDependencies(const npu_header &header) const;
  Result checkBounds(const Access &access, uint32_t source) const;
  Result checkAliasing(uint32_t source) const;
  /// Records `access` by the newest command of `queue`.
  Result record(const Access &access, npu_queue queue, const Counts &ended);
  /// Returns a command that `access` conflicts with, and that is not among
  /// those that have ended `before` it.
  static std::optional<Rival>
  findRival(const History &history, const Access &access, const Counts &before);
  Fault explain(const Hazard &hazard, const Access &access, npu_queue queue,
                const Counts &before) const;
  /// Returns the first stretch that nothing has written, among the bytes of a
  /// DRAM buffer from `begin` up to `end`.
  std::optional<Hazard> findUnwritten(uint32_t buffer, int64_t begin,
                                      int64_t end);
  /// Adds to `known` all that has ended once the dependencies of `header` have.
  void addDependencies(const npu_header &header, Counts &known) const;
  bool isReadOnly(int64_t memory) const;
  std::string describe(int64_t memory) const;

  const Target &target;
  const npu_job &job;
  std::array<std::vector<Command>, NPU_NUM_QUEUES> queues;
  /// What the control processor has waited for.
  Counts awaited{};
  /// The history of SRAM, and then that of each DRAM buffer.
  std::vector<ByteMap<History>> histories;
  std::vector<Access> accesses;
};

} // namespace npu

#endif // NPU_SIMULATOR_CHECKER_H

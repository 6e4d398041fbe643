//===- Timeline.h - What a run did, and when ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_SIMULATOR_TIMELINE_H
#define NPU_SIMULATOR_TIMELINE_H

#include "npu/Machine/Access.h"
#include "npu/Machine/Clock.h"
#include "npu/Machine/Target.h"
#include "npu/Runtime/Driver.h"

#include <span>
#include <vector>

namespace npu {

/// One command, or one step of the control processor.
struct Event {
  /// The first four are the queues.
  enum class Kind : uint8_t { Load, Store, Matrix, Vector, Issue, Wait, Host };

  bool isTransfer() const { return kind == Kind::Load || kind == Kind::Store; }

  Kind kind;
  npu_header header;
  Span span;
  /// The index of the command among those of its kind in the timeline. Loads
  /// and stores are counted together.
  uint32_t command;
};

/// Sums over the commands of a run, or of one of its layers.
struct Counters {
  /// When the last of the commands ends.
  int64_t endCycle = 0;
  int64_t macs = 0;
  /// The time that the MACs would take with every multiplier busy.
  double idealMatrixCycles = 0;
  int64_t dramReadBytes = 0;
  int64_t dramWriteBytes = 0;
  int64_t loadedElements = 0;
  int64_t descriptors = 0;
  int64_t chains = 0;
  /// The time for which each part of the machine is busy.
  int64_t dmaCycles = 0;
  int64_t matrixCycles = 0;
  int64_t vectorCycles = 0;
  int64_t issueCycles = 0;
  int64_t hostCycles = 0;
};

/// The record of a run.
struct Timeline {
  Counters count() const;
  /// Returns what one of `events` adds to the sums.
  Counters countEvent(size_t index) const;
  /// Sums for each layer number below `numLayers`, and last for all others.
  std::vector<Counters> countByLayer(uint32_t numLayers) const;

  Target target;
  /// One past the highest byte of SRAM that a command writes.
  int64_t sramPeakBytes = 0;
  /// Data decides the trips of a host op's loop, so runs differ in their times.
  bool dependsOnData = false;
  /// Such trips were not counted, as in a dry run, and are left out.
  bool isLowerBound = false;
  /// Where each buffer starts in the machine's DRAM.
  std::vector<int64_t> bufferAddresses;
  /// In program order. A command follows its issue, or the rest of its chain.
  std::vector<Event> events;
  std::vector<npu_descriptor> descriptors;
  std::vector<npu_matrix_command> matrixCommands;
  std::vector<npu_vector_command> vectorCommands;
  std::vector<npu_host_command> hostCommands;
};

/// Builds the timeline of a run from commands that have passed the checker.
class Recorder {
public:
  Recorder(const Target &target, const npu_job &job);

  void addChain(std::span<const npu_descriptor> chain);
  void add(const npu_matrix_command &command);
  void add(const npu_vector_command &command);
  void add(const npu_host_command &command);
  /// Lengthens the host op just added by the ops that were counted as it ran.
  void addCountedOps(int64_t ops);
  void addWait(const npu_header &header);

  Timeline finish() &&;

private:
  template <typename CommandT>
  void enqueue(npu_queue queue, const CommandT &command,
               std::vector<CommandT> &commands);

  Clock clock;
  Timeline timeline;
  std::vector<Access> accesses;
  /// The host ops that depend on data, and whose ops have not been counted.
  int64_t numUncounted = 0;
};

} // namespace npu

#endif // NPU_SIMULATOR_TIMELINE_H

//===- Simulator.h - The software NPU -------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_SIMULATOR_SIMULATOR_H
#define NPU_SIMULATOR_SIMULATOR_H

#include "npu/Simulator/Checker.h"
#include "npu/Simulator/Timeline.h"

#include <memory>
#include <optional>
#include <stop_token>

namespace npu {

/// A driver that executes commands on the host, through an SRAM array.
///
/// Each command is checked before it is executed, and commands execute in
/// program order, which gives the only result that a program free of races can
/// have. Checks depend on the commands alone, so a run of the same commands as
/// the last reuses them. It reuses their timing too, unless data decides the
/// trips of a host op. A simulator serves one run at a time.
class Simulator {
public:
  explicit Simulator(const Target &target);
  ~Simulator();

  /// Returns the driver to pass to `npu_run`. It lives as long as `this`.
  const npu_driver *getDriver() const;

  /// With a seed, later runs execute their commands in a random order that the
  /// dependencies allow, and start with junk in SRAM and in the scratch buffer.
  /// Neither changes the results or the timeline of a program.
  void setShuffleSeed(std::optional<uint64_t> seed);

  /// Once a stop is requested, later runs end with `NPU_ERROR_INTERRUPTED`, at
  /// their next command or within a host op, until another token is set.
  void setStopToken(const std::stop_token &token);

  /// Returns why the last run ended with `NPU_ERROR_FAULT` or
  /// `NPU_ERROR_ASSERTION`.
  const Fault &getFault() const;
  /// Returns the record of the last run that succeeded.
  const Timeline &getTimeline() const;
  /// Returns the same record, for a caller that needs it beyond the next run.
  std::shared_ptr<const Timeline> shareTimeline() const;

private:
  class Impl;
  std::unique_ptr<Impl> impl;
};

} // namespace npu

#endif // NPU_SIMULATOR_SIMULATOR_H

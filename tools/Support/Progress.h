//===- Progress.h - A line on the terminal while work goes on -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_TOOLS_SUPPORT_PROGRESS_H
#define NPU_TOOLS_SUPPORT_PROGRESS_H

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

namespace npu {

/// Once it has lived for two seconds, shows what is being done and for how
/// long, and erases that when it ends. Does nothing unless standard error is a
/// terminal.
class Progress {
public:
  /// `secondsSoFar` count as part of its life.
  explicit Progress(std::string activity, double secondsSoFar = 0);
  ~Progress();

  void setActivity(std::string activity);
  /// Erases the line for a moment, so that a message can take its place.
  void makeRoom();

private:
  using Clock = std::chrono::steady_clock;

  void showUntilDone();

  const Clock::time_point start;
  std::mutex mutex;
  std::condition_variable ended;
  std::string activity;
  Clock::time_point nextUpdate = start + std::chrono::seconds(2);
  bool isShown = false;
  bool isDone = false;
  std::thread thread;
};

} // namespace npu

#endif // NPU_TOOLS_SUPPORT_PROGRESS_H

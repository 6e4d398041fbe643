//===- Progress.cpp - A line on the terminal while work goes on -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Progress.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/raw_ostream.h"

#include <utility>

using namespace npu;

static constexpr llvm::StringLiteral kEraseLine = "\r\x1B[K";
static constexpr std::chrono::milliseconds kInterval(250);

Progress::Progress(std::string activity, double secondsSoFar)
    : start(Clock::now() - std::chrono::round<Clock::duration>(
                               std::chrono::duration<double>(secondsSoFar))),
      activity(std::move(activity)) {
  if (llvm::sys::Process::StandardErrIsDisplayed())
    thread = std::thread(&Progress::showUntilDone, this);
}

Progress::~Progress() {
  if (!thread.joinable())
    return;
  {
    std::lock_guard lock(mutex);
    isDone = true;
  }
  ended.notify_one();
  thread.join();
  makeRoom();
}

void Progress::setActivity(std::string newActivity) {
  std::lock_guard lock(mutex);
  activity = std::move(newActivity);
}

void Progress::makeRoom() {
  std::lock_guard lock(mutex);
  if (std::exchange(isShown, false))
    llvm::errs() << kEraseLine;
  nextUpdate = std::max(nextUpdate, Clock::now() + kInterval);
}

void Progress::showUntilDone() {
  std::unique_lock lock(mutex);
  while (!ended.wait_for(lock, kInterval, [&] { return isDone; })) {
    Clock::time_point now = Clock::now();
    if (now < nextUpdate)
      continue;
    auto elapsed = std::chrono::floor<std::chrono::seconds>(now - start);
    llvm::errs() << llvm::formatv("{0}{1}... {2} s", kEraseLine, activity,
                                  elapsed.count())
                        .str();
    isShown = true;
  }
}

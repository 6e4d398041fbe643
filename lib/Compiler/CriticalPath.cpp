//===- CriticalPath.cpp - Why a run takes as long as it does --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Compiler/CriticalPath.h"

#include "npu/Machine/Timing.h"

#include <cmath>

using namespace npu;

llvm::StringRef npu::getName(Part part) {
  static constexpr llvm::StringRef kNames[kNumParts] = {
      "matrix", "vector", "dma", "control", "host"};
  return kNames[size_t(part)];
}

llvm::StringRef npu::getName(Cause cause) {
  static constexpr llvm::StringRef kNames[kNumCauses] = {
      "compute", "idle_lanes", "dram", "control", "host", "waiting"};
  return kNames[size_t(cause)];
}

double npu::getIdealCycles(const Timeline &timeline, const Event &event) {
  if (event.kind == Event::Kind::Matrix) {
    MatrixWork work = getWork(timeline.matrixCommands[event.command]);
    return work.getMacs() / getPeakMacsPerCycle(work, timeline.target);
  }
  // A single lane is always full.
  npu_target oneLane = timeline.target;
  oneLane.lanes = oneLane.gather_factor = 1;
  oneLane.compute_setup_cycles = 0;
  return double(getCycles(timeline.vectorCommands[event.command], oneLane)) /
         timeline.target.lanes;
}

/// Returns the part that an event keeps busy.
static std::optional<Part> getPart(Event::Kind kind) {
  switch (kind) {
  case Event::Kind::Load:
  case Event::Kind::Store:
    return Part::Dma;
  case Event::Kind::Matrix:
    return Part::Matrix;
  case Event::Kind::Vector:
    return Part::Vector;
  case Event::Kind::Issue:
    return Part::Control;
  case Event::Kind::Host:
    return Part::Host;
  case Event::Kind::Wait:
    return std::nullopt;
  }
  llvm_unreachable("unknown kind of event");
}

namespace {
/// An event that keeps a part busy for at least a cycle.
struct Task {
  const Event *event;
  Part part;
  /// Its place among the events of its kind, as `npu_header::after` counts.
  uint32_t rank;
  /// The cycles for which its part has been busy when it starts.
  int64_t busyBefore = 0;
};

/// The tasks of each part, in order of time.
class Tasks {
public:
  explicit Tasks(const Timeline &timeline);

  /// Returns the task that `next` could not start before, or without `next`,
  /// the one that ends the run. Returns null at the start of the run.
  const Task *findBefore(const Task *next) const;

  int64_t getIdleCycles(Part part, Span span) const {
    return span.end - span.start -
           (getBusyCycles(part, span.end) - getBusyCycles(part, span.start));
  }

private:
  /// Returns the last task of `part` that starts before `cycle`, or null.
  const Task *findLast(Part part, int64_t cycle) const;
  int64_t getBusyCycles(Part part, int64_t untilCycle) const;

  std::array<std::vector<Task>, kNumParts> parts;
  int64_t endCycle = 0;
};
} // namespace

Tasks::Tasks(const Timeline &timeline) {
  std::array<uint32_t, size_t(Event::Kind::Host) + 1> counts{};
  for (const Event &event : timeline.events) {
    uint32_t rank = ++counts[size_t(event.kind)];
    std::optional<Part> part = getPart(event.kind);
    if (part && event.span.start < event.span.end)
      parts[size_t(*part)].push_back({&event, *part, rank});
    endCycle = std::max(endCycle, event.span.end);
  }
  // Loads and stores overtake each other.
  llvm::sort(parts[size_t(Part::Dma)], [](const Task &lhs, const Task &rhs) {
    return lhs.event->span.start < rhs.event->span.start;
  });
  for (std::vector<Task> &tasks : parts) {
    int64_t busy = 0;
    for (Task &task : tasks) {
      task.busyBefore = busy;
      busy += task.event->span.end - task.event->span.start;
    }
  }
}

const Task *Tasks::findLast(Part part, int64_t cycle) const {
  const std::vector<Task> &tasks = parts[size_t(part)];
  auto after = llvm::partition_point(
      tasks, [&](const Task &task) { return task.event->span.start < cycle; });
  return after == tasks.begin() ? nullptr : &*std::prev(after);
}

int64_t Tasks::getBusyCycles(Part part, int64_t untilCycle) const {
  const Task *last = findLast(part, untilCycle);
  if (!last)
    return 0;
  Span span = last->event->span;
  return last->busyBefore + std::min(span.end, untilCycle) - span.start;
}

/// Says how likely it is that `task` held up `next`, which starts as it ends.
/// Several tasks can end in one cycle by chance.
static int getLikelihood(const Task &task, const Task &next) {
  if (task.part == next.part)
    return 3;
  if (int queue = int(task.event->kind); queue < NPU_NUM_QUEUES)
    return next.event->header.after[queue] == task.rank ? 2 : 0;
  return 1;
}

const Task *Tasks::findBefore(const Task *next) const {
  // The machine starts a task only at cycle 0, or as another ends.
  int64_t cycle = next ? next->event->span.start : endCycle;
  const Task *best = nullptr;
  for (size_t part = 0; part < kNumParts; ++part) {
    const Task *task = findLast(Part(part), cycle);
    if (task && task->event->span.end == cycle &&
        (!best ||
         (next && getLikelihood(*task, *next) > getLikelihood(*best, *next))))
      best = task;
  }
  return best;
}

static CyclesByCause findCauses(const Timeline &timeline, const Task &task,
                                int64_t waitingCycles) {
  int64_t cycles = task.event->span.end - task.event->span.start;
  int64_t rest = cycles - waitingCycles;
  CyclesByCause causes;
  causes[Cause::Waiting] = waitingCycles;
  switch (task.part) {
  case Part::Matrix:
  case Part::Vector:
    causes[Cause::Compute] =
        std::llround(getIdealCycles(timeline, *task.event) * rest / cycles);
    causes[Cause::IdleLanes] = rest - causes[Cause::Compute];
    break;
  case Part::Dma:
    causes[Cause::Dram] = rest;
    break;
  case Part::Control:
    causes[Cause::Control] = rest;
    break;
  case Part::Host:
    causes[Cause::Host] = rest;
    break;
  }
  return causes;
}

std::vector<PathStep> npu::findCriticalPath(const Timeline &timeline,
                                            llvm::ArrayRef<uint32_t> groups) {
  auto getLayer = [&](const Task &task) {
    return std::min<uint32_t>(task.event->header.layer, groups.size() - 1);
  };
  Tasks tasks(timeline);
  std::vector<const Task *> backwards;
  std::vector<CyclesByPart> groupCycles(
      groups.empty() ? 0 : *llvm::max_element(groups) + 1);
  for (const Task *task = tasks.findBefore(nullptr); task;
       task = tasks.findBefore(task)) {
    backwards.push_back(task);
    groupCycles[groups[getLayer(*task)]][task->part] +=
        task->event->span.end - task->event->span.start;
  }

  std::vector<PathStep> path;
  path.reserve(backwards.size());
  for (const Task *task : llvm::reverse(backwards)) {
    uint32_t layer = getLayer(*task);
    Part bottleneck =
        groupCycles[groups[layer]].findLargest().value_or(task->part);
    Span span = task->event->span;
    path.push_back(
        {span, layer, task->part,
         findCauses(timeline, *task, tasks.getIdleCycles(bottleneck, span))});
  }
  return path;
}

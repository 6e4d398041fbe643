//===- Report.h - What a run cost, layer by layer -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_COMPILER_REPORT_H
#define NPU_COMPILER_REPORT_H

#include "npu/Compiler/CriticalPath.h"
#include "npu/Dialect/Location.h"
#include "npu/Dialect/NPU.h"

#include "llvm/Support/Error.h"
#include "llvm/Support/raw_ostream.h"

#include <chrono>
#include <memory>

namespace npu {

/// Measures the seconds of a report.
class Stopwatch {
public:
  double getSeconds() const {
    return std::chrono::duration<double>(Clock::now() - start).count();
  }

private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start = Clock::now();
};

/// What a layer, a group or the whole run costs.
struct Figures {
  /// The fraction of the matrix engine's multipliers that are busy.
  double getUtilization() const {
    return counters.idealMatrixCycles /
           std::max({cycles, counters.matrixCycles, int64_t{1}});
  }
  /// The MACs for each element that is loaded.
  double getReuse() const {
    return counters.loadedElements
               ? double(counters.macs) / counters.loadedElements
               : 0;
  }
  /// The part of the machine that is busy longest.
  Part getBusiest() const;

  Figures &operator+=(const Figures &other);

  Counters counters;
  /// Its share of the run: layers overlap, but their shares add up.
  int64_t cycles = 0;
  /// Its steps on the critical path. The largest cause is what bounds it.
  CyclesByCause critical;
  /// The cycles of `Cause::Waiting`, by the part that is waited for.
  CyclesByPart waitingFor;
};

struct LayerReport : Figures {
  LayerInfoAttr info;
};

/// Consecutive layers that run step by step together.
struct GroupReport : Figures {
  uint32_t firstLayer = 0;
  uint32_t numLayers = 0;
  /// It lasts from the end of the group before to its own end.
  int64_t startCycle = 0;
};

struct Report {
  /// Commands that are not of any of `layers` make one more, at `loc`.
  Report(const Timeline &timeline, llvm::ArrayRef<LayerInfoAttr> layers,
         mlir::Location loc);

  /// Returns the place in `layers` of the layer that a command's header names.
  uint32_t getLayerIndex(uint32_t layer) const {
    return std::min<uint32_t>(layer, layers.size() - 1);
  }

  void writeJson(llvm::raw_ostream &os) const;
  void writeTable(llvm::raw_ostream &os) const;

  Target target;
  Figures total;
  std::vector<LayerReport> layers;
  std::vector<GroupReport> groups;
  std::vector<PathStep> criticalPath;
  int64_t predictedCycles = 0;
  int64_t sramPeakBytes;
  /// The cycles leave out loops whose trips data decides.
  bool isLowerBound;
  /// Set in the report of a `Model`, whose own timeline a later run may
  /// replace.
  std::shared_ptr<const Timeline> timeline;
  double compileSeconds = 0;
  double runSeconds = 0;
};

/// Writes the Chrome trace that docs/machine.md describes. `report` is that of
/// `timeline`.
void writeTrace(const Report &report, const Timeline &timeline,
                llvm::raw_ostream &os);

/// Says why this build cannot write pages, if it cannot.
llvm::Error checkPageSupport();

/// Writes the HTML page that docs/report.md describes, in a build that can.
void writePage(const Report &report, const Timeline &timeline,
               llvm::StringRef title, llvm::raw_ostream &os);

} // namespace npu

#endif // NPU_COMPILER_REPORT_H

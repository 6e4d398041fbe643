//===- Report.h - What a run cost, layer by layer -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_COMPILER_REPORT_H
#define NPU_COMPILER_REPORT_H

#include "npu/Dialect/NPU.h"
#include "npu/Simulator/Timeline.h"

#include "llvm/Support/raw_ostream.h"

#include <chrono>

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

struct LayerReport {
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
  llvm::StringRef getBound() const;

  LayerInfoAttr info;
  Counters counters;
  /// Its share of the run: layers overlap, but their shares add up.
  int64_t cycles = 0;
};

struct Report {
  /// Commands that are not of any of `layers` make one more, at `loc`.
  Report(const Timeline &timeline, llvm::ArrayRef<LayerInfoAttr> layers,
         mlir::Location loc);

  void writeJson(llvm::raw_ostream &os) const;
  void writeTable(llvm::raw_ostream &os) const;

  Target target;
  LayerReport total;
  std::vector<LayerReport> layers;
  int64_t predictedCycles = 0;
  int64_t sramPeakBytes;
  double compileSeconds = 0;
  double runSeconds = 0;
};

/// Returns `file:line:column`, or nothing if `loc` is in no file.
std::string formatLocation(mlir::Location loc);

/// Writes the Chrome trace that docs/machine.md describes.
void writeTrace(const Timeline &timeline, llvm::ArrayRef<LayerInfoAttr> layers,
                llvm::raw_ostream &os);

} // namespace npu

#endif // NPU_COMPILER_REPORT_H

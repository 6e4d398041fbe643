//===- CriticalPath.h - Why a run takes as long as it does ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_COMPILER_CRITICALPATH_H
#define NPU_COMPILER_CRITICALPATH_H

#include "npu/Simulator/Timeline.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"

namespace npu {

/// What does one thing at a time. `Host` is the control processor in a host op.
enum class Part : uint8_t { Matrix, Vector, Dma, Control, Host };
constexpr size_t kNumParts = size_t(Part::Host) + 1;

/// What a cycle of the critical path is spent on.
enum class Cause : uint8_t {
  /// The arithmetic of either engine, as if every lane were full.
  Compute,
  /// The rest of its commands: empty lanes, short sums, gathers and set-up.
  IdleLanes,
  Dram,
  Control,
  Host,
  /// Any of those, while the bottleneck of the group has nothing to do.
  Waiting
};
constexpr size_t kNumCauses = size_t(Cause::Waiting) + 1;

llvm::StringRef getName(Part part);
llvm::StringRef getName(Cause cause);

/// A number of cycles for each value of an enumeration.
template <typename EnumT, size_t Size>
struct CyclesBy {
  int64_t &operator[](EnumT key) { return cycles[size_t(key)]; }
  int64_t operator[](EnumT key) const { return cycles[size_t(key)]; }

  CyclesBy &operator+=(const CyclesBy &other) {
    for (auto [own, more] : llvm::zip_equal(cycles, other.cycles))
      own += more;
    return *this;
  }

  /// Returns the first key with the most cycles, unless none has any.
  std::optional<EnumT> findLargest() const {
    auto largest = llvm::max_element(cycles);
    return *largest ? std::optional(EnumT(largest - cycles.begin()))
                    : std::nullopt;
  }

  std::array<int64_t, Size> cycles{};
};
using CyclesByPart = CyclesBy<Part, kNumParts>;
using CyclesByCause = CyclesBy<Cause, kNumCauses>;

/// A command, a submit or a launch that the end of the run has to wait for.
struct PathStep {
  Span span;
  uint32_t layer;
  Part part;
  /// Adds up to the length of `span`.
  CyclesByCause causes;
};

/// Returns steps that cover the run from its first cycle to its last, each of
/// which could not start until the one before had ended.
///
/// `groups` has a group for each layer; the last also stands for any higher
/// layer number. A group's bottleneck is the part that its steps are on
/// longest.
std::vector<PathStep> findCriticalPath(const Timeline &timeline,
                                       llvm::ArrayRef<uint32_t> groups);

/// Returns the cycles that a matrix or vector command would take with every
/// lane full and no set-up.
double getIdealCycles(const Timeline &timeline, const Event &event);

} // namespace npu

#endif // NPU_COMPILER_CRITICALPATH_H

//===- Plan.h - The decisions of the planner ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_PLANNER_PLAN_H
#define NPU_PLANNER_PLAN_H

// Loops are named by the letters of the ops' dimensions, so that a plan reads
// the same in the IR as here.

#include <algorithm>
#include <cstdint>
#include <vector>

namespace npu {

/// A loop of a layer that is cut into tiles of `size`.
struct TiledLoop {
  bool isShared() const { return step != 0; }

  char letter;
  int64_t size;
  /// If the layers of a group share the loop, its `n`th tile is what exists of
  /// `size` from `start + n * step` on.
  int64_t step = 0;
  int64_t start = 0;

  bool operator==(const TiledLoop &) const = default;
};

/// How an operand of a layer passes through SRAM. Its buffer holds one tile of
/// the loops down to `loop`, and the whole of those inside.
struct Staging {
  static constexpr char kOutside = 0;

  /// The loop at each step of which it is loaded or stored, or `kOutside`.
  char loop = kOutside;
  /// 0 if the operand needs no buffer of its own.
  int64_t slots = 0;
  /// The slots are one ring of rows, and a step loads only those that the step
  /// before did not.
  bool keepsHalo = false;

  bool operator==(const Staging &) const = default;
};

struct LayerPlan {
  size_t countShared() const {
    return std::ranges::count_if(
        loops, [](const TiledLoop &loop) { return loop.isShared(); });
  }

  /// From the outside in, shared loops first and reductions last. Other loops
  /// are not cut.
  std::vector<TiledLoop> loops;
  /// One for each operand of the layer.
  std::vector<Staging> stagings;
};

} // namespace npu

#endif // NPU_PLANNER_PLAN_H

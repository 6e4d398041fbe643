//===- Transfer.h - Copies, and the descriptors they need -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_MACHINE_TRANSFER_H
#define NPU_MACHINE_TRANSFER_H

#include "npu/Machine/Commands.h"

#include <array>
#include <functional>
#include <optional>
#include <string>

namespace npu {

/// Says which of the target's limits `descriptor` breaks, if any. Its DRAM
/// buffer must start on a multiple of the target's alignment.
std::optional<std::string> findBrokenLimit(const npu_descriptor &descriptor,
                                           const npu_target &target);

/// A strided copy between DRAM and SRAM that no limit binds. All amounts but
/// extents are in bytes.
struct Transfer {
  struct Level {
    int64_t extent;
    int64_t dramStride;
    int64_t sramStride;
  };
  static constexpr int kMaxLevels = 12;

  explicit Transfer(int64_t elementBytes) : elementBytes(elementBytes) {}

  /// Adds a level outside the others.
  void addLevel(const Level &level) { levels[numLevels++] = level; }

  /// Leaves as few levels as describe the copy. The first is contiguous on
  /// both sides, even if that gives it an extent of 1.
  void simplify();

  int64_t getSizeBytes() const;

  /// Returns a descriptor with just these levels, whatever the limits. Its
  /// queue, buffer and header are left zero.
  npu_descriptor asDescriptor() const;

  int64_t elementBytes;
  int64_t dramOffset = 0;
  int64_t sramOffset = 0;
  int numLevels = 0;
  std::array<Level, kMaxLevels> levels;
};

/// Calls `emit` with descriptors that `target` allows and that together make
/// the non-empty `transfer`. Their queue, buffer and header are left zero.
void forEachDescriptor(Transfer transfer, const npu_target &target,
                       const std::function<void(const npu_descriptor &)> &emit);

struct TransferCost {
  int64_t descriptors = 0;
  int64_t cycles = 0;
};

/// Estimates, without listing them, the cost of those descriptors. The offsets
/// of `transfer` stand for any multiple of themselves, so that one estimate is
/// the mean over all the tiles of a tensor.
TransferCost estimateCost(Transfer transfer, const npu_target &target);

} // namespace npu

#endif // NPU_MACHINE_TRANSFER_H

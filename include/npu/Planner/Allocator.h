//===- Allocator.h - Gives buffers their addresses ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_PLANNER_ALLOCATOR_H
#define NPU_PLANNER_ALLOCATOR_H

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace npu {

/// A buffer that is in use from step `first` to step `last` of a program.
struct Allocation {
  int64_t sizeBytes;
  int64_t first;
  int64_t last;
  /// Set by the allocator, unless it is already.
  std::optional<int64_t> address = std::nullopt;
  /// A load fills it, and could do so long before it is needed.
  bool isPrefetched = false;
};

/// Places each buffer at the lowest multiple of `alignBytes` that is free for
/// its lifetime. Returns the bytes that they then span.
int64_t allocateLowest(std::vector<Allocation> &buffers, int64_t alignBytes);

/// Places buffers below `capacityBytes`, each where the memory has been free
/// for longest. Buffers whose lifetimes are linked always fit if their sum fits
/// in one gap between those that came with addresses. Returns the index of one
/// that does not, if any.
std::optional<size_t> allocateOldest(std::vector<Allocation> &buffers,
                                     int64_t alignBytes, int64_t capacityBytes);

} // namespace npu

#endif // NPU_PLANNER_ALLOCATOR_H

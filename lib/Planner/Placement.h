//===- Placement.h - Addresses for the tensors that stay in SRAM ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_PLANNER_PLACEMENT_H
#define NPU_LIB_PLANNER_PLACEMENT_H

#include <cstddef>
#include <cstdint>
#include <vector>

namespace npu {

/// Places buffers that outlive groups so that each group keeps one gap for its
/// own buffers, which is what the allocator needs in order never to fail.
class Placement {
public:
  /// `neededBytes` is the gap that each group needs.
  Placement(int64_t capacityBytes, std::vector<int64_t> neededBytes)
      : capacityBytes(capacityBytes), neededBytes(std::move(neededBytes)),
        inUse(this->neededBytes.size()) {}

  /// Adds a buffer that `group` is the first to use, and returns its index.
  /// Buffers are added in the order of their groups.
  size_t add(int64_t sizeBytes, size_t group);
  /// Keeps a buffer in use up to `group`.
  void extend(size_t buffer, size_t group);

  /// Places every buffer, as well as it can.
  void solve();

  int64_t getAddress(size_t buffer) const { return buffers[buffer].address; }
  /// Returns the largest gap that `group` has, or -1 if its buffers overlap.
  int64_t getGapBytes(size_t group) const;

private:
  struct Buffer {
    int64_t sizeBytes;
    size_t first;
    size_t last;
    int64_t address = -1;
  };

  /// Returns the places for a buffer at either end of SRAM or beside another,
  /// each after the least that a gap then has to spare; the best is last.
  std::vector<std::pair<int64_t, int64_t>> getPlaces(Buffer &buffer);

  int64_t capacityBytes;
  std::vector<int64_t> neededBytes;
  std::vector<Buffer> buffers;
  /// The buffers of each group.
  std::vector<std::vector<size_t>> inUse;
};

} // namespace npu

#endif // NPU_LIB_PLANNER_PLACEMENT_H

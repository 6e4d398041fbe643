//===- Access.h - The bytes that a command touches ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_MACHINE_ACCESS_H
#define NPU_MACHINE_ACCESS_H

#include "npu/Machine/Commands.h"

#include <array>
#include <vector>

namespace npu {

/// A strided set of elements. Strides are in bytes and never negative.
struct StridedRegion {
  struct Level {
    bool operator==(const Level &) const = default;

    int64_t extent;
    int64_t strideBytes;
  };
  static constexpr int kMaxLevels = NPU_NUM_LOOPS;

  StridedRegion(int64_t address, int64_t elementBytes)
      : address(address), elementBytes(elementBytes) {}

  /// Adds a level outside the others, unless it adds no element.
  void addLevel(int64_t extent, int64_t strideBytes) {
    if (extent != 1 && strideBytes != 0)
      levels[numLevels++] = {extent, strideBytes};
  }

  int64_t getNumElements() const;
  /// One past the last byte.
  int64_t getEnd() const;
  /// Returns the same elements, with the levels in order of stride and merged
  /// where one continues another.
  StridedRegion normalize() const;
  /// Returns true if two of the elements share a byte.
  bool overlapsItself() const;

  /// Calls `visit(begin, end)` for each stretch of contiguous bytes.
  template <typename Visitor>
  void forEachRun(Visitor &&visit) const {
    StridedRegion region = normalize();
    bool isDense =
        region.numLevels && region.levels[0].strideBytes == elementBytes;
    int64_t runBytes = elementBytes * (isDense ? region.levels[0].extent : 1);
    std::array<int64_t, kMaxLevels> indices{};
    for (int64_t begin = address;;) {
      visit(begin, begin + runBytes);
      int i = isDense;
      for (; i < region.numLevels; ++i) {
        const Level &level = region.levels[i];
        begin += level.strideBytes;
        if (++indices[i] < level.extent)
          break;
        begin -= level.extent * level.strideBytes;
        indices[i] = 0;
      }
      if (i == region.numLevels)
        return;
    }
  }

  int64_t address;
  int64_t elementBytes;
  int numLevels = 0;
  std::array<Level, kMaxLevels> levels{};
};

/// A region of one memory that a command reads or writes.
struct Access {
  static constexpr int64_t kSram = -1;

  StridedRegion region;
  /// The index of a DRAM buffer, or `kSram`.
  int64_t memory;
  bool isWrite;
  /// A read of one element for each element written, which the output may
  /// therefore replace in place.
  bool isElementwise = false;
};

constexpr int64_t getSizeBytes(npu_type type) {
  switch (type) {
  case NPU_TYPE_NONE:
    return 0;
  case NPU_TYPE_I8:
  case NPU_TYPE_U8:
    return 1;
  case NPU_TYPE_I16:
  case NPU_TYPE_U16:
  case NPU_TYPE_F16:
  case NPU_TYPE_BF16:
    return 2;
  case NPU_TYPE_I32:
  case NPU_TYPE_F32:
    return 4;
  case NPU_TYPE_I64:
    return 8;
  }
  return 0;
}

/// The rows of a matrix command's input along one axis, from the first that
/// the kernel touches to the last.
struct TouchedRows {
  int64_t first;
  int64_t count;
  /// The rows that it touches outside the input.
  int64_t padding;
};
TouchedRows getTouchedRows(const npu_matrix_command &command, int axis);

/// Appends what a command touches to `accesses`, its reads first.
void appendAccesses(const npu_descriptor &descriptor,
                    std::vector<Access> &accesses);
void appendAccesses(const npu_matrix_command &command,
                    std::vector<Access> &accesses);
void appendAccesses(const npu_vector_command &command,
                    std::vector<Access> &accesses);

} // namespace npu

#endif // NPU_MACHINE_ACCESS_H

//===- View.h - Strided views and their storage ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_SIMULATOR_KERNELS_VIEW_H
#define NPU_LIB_SIMULATOR_KERNELS_VIEW_H

#include "npu/Machine/Access.h"
#include "npu/Machine/Arithmetic.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace npu::kernels {

/// One loop more than a command has. Where an instruction multiplies several
/// channels in each lane, this loop runs over those, and C over their packs.
constexpr unsigned kLoopPack = NPU_NUM_LOOPS;
constexpr unsigned kNumLoops = NPU_NUM_LOOPS + 1;
constexpr unsigned kNoLoop = kNumLoops;

using PerLoop = std::array<int64_t, kNumLoops>;

/// The extents of a single element.
constexpr PerLoop kUnitExtents = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};

constexpr bool isFloat(npu_type type) {
  return type == NPU_TYPE_F16 || type == NPU_TYPE_BF16 || type == NPU_TYPE_F32;
}

template <typename T>
T readAs(const void *address) {
  T value;
  std::memcpy(&value, address, sizeof(T));
  return value;
}

/// Elements at an offset from the start of an operand, with a stride in bytes
/// for each loop.
struct View {
  int64_t offset = 0;
  npu_type type = NPU_TYPE_NONE;
  PerLoop strides = {};

  /// Moves the origin `steps` iterations along `loop`.
  void advance(unsigned loop, int64_t steps) {
    offset += steps * strides[loop];
  }

  bool isContiguousAlong(unsigned loop) const {
    return strides[loop] == getSizeBytes(type);
  }
};

/// Returns a dense view whose innermost loops are the pack and `laneLoop`. The
/// others nest as they do in `like`, so that a copy between the two has long
/// runs. Loops of extent 1 get stride 0.
View layOut(npu_type type, const PerLoop &extents, const View &like,
            unsigned laneLoop = kNoLoop);

/// The bytes from `begin` up to `end`.
struct ByteRange {
  bool overlaps(ByteRange other) const {
    return begin < other.end && other.begin < end;
  }
  /// Grows to cover `view` as well.
  void include(const View &view, const PerLoop &extents);

  int64_t begin = 0;
  int64_t end = 0;
};

} // namespace npu::kernels

#endif // NPU_LIB_SIMULATOR_KERNELS_VIEW_H

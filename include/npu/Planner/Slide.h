//===- Slide.h - The rows that a kernel slides over -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_PLANNER_SLIDE_H
#define NPU_PLANNER_SLIDE_H

#include <algorithm>
#include <cstdint>

namespace npu {

/// How a kernel slides along one dimension of an input: output `o` and kernel
/// position `k` read row `o * stride + k * dilation - pad`.
struct Slide {
  struct Rows {
    int64_t first;
    int64_t count;
    /// From the first row that is read to the first that exists.
    int64_t padding;
  };

  /// Returns the distance over which so many outputs and positions read.
  int64_t getSpan(int64_t outputs, int64_t positions) const {
    return (outputs - 1) * stride + (positions - 1) * dilation + 1;
  }

  /// Returns the existing rows that a range of outputs and a range of kernel
  /// positions need. With `fresh`, those that earlier outputs need are left
  /// out.
  Rows getRows(int64_t output, int64_t outputs, int64_t position,
               int64_t positions, bool fresh = false) const {
    auto clip = [&](int64_t row) {
      return std::clamp<int64_t>(row, 0, extent);
    };
    int64_t begin = output * stride + position * dilation - pad;
    int64_t first = clip(begin);
    if (fresh && output > 0)
      first = std::max(first, clip(begin + getSpan(0, positions)));
    int64_t end = outputs && positions
                      ? clip(begin + getSpan(outputs, positions))
                      : first;
    return {first, std::max<int64_t>(end - first, 0), first - begin};
  }

  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t pad = 0;
  /// The rows that the input has.
  int64_t extent = 0;
};

} // namespace npu

#endif // NPU_PLANNER_SLIDE_H

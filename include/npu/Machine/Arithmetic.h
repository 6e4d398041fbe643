//===- Arithmetic.h - Rounding helpers ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_MACHINE_ARITHMETIC_H
#define NPU_MACHINE_ARITHMETIC_H

// The libraries that a deployed program links do without LLVM, and so without
// its MathExtras.h.

#include <bit>
#include <cstdint>

namespace npu {

/// Divides a non-negative number by a positive one, rounding up.
constexpr int64_t ceilDiv(int64_t numerator, int64_t denominator) {
  return (numerator + denominator - 1) / denominator;
}

/// Rounds a non-negative number up to a multiple of a positive one.
constexpr int64_t roundUp(int64_t value, int64_t multiple) {
  return ceilDiv(value, multiple) * multiple;
}

constexpr bool isPowerOfTwo(int64_t value) {
  return value > 0 && std::has_single_bit(uint64_t(value));
}

/// Returns the largest power of two that is at most the positive `value`.
constexpr int64_t floorPowerOfTwo(int64_t value) {
  return int64_t(std::bit_floor(uint64_t(value)));
}

} // namespace npu

#endif // NPU_MACHINE_ARITHMETIC_H

//===- Float16.h - Conversions of 16-bit floats ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_SIMULATOR_KERNELS_FLOAT16_H
#define NPU_LIB_SIMULATOR_KERNELS_FLOAT16_H

#include <bit>
#include <cstdint>

// These select among results rather than branch, so that loops over them
// vectorise. Highway's own conversions truncate or lose infinities on some
// targets.

namespace npu::kernels {

constexpr uint32_t kF32SignBit = 0x80000000;
constexpr uint32_t kF32Infinity = 0x7f800000;

inline uint32_t toBits(float value) { return std::bit_cast<uint32_t>(value); }
inline float fromBits(uint32_t bits) { return std::bit_cast<float>(bits); }

/// Drops the low `count` bits of `bits`, rounding to nearest even.
inline uint32_t roundOffBits(uint32_t bits, unsigned count) {
  return (bits + (1U << (count - 1)) - 1 + ((bits >> count) & 1)) >> count;
}

class BFloat16 {
public:
  BFloat16() = default;

  explicit BFloat16(float value) {
    uint32_t wide = toBits(value);
    bool isNaN = (wide & ~kF32SignBit) > kF32Infinity;
    bits = isNaN ? (wide >> 16) | kQuietBit : roundOffBits(wide, 16);
  }

  explicit operator float() const { return fromBits(uint32_t{bits} << 16); }

private:
  static constexpr uint32_t kQuietBit = 0x40;

  uint16_t bits;
};

class Float16 {
public:
  Float16() = default;

  explicit Float16(float value) {
    uint32_t magnitude = toBits(value) & ~kF32SignBit;
    uint32_t normal = roundOffBits(magnitude - kRebias, kExtraBits);
    uint32_t denormal =
        toBits(fromBits(magnitude) + kDenormalBase) - toBits(kDenormalBase);
    uint32_t result = normal < kInfinity ? normal : kInfinity;
    result = magnitude < toBits(0x1p-14F) ? denormal : result;
    result = magnitude > kF32Infinity ? kNaN : result;
    bits = result | (toBits(value) & kF32SignBit) >> 16;
  }

  explicit operator float() const {
    uint32_t sign = (uint32_t{bits} << 16) & kF32SignBit;
    uint32_t magnitude = bits & 0x7fff;
    uint32_t normal = (magnitude << kExtraBits) + kRebias;
    uint32_t denormal =
        toBits(fromBits(toBits(kDenormalBase) + magnitude) - kDenormalBase);
    uint32_t result = magnitude < kSmallestNormal ? denormal : normal;
    result = magnitude >= kInfinity ? normal | kF32Infinity : result;
    return fromBits(sign | result);
  }

private:
  static constexpr uint32_t kSmallestNormal = 0x0400;
  static constexpr uint32_t kInfinity = 0x7c00;
  static constexpr uint32_t kNaN = 0x7e00;
  /// How an f32 differs: in the length of its fraction, and in its bias.
  static constexpr unsigned kExtraBits = 13;
  static constexpr uint32_t kRebias = (127 - 15) << 23;
  /// The f32s from here up are as far apart as the denormals of f16.
  static constexpr float kDenormalBase = 0.5F;

  uint16_t bits;
};

} // namespace npu::kernels

#endif // NPU_LIB_SIMULATOR_KERNELS_FLOAT16_H

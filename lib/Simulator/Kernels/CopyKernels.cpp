//===- CopyKernels.cpp - The inner loops of a copy ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CopyKernels.h"

#include "Float16.h"
#include "Targets.h"

#include <algorithm>
#include <type_traits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "CopyKernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace npu::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

//===----------------------------------------------------------------------===//
// Conversion
//===----------------------------------------------------------------------===//

template <typename To, typename From>
HWY_INLINE void convertElement(std::byte *to, const std::byte *from,
                               int64_t zeroPoint) {
  // NOLINTNEXTLINE(bugprone-signed-char-misuse): an i8 is a number.
  auto value = static_cast<To>(readAs<From>(from));
  if constexpr (std::is_integral_v<To>)
    value -= static_cast<To>(zeroPoint);
  std::memcpy(to, &value, sizeof(To));
}

/// The compiler vectorises this for each target, given constant strides.
template <typename To, typename From>
HWY_INLINE void convertRows(std::byte *HWY_RESTRICT to,
                            const std::byte *HWY_RESTRICT from, CopyLoop inner,
                            CopyLoop outer, int64_t zeroPoint) {
  for (int64_t row = 0; row < outer.extent; ++row)
    for (int64_t i = 0; i < inner.extent; ++i)
      convertElement<To, From>(
          to + row * outer.toStride + i * inner.toStride,
          from + row * outer.fromStride + i * inner.fromStride, zeroPoint);
}

/// The same at any strides, one element at a time.
template <typename To, typename From>
HWY_INLINE void convertStrided(std::byte *to, const std::byte *from,
                               CopyLoop inner, CopyLoop outer,
                               int64_t zeroPoint) {
  for (int64_t row = 0; row < outer.extent; ++row) {
#pragma GCC unroll 4
    for (int64_t i = 0; i < inner.extent; ++i)
      convertElement<To, From>(
          to + row * outer.toStride + i * inner.toStride,
          from + row * outer.fromStride + i * inner.fromStride, zeroPoint);
  }
}

/// Loads lanes of one or two bytes, and returns the first byte of each.
template <typename D>
HWY_INLINE auto loadLowBytes(D d, const hn::TFromD<D> *from) {
  // Highway 1.0.3's TruncateTo is wrong for 256 bits on AVX3_DL.
  if constexpr (sizeof(*from) == 1)
    return hn::LoadU(d, from);
  else
    return hn::DemoteTo(hn::Rebind<uint8_t, D>(),
                        hn::And(hn::LoadU(d, from), hn::Set(d, 0xff)));
}

/// Makes dense rows of bytes from those that are a `Step` apart. Such rows are
/// often shorter than a vector, which a compiler would leave to a scalar loop.
template <typename Step, typename D = hn::ScalableTag<Step>>
void convertByteRows(std::byte *to, const std::byte *from, int64_t count,
                     CopyLoop outer, int64_t zeroPoint) {
  constexpr int64_t kLanes = hn::MaxLanes(D());
  if constexpr (kLanes > 1)
    if (count < kLanes)
      return convertByteRows<Step, hn::Half<D>>(to, from, count, outer,
                                                zeroPoint);

  hn::Rebind<uint8_t, D> bytes;
  auto zeroPoints = hn::Set(bytes, static_cast<uint8_t>(zeroPoint));
  for (int64_t row = 0; row < outer.extent; ++row) {
    const auto *source =
        reinterpret_cast<const Step *>(from + row * outer.fromStride);
    auto *target = reinterpret_cast<uint8_t *>(to + row * outer.toStride);
    // The last vector overlaps the one before it.
    for (int64_t i = 0; i < count; i += kLanes) {
      int64_t first = std::min(i, count - kLanes);
      hn::StoreU(hn::Sub(loadLowBytes(D(), source + first), zeroPoints), bytes,
                 target + first);
    }
  }
}

/// Copies bytes, which may be signed or not, and subtracts the zero point.
void convertBytes(std::byte *to, const std::byte *from, CopyLoop inner,
                  CopyLoop outer, int64_t zeroPoint) {
  if (inner.toStride == 1 && inner.fromStride == 0)
    convertRows<uint8_t, uint8_t>(to, from, {inner.extent, 1, 0}, outer,
                                  zeroPoint);
  else if (inner.toStride == 1 && inner.fromStride == 1)
    convertByteRows<uint8_t>(to, from, inner.extent, outer, zeroPoint);
  else if (inner.toStride == 1 && inner.fromStride == 2)
    convertByteRows<int16_t>(to, from, inner.extent, outer, zeroPoint);
  else
    convertStrided<uint8_t, uint8_t>(to, from, inner, outer, zeroPoint);
}

template <typename To, typename From>
void convert(std::byte *to, const std::byte *from, CopyLoop inner,
             CopyLoop outer, int64_t zeroPoint) {
  constexpr int64_t kTo = sizeof(To);
  constexpr int64_t kFrom = sizeof(From);
  int64_t count = inner.extent;
  bool isDense = inner.toStride == kTo;
  if (isDense && inner.fromStride == 0)
    convertRows<To, From>(to, from, {count, kTo, 0}, outer, zeroPoint);
  else if (isDense && inner.fromStride == kFrom)
    convertRows<To, From>(to, from, {count, kTo, kFrom}, outer, zeroPoint);
  else if (isDense && inner.fromStride == 2 * kFrom)
    convertRows<To, From>(to, from, {count, kTo, 2 * kFrom}, outer, zeroPoint);
  else
    convertStrided<To, From>(to, from, inner, outer, zeroPoint);
}

template <typename From>
CopyKernel selectConvertFromInteger(npu_type to) {
  switch (getSizeBytes(to)) {
  case 1:
    if constexpr (sizeof(From) == 1)
      return convertBytes;
    else
      return convert<uint8_t, From>;
  case 2:
    return convert<uint16_t, From>;
  case 4:
    return convert<uint32_t, From>;
  default:
    return convert<uint64_t, From>;
  }
}

CopyKernel selectConvert(npu_type to, npu_type from) {
  switch (from) {
  case NPU_TYPE_NONE:
    break;
  case NPU_TYPE_I8:
    return selectConvertFromInteger<int8_t>(to);
  case NPU_TYPE_U8:
    return selectConvertFromInteger<uint8_t>(to);
  case NPU_TYPE_I16:
    return selectConvertFromInteger<int16_t>(to);
  case NPU_TYPE_U16:
    return selectConvertFromInteger<uint16_t>(to);
  case NPU_TYPE_I32:
    return selectConvertFromInteger<int32_t>(to);
  case NPU_TYPE_I64:
    return selectConvertFromInteger<int64_t>(to);
  case NPU_TYPE_F16:
    return convert<float, Float16>;
  case NPU_TYPE_BF16:
    return convert<float, BFloat16>;
  case NPU_TYPE_F32:
    if (to == NPU_TYPE_F16)
      return convert<Float16, float>;
    if (to == NPU_TYPE_BF16)
      return convert<BFloat16, float>;
    return convert<float, float>;
  }
  return nullptr;
}

//===----------------------------------------------------------------------===//
// Transposition
//===----------------------------------------------------------------------===//

/// Fills each 128-bit block of a vector from an address of its own.
template <typename D>
HWY_INLINE hn::Vec<D> loadBlocks(D d, const std::byte *from, int64_t stride) {
  constexpr int64_t kBlocks = hn::MaxLanes(D()) / 4;
  if constexpr (kBlocks == 1) {
    return hn::LoadU(d, reinterpret_cast<const uint32_t *>(from));
  } else {
    hn::Half<D> half;
    return hn::Combine(d, loadBlocks(half, from + kBlocks / 2 * stride, stride),
                       loadBlocks(half, from, stride));
  }
}

/// Turns four words of as many rows as there are lanes into four vectors. The
/// loads place the blocks, so that no shuffle has to cross one.
template <typename D>
HWY_INLINE void transposeTile(D d, std::byte *to, int64_t toStride,
                              const std::byte *from, int64_t fromStride) {
  hn::Vec<D> rows[4];
  for (int i = 0; i < 4; ++i)
    rows[i] = loadBlocks(d, from + i * fromStride, 4 * fromStride);
  hn::Vec<D> even[] = {hn::InterleaveLower(d, rows[0], rows[2]),
                       hn::InterleaveUpper(d, rows[0], rows[2])};
  hn::Vec<D> odd[] = {hn::InterleaveLower(d, rows[1], rows[3]),
                      hn::InterleaveUpper(d, rows[1], rows[3])};
  for (int i = 0; i < 2; ++i, to += 2 * toStride) {
    hn::StoreU(hn::InterleaveLower(d, even[i], odd[i]), d,
               reinterpret_cast<uint32_t *>(to));
    hn::StoreU(hn::InterleaveUpper(d, even[i], odd[i]), d,
               reinterpret_cast<uint32_t *>(to + toStride));
  }
}

template <typename D>
void transpose(std::byte *to, const std::byte *from, CopyLoop inner,
               CopyLoop outer, int64_t zeroPoint) {
  constexpr int64_t kLanes = hn::MaxLanes(D());
  if constexpr (kLanes > kMinTransposeExtent)
    if (inner.extent < kLanes)
      return transpose<hn::Half<D>>(to, from, inner, outer, zeroPoint);

  // The last tile along each loop overlaps the one before it.
  for (int64_t i = 0; i < inner.extent; i += kLanes) {
    int64_t row = std::min(i, inner.extent - kLanes);
    for (int64_t j = 0; j < outer.extent; j += 4) {
      int64_t column = std::min(j, outer.extent - 4);
      transposeTile(D(), to + column * outer.toStride + 4 * row, outer.toStride,
                    from + row * inner.fromStride + 4 * column,
                    inner.fromStride);
    }
  }
}

CopyKernel selectTranspose() { return transpose<hn::ScalableTag<uint32_t>>; }

void interleave(std::byte *HWY_RESTRICT to, const std::byte *HWY_RESTRICT from,
                CopyLoop inner, CopyLoop outer, int64_t /*zeroPoint*/) {
  for (int64_t word = 0; word < outer.extent; ++word)
    for (int64_t i = 0; i < 2; ++i)
      std::memcpy(to + 4 * word + 2 * i, from + i * inner.fromStride + 2 * word,
                  2);
}

CopyKernel selectInterleave() { return interleave; }

/// `Step` is an unsigned type as wide as the stride of the source.
template <typename Step, typename D = hn::ScalableTag<uint32_t>>
void pack(std::byte *to, const std::byte *from, CopyLoop inner, CopyLoop outer,
          int64_t zeroPoint) {
  constexpr int64_t kLanes = hn::MaxLanes(D());
  if constexpr (kLanes > 1)
    if (outer.extent < kLanes)
      return pack<Step, hn::Half<D>>(to, from, inner, outer, zeroPoint);

  D d;
  hn::Repartition<uint8_t, D> bytes;
  auto loadRow = [&](int64_t row, int64_t word) HWY_ATTR {
    const auto *source = reinterpret_cast<const Step *>(
        from + std::min(row, inner.extent - 1) * inner.fromStride);
    return hn::And(
        hn::PromoteTo(d, hn::LoadU(hn::Rebind<Step, D>(), source + word)),
        hn::Set(d, 0xff));
  };
  auto used = hn::Set(d, ~uint32_t{0} >> (32 - 8 * inner.extent));
  auto zeroPoints = hn::Set(bytes, static_cast<uint8_t>(zeroPoint));
  // The last vector overlaps the one before it.
  for (int64_t i = 0; i < outer.extent; i += kLanes) {
    int64_t word = std::min(i, outer.extent - kLanes);
    auto words =
        hn::Or(hn::Or(loadRow(0, word), hn::ShiftLeft<8>(loadRow(1, word))),
               hn::Or(hn::ShiftLeft<16>(loadRow(2, word)),
                      hn::ShiftLeft<24>(loadRow(3, word))));
    words = hn::BitCast(d, hn::Sub(hn::BitCast(bytes, words), zeroPoints));
    hn::StoreU(hn::And(words, used), d,
               reinterpret_cast<uint32_t *>(to) + word);
  }
}

CopyKernel selectPack(int64_t step) {
  return step == 1 ? pack<uint8_t> : pack<uint16_t>;
}

} // namespace
} // namespace npu::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace npu::kernels {

HWY_EXPORT(selectConvert);
HWY_EXPORT(selectTranspose);
HWY_EXPORT(selectInterleave);
HWY_EXPORT(selectPack);

CopyKernel getConvertKernel(npu_type to, npu_type from) {
  return HWY_DYNAMIC_DISPATCH(selectConvert)(to, from);
}

CopyKernel getTransposeKernel() {
  return HWY_DYNAMIC_DISPATCH(selectTranspose)();
}

CopyKernel getInterleaveKernel() {
  return HWY_DYNAMIC_DISPATCH(selectInterleave)();
}

CopyKernel getPackKernel(int64_t step) {
  return HWY_DYNAMIC_DISPATCH(selectPack)(step);
}

} // namespace npu::kernels
#endif // HWY_ONCE

//===- Reduction.cpp - The kernels that accumulate ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Reduction.h"

#include "Targets.h"

#include <algorithm>
#include <cmath>
#include <type_traits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "Reduction.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace npu::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <typename T>
using Tag = hn::ScalableTag<T>;
template <typename T>
using Vector = hn::Vec<Tag<T>>;

constexpr int64_t kVectorBytes = hn::MaxLanes(Tag<uint8_t>());
constexpr bool kHasQuads = HWY_TARGET == HWY_AVX3_DL;
constexpr bool kHas32Registers = kVectorBytes == 64 || HWY_ARCH_ARM_A64;

//===----------------------------------------------------------------------===//
// Operators
//===----------------------------------------------------------------------===//

// Each folds one tap into an accumulator. Sums of integers use unsigned lanes,
// which wrap around on the portable target too.

template <typename T, bool HasFilter>
struct Operator {
  using Lane = T;
  static constexpr bool kHasFilter = HasFilter;
  /// An element of the input in memory. A narrow one is extended to a lane.
  using Input = T;
  /// If the operator takes a zero point, a lane in which every input is 1.
  static constexpr uint32_t kOnes = 0;
};

template <typename T>
struct Dot : Operator<T, true> {
  static HWY_INLINE Vector<T> apply(Vector<T> sum, Vector<T> x, Vector<T> w) {
    if constexpr (std::is_integral_v<T>) {
      return hn::Add(sum, hn::Mul(x, w));
    } else if constexpr (HWY_NATIVE_FMA) {
      return hn::MulAdd(x, w, sum);
    } else {
      Tag<T> d;
      T lanes[3][hn::MaxLanes(Tag<T>())];
      hn::StoreU(x, d, lanes[0]);
      hn::StoreU(w, d, lanes[1]);
      hn::StoreU(sum, d, lanes[2]);
      for (size_t i = 0; i < hn::Lanes(d); ++i)
        lanes[2][i] = std::fma(lanes[0][i], lanes[1][i], lanes[2][i]);
      return hn::LoadU(d, lanes[2]);
    }
  }
};

using Words = Vector<uint32_t>;

struct DotPairs : Operator<uint32_t, true> {
  static HWY_INLINE Words apply(Words sum, Words x, Words w) {
#if HWY_TARGET == HWY_AVX3_DL
    // Highway 1.0 does not enable the intrinsics of VNNI.
    asm("vpdpwssd %2, %1, %0" : "+v"(sum.raw) : "v"(x.raw), "v"(w.raw));
    return sum;
#else
    Tag<int16_t> narrow;
    Tag<int32_t> wide;
    // Targets spread the products over the two halves in different ways, so
    // the accumulator cannot be one of them.
    Vector<int32_t> second = hn::Zero(wide);
    Vector<int32_t> first = hn::ReorderWidenMulAccumulate(
        wide, hn::BitCast(narrow, x), hn::BitCast(narrow, w), hn::Zero(wide),
        second);
    return hn::Add(sum, hn::BitCast(Tag<uint32_t>(),
                                    hn::RearrangeToOddPlusEven(first, second)));
#endif
  }
};

/// The upper half of each input is 0, so a pair has one product.
struct DotBytes : DotPairs {
  using Input = uint8_t;
  static constexpr uint32_t kOnes = 1;
};

struct DotQuads : Operator<uint32_t, true> {
#if HWY_TARGET == HWY_AVX3_DL
  static constexpr uint32_t kOnes = 0x01010101;

  static HWY_INLINE Words apply(Words sum, Words x, Words w) {
    asm("vpdpbusd %2, %1, %0" : "+v"(sum.raw) : "v"(x.raw), "v"(w.raw));
    return sum;
  }
#endif
};

template <typename T>
struct Sum : Operator<T, false> {
  static HWY_INLINE Vector<T> apply(Vector<T> sum, Vector<T> x) {
    return hn::Add(sum, x);
  }
};

template <typename T, bool IsMax>
struct Extremum : Operator<T, false> {
  static HWY_INLINE Vector<T> apply(Vector<T> best, Vector<T> x) {
    if constexpr (std::is_integral_v<T>) {
      return IsMax ? hn::Max(best, x) : hn::Min(best, x);
    } else {
      // The native instructions disagree about NaN and about the two zeros.
      auto wins =
          hn::Or(IsMax ? hn::Gt(x, best) : hn::Lt(x, best), hn::IsNaN(x));
      Vector<T> tie = IsMax ? hn::And(best, x) : hn::Or(best, x);
      return hn::IfThenElse(hn::Eq(best, x), tie,
                            hn::IfThenElse(wins, x, best));
    }
  }
};

//===----------------------------------------------------------------------===//
// Tiles
//===----------------------------------------------------------------------===//

/// Loads the vector `laneOffset` bytes along an operand.
template <typename T, bool Broadcast = false, typename Stored = T>
HWY_INLINE Vector<T> load(const std::byte *address, int64_t laneOffset) {
  if constexpr (Broadcast)
    return hn::Set(Tag<T>(), readAs<Stored>(address));
  else if constexpr (std::is_same_v<T, Stored>)
    return hn::LoadU(Tag<T>(),
                     reinterpret_cast<const T *>(address + laneOffset));
  else
    return hn::PromoteTo(Tag<T>(),
                         hn::LoadU(hn::Rebind<Stored, Tag<T>>(),
                                   reinterpret_cast<const Stored *>(address) +
                                       size_t(laneOffset) / sizeof(T)));
}

/// Stores no more than `maxBytes` of `value`.
template <typename T>
HWY_INLINE void store(Vector<T> value, std::byte *address, int64_t maxBytes) {
  Tag<T> d;
  auto *lanes = reinterpret_cast<T *>(address);
  if (HWY_LIKELY(maxBytes >= kVectorBytes))
    return hn::StoreU(value, d, lanes);
#if HWY_MEM_OPS_MIGHT_FAULT
  T spilled[hn::MaxLanes(Tag<T>())];
  hn::StoreU(value, d, spilled);
  std::memcpy(lanes, spilled, maxBytes);
#else
  hn::BlendedStore(value, hn::FirstN(d, maxBytes / sizeof(T)), d, lanes);
#endif
}

/// Computes `Vectors` vectors, from `laneOffset` bytes on, of every row.
template <typename Op, LaneKind Kind, int Vectors>
class Panel {
  using T = typename Op::Lane;

public:
  HWY_INLINE Panel(const Reduction &job, int64_t laneOffset)
      : job(job), laneOffset(laneOffset) {
    if constexpr (Op::kOnes != 0)
      computeZeroPointTerms();
  }

  /// Covers the rows from `first` on with tiles of `Rows` or fewer.
  template <int Rows>
  HWY_INLINE void run(size_t first = 0) const {
    for (size_t end = job.rows.size(); first + Rows <= end; first += Rows)
      runTile<Rows>(&job.rows[first]);
    if constexpr (Rows > 1)
      run<Rows / 2>(first);
  }

private:
  HWY_INLINE int64_t getOffset(int vector) const {
    return laneOffset + vector * kVectorBytes;
  }

  /// A byte has no room for an input less its zero point `z`, but the sum of
  /// `(x - z) * w` is that of `x * w` less `z` times that of `w`.
  HWY_INLINE void computeZeroPointTerms() {
    Tag<T> d;
    std::fill_n(zeroPointTerms, Vectors, hn::Zero(d));
    if (job.inputZeroPoint == 0)
      return;
    for (auto [inputTap, filterTap] : job.taps)
      for (int v = 0; v < Vectors; ++v)
        zeroPointTerms[v] = Op::apply(zeroPointTerms[v], hn::Set(d, Op::kOnes),
                                      loadFilter(filterTap, v));
    for (Vector<T> &term : zeroPointTerms)
      term = hn::Mul(term, hn::Set(d, job.inputZeroPoint));
  }

  /// The loops are unrolled so that the accumulators stay in registers.
  template <int Rows>
  HWY_INLINE void runTile(const Reduction::Row *rows) const {
    Vector<T> sums[Rows][Vectors];
    const std::byte *inputs[Rows];
#pragma GCC unroll 8
    for (int r = 0; r < Rows; ++r) {
      auto [inputRow, initRow, outputRow] = rows[r];
      inputs[r] = job.input + inputRow;
#pragma GCC unroll 8
      for (int v = 0; v < Vectors; ++v) {
        sums[r][v] = load<T>(job.init + initRow, getOffset(v));
        if constexpr (Op::kOnes != 0)
          sums[r][v] = hn::Sub(sums[r][v], zeroPointTerms[v]);
      }
    }

#pragma GCC unroll 1
    for (auto [inputTap, filterTap] : job.taps) {
#pragma GCC unroll 8
      for (int r = 0; r < Rows; ++r) {
#pragma GCC unroll 8
        for (int v = 0; v < Vectors; ++v)
          sums[r][v] = applyTap(sums[r][v], inputs[r] + inputTap, filterTap, v);
      }
    }

    std::byte *output = job.output;
    int64_t lastBytes = job.numLanes * sizeof(T) - getOffset(Vectors - 1);
#pragma GCC unroll 8
    for (int r = 0; r < Rows; ++r) {
      auto [inputRow, initRow, outputRow] = rows[r];
#pragma GCC unroll 8
      for (int v = 0; v < Vectors; ++v)
        store<T>(sums[r][v], output + outputRow + getOffset(v),
                 v == Vectors - 1 ? lastBytes : kVectorBytes);
    }
  }

  HWY_INLINE Vector<T> applyTap(Vector<T> sum, const std::byte *input,
                                int64_t filterTap, int vector) const {
    Vector<T> x = load<T, Kind == LaneKind::Filters, typename Op::Input>(
        input, getOffset(vector));
    if constexpr (Op::kHasFilter)
      return Op::apply(sum, x, loadFilter(filterTap, vector));
    else
      return Op::apply(sum, x);
  }

  HWY_INLINE Vector<T> loadFilter(int64_t tap, int vector) const {
    return load<T, Kind == LaneKind::Pixels>(job.filter + tap,
                                             getOffset(vector));
  }

  const Reduction &job;
  int64_t laneOffset;
  Vector<T> zeroPointTerms[Vectors];
};

/// Covers the lanes from `offset` bytes on with panels of `Vectors` or fewer.
template <typename Op, LaneKind Kind, int Rows, int Vectors>
void runPanels(const Reduction &job, int64_t offset) {
  int64_t endBytes = job.numLanes * sizeof(typename Op::Lane);
  for (; offset + (Vectors - 1) * kVectorBytes < endBytes;
       offset += Vectors * kVectorBytes)
    Panel<Op, Kind, Vectors>(job, offset).template run<Rows>();
  if constexpr (Vectors > 1)
    runPanels<Op, Kind, Rows, Vectors / 2>(job, offset);
}

template <typename Op, LaneKind Kind>
void reduce(const Reduction &job) {
  // Only along filters does a larger tile reuse the input, and so repay its
  // code.
  if constexpr (Kind == LaneKind::Filters)
    runPanels<Op, Kind, 6, kHas32Registers ? 4 : 2>(job, 0);
  else
    runPanels<Op, Kind, Op::kHasFilter ? 4 : 3, 2>(job, 0);
}

//===----------------------------------------------------------------------===//
// Selection
//===----------------------------------------------------------------------===//

/// `Ordered` is the type in which lanes compare, and `T` that in which they
/// add.
template <typename T, typename Ordered>
ReductionKernel selectForLane(npu_matrix_operation operation, LaneKind kind) {
  // Without a filter, lanes along pixels are the same as lanes along groups.
  switch (operation) {
  case NPU_MATRIX_POOL_SUM:
    return reduce<Sum<T>, LaneKind::Groups>;
  case NPU_MATRIX_POOL_MAX:
    return reduce<Extremum<Ordered, true>, LaneKind::Groups>;
  case NPU_MATRIX_POOL_MIN:
    return reduce<Extremum<Ordered, false>, LaneKind::Groups>;
  case NPU_MATRIX_DOT:
  case NPU_MATRIX_DEPTHWISE:
    break;
  }
  if (kind == LaneKind::Filters)
    return reduce<Dot<T>, LaneKind::Filters>;
  if (kind == LaneKind::Groups)
    return reduce<Dot<T>, LaneKind::Groups>;
  return reduce<Dot<T>, LaneKind::Pixels>;
}

ReductionKernel selectReduction(npu_matrix_operation operation, Format format,
                                LaneKind kind) {
  switch (format) {
  case Format::F32:
    return selectForLane<float, float>(operation, kind);
  case Format::I32:
    return selectForLane<uint32_t, int32_t>(operation, kind);
  case Format::I64:
    return selectForLane<uint64_t, int64_t>(operation, kind);
  case Format::Bytes:
    return kind == LaneKind::Groups ? reduce<DotBytes, LaneKind::Groups>
                                    : reduce<DotBytes, LaneKind::Pixels>;
  case Format::Pairs:
    return reduce<DotPairs, LaneKind::Filters>;
  case Format::Quads:
    if constexpr (kHasQuads)
      return reduce<DotQuads, LaneKind::Filters>;
    break;
  }
  return nullptr;
}

HostFeatures describeTarget() { return {kVectorBytes, kHasQuads}; }

} // namespace
} // namespace npu::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace npu::kernels {

HWY_EXPORT(selectReduction);
HWY_EXPORT(describeTarget);

ReductionKernel getReductionKernel(npu_matrix_operation operation,
                                   Format format, LaneKind laneKind) {
  return HWY_DYNAMIC_DISPATCH(selectReduction)(operation, format, laneKind);
}

HostFeatures getHostFeatures() {
  return HWY_DYNAMIC_DISPATCH(describeTarget)();
}

} // namespace npu::kernels
#endif // HWY_ONCE

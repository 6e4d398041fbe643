//===- Copy.cpp - Copies between views ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Copy.h"

#include <algorithm>
#include <cstdlib>
#include <span>

using namespace npu;
using namespace npu::kernels;

namespace {

/// The loops of a copy, from the innermost out. Those past `rank` run once.
struct Nest {
  /// Orders the loops as the destination does, and fuses all that it can.
  Nest(const View &to, const View &from, const PerLoop &extents);

  CopyLoop *begin() { return loops.data(); }
  CopyLoop *end() { return begin() + rank; }

  void dropInnermost() {
    std::copy(begin() + 1, end(), begin());
    loops[--rank] = {};
  }

  std::array<CopyLoop, kNumLoops> loops;
  unsigned rank = 0;
};

} // namespace

/// A row with fewer elements costs more to start than to copy.
constexpr int64_t kMinRowExtent = 8;

Nest::Nest(const View &to, const View &from, const PerLoop &extents) {
  std::array<CopyLoop, kNumLoops> sorted;
  CopyLoop *last = sorted.data();
  for (unsigned loop = 0; loop < kNumLoops; ++loop)
    if (extents[loop] > 1)
      *last++ = {extents[loop], to.strides[loop], from.strides[loop]};
  std::ranges::sort(
      std::span(sorted.data(), last), {},
      [](const CopyLoop &loop) { return std::abs(loop.toStride); });

  auto continues = [](const CopyLoop &outer, const CopyLoop &inner) {
    return outer.toStride == inner.extent * inner.toStride &&
           outer.fromStride == inner.extent * inner.fromStride;
  };
  for (const CopyLoop *loop = sorted.data(); loop != last; ++loop) {
    if (rank > 0 && continues(*loop, loops[rank - 1]))
      loops[rank - 1].extent *= loop->extent;
    else
      loops[rank++] = *loop;
  }
}

/// Returns a loop, other than the innermost, along which the source is
/// contiguous, or null.
static CopyLoop *findSourceRow(Nest &nest, int64_t elementBytes) {
  for (CopyLoop &loop : nest)
    if (&loop != nest.begin() && loop.fromStride == elementBytes)
      return &loop;
  return nullptr;
}

/// Arranges `nest` for a kernel that copies element by element, and returns it.
static CopyKernel prepareConvert(Nest &nest, npu_type to, npu_type from) {
  if (nest.loops[0].extent < kMinRowExtent)
    std::iter_swap(nest.begin(),
                   std::ranges::max_element(nest, {}, &CopyLoop::extent));
  return getConvertKernel(to, from);
}

/// Arranges `nest` for the best kernel that only moves bits, and returns it.
static CopyKernel prepareMove(Nest &nest, int64_t elementBytes) {
  const CopyLoop &inner = nest.loops[0];
  auto innerFillsWord = [&] {
    return inner.toStride == elementBytes && inner.extent * elementBytes == 4;
  };
  if (innerFillsWord() && inner.fromStride == elementBytes) {
    nest.dropInnermost();
    elementBytes = 4;
  }

  if (CopyLoop *row = findSourceRow(nest, elementBytes)) {
    bool canInterleave =
        elementBytes == 2 && innerFillsWord() && row->toStride == 4;
    bool canTranspose =
        elementBytes == 4 && inner.toStride == 4 &&
        std::min(inner.extent, row->extent) >= kMinTransposeExtent;
    if (canInterleave || canTranspose) {
      std::swap(nest.loops[1], *row);
      return canTranspose ? getTransposeKernel() : getInterleaveKernel();
    }
  }

  npu_type type = elementBytes == 1   ? NPU_TYPE_I8
                  : elementBytes == 2 ? NPU_TYPE_I16
                  : elementBytes == 4 ? NPU_TYPE_I32
                                      : NPU_TYPE_I64;
  return prepareConvert(nest, type, type);
}

bool npu::kernels::isVerbatim(npu_type to, npu_type from, int64_t zeroPoint) {
  if (isFloat(to))
    return to == from;
  return getSizeBytes(to) == getSizeBytes(from) && zeroPoint == 0;
}

void CopyList::addPass(Place toPlace, const View &to, Place fromPlace,
                       const View &from, const PerLoop &extents,
                       int64_t zeroPoint) {
  Nest nest(to, from, extents);
  CopyKernel kernel = isVerbatim(to.type, from.type, zeroPoint)
                          ? prepareMove(nest, getSizeBytes(to.type))
                          : prepareConvert(nest, to.type, from.type);
  passes.push_back(
      {.kernel = kernel,
       .loops = {nest.begin(), nest.begin() + std::max(nest.rank, 2U)},
       .toPlace = toPlace,
       .fromPlace = fromPlace,
       .toOffset = to.offset,
       .fromOffset = from.offset,
       .zeroPoint = zeroPoint});
  (toPlace == Place::Operand ? destination : scratchRange).include(to, extents);
  if (fromPlace == Place::Operand)
    source.include(from, extents);
}

bool CopyList::tryAddPacks(const View &to, const View &from, PerLoop extents,
                           int64_t zeroPoint) {
  if (to.strides[kLoopPack] != 1 || getSizeBytes(from.type) != 1)
    return false;
  PerLoop packs = extents;
  packs[kLoopPack] = 1;
  Nest nest(to, from, packs);
  const CopyLoop &row = nest.loops[0];
  if (row.toStride != 4 || (row.fromStride != 1 && row.fromStride != 2))
    return false;

  std::vector<CopyLoop> loops = {
      {extents[kLoopPack], 1, from.strides[kLoopPack]}};
  loops.insert(loops.end(), nest.begin(), nest.end());
  passes.push_back({.kernel = getPackKernel(row.fromStride),
                    .loops = std::move(loops),
                    .toPlace = Place::Operand,
                    .fromPlace = Place::Operand,
                    .toOffset = to.offset,
                    .fromOffset = from.offset,
                    .zeroPoint = zeroPoint});
  source.include(from, extents);
  extents[kLoopPack] = 4;
  destination.include(to, extents);
  return true;
}

void CopyList::addCopy(const View &to, const View &from, const PerLoop &extents,
                       int64_t zeroPoint) {
  if (tryAddPacks(to, from, extents, zeroPoint))
    return;
  Nest nest(to, from, extents);
  int64_t fromBytes = getSizeBytes(from.type);
  const CopyLoop &inner = nest.loops[0];
  bool reorders = inner.fromStride == fromBytes
                      ? nest.rank > 1 && inner.extent < kMinRowExtent
                      : findSourceRow(nest, fromBytes) != nullptr;
  if (!reorders || isVerbatim(to.type, from.type, zeroPoint))
    return addPass(Place::Operand, to, Place::Operand, from, extents,
                   zeroPoint);

  // No kernel both converts and reorders with vectors, so take two passes.
  // Words are the quickest to reorder.
  bool reorderFirst = fromBytes == 4;
  View middle = reorderFirst ? layOut(from.type, extents, to)
                             : layOut(to.type, extents, from);
  addPass(Place::Scratch, middle, Place::Operand, from, extents,
          reorderFirst ? 0 : zeroPoint);
  addPass(Place::Operand, to, Place::Scratch, middle, extents,
          reorderFirst ? zeroPoint : 0);
}

void CopyList::addFill(const View &to, uint64_t bits, npu_type type,
                       const PerLoop &extents, int64_t zeroPoint) {
  addPass(Place::Operand, to, Place::Bits, {0, type}, extents, zeroPoint);
  passes.back().bits = bits;
}

/// Runs the innermost `depth` loops.
void CopyList::Pass::run(std::byte *to, const std::byte *from,
                         size_t depth) const {
  if (depth == 2)
    return kernel(to, from, loops[0], loops[1], zeroPoint);
  const CopyLoop &loop = loops[depth - 1];
  for (int64_t i = 0; i < loop.extent; ++i)
    run(to + i * loop.toStride, from + i * loop.fromStride, depth - 1);
}

void CopyList::run(std::byte *to, const std::byte *from,
                   Buffer &scratch) const {
  std::byte *middle = scratch.reserve(scratchRange.end);
  for (const Pass &pass : passes) {
    const auto *bits = reinterpret_cast<const std::byte *>(&pass.bits);
    const std::byte *start = pass.fromPlace == Place::Operand   ? from
                             : pass.fromPlace == Place::Scratch ? middle
                                                                : bits;
    pass.run((pass.toPlace == Place::Operand ? to : middle) + pass.toOffset,
             start + pass.fromOffset, pass.loops.size());
  }
}

size_t CopyList::getMemorySize() const {
  size_t sizeBytes = passes.size() * sizeof(Pass);
  for (const Pass &pass : passes)
    sizeBytes += pass.loops.size() * sizeof(CopyLoop);
  return sizeBytes;
}

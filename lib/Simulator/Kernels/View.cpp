//===- View.cpp - Strided views and their storage -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "View.h"

#include <algorithm>
#include <cstdlib>
#include <span>
#include <tuple>

using namespace npu::kernels;

View npu::kernels::layOut(npu_type type, const PerLoop &extents,
                          const View &like, unsigned laneLoop) {
  std::array<unsigned, kNumLoops> order;
  unsigned rank = 0;
  for (unsigned loop = 0; loop < kNumLoops; ++loop)
    if (extents[loop] > 1)
      order[rank++] = loop;
  auto getKey = [&](unsigned loop) {
    return std::tuple(loop != kLoopPack, loop != laneLoop,
                      like.strides[loop] == 0, std::abs(like.strides[loop]),
                      loop);
  };
  std::ranges::sort(std::span(order).first(rank), {}, getKey);

  PerLoop strides = {};
  int64_t sizeBytes = getSizeBytes(type);
  for (unsigned i = 0; i < rank; ++i) {
    strides[order[i]] = sizeBytes;
    sizeBytes *= extents[order[i]];
  }
  return {0, type, strides};
}

void ByteRange::include(const View &view, const PerLoop &extents) {
  ByteRange own = {view.offset, view.offset + getSizeBytes(view.type)};
  for (unsigned loop = 0; loop < kNumLoops; ++loop) {
    int64_t reach = (extents[loop] - 1) * view.strides[loop];
    (reach < 0 ? own.begin : own.end) += reach;
  }
  *this = begin == end
              ? own
              : ByteRange{std::min(begin, own.begin), std::max(end, own.end)};
}

//===- View.cpp - Strided views and their storage -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "View.h"

#include "npu/Simulator/MatrixEngine.h"

#include <algorithm>
#include <cstdlib>
#include <tuple>

using namespace npu::kernels;

View Buffer::allocate(npu_type type, const PerLoop &extents, const View &like,
                      unsigned laneLoop) {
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
  std::sort(order.begin(), order.begin() + rank,
            [&](unsigned a, unsigned b) { return getKey(a) < getKey(b); });

  PerLoop strides = {};
  int64_t sizeBytes = getSizeBytes(type);
  for (unsigned i = 0; i < rank; ++i) {
    strides[order[i]] = sizeBytes;
    sizeBytes *= extents[order[i]];
  }

  size_t numLines =
      ceilDiv(sizeBytes + MatrixEngine::kOverreadBytes, sizeof(CacheLine));
  if (lines.size() < numLines)
    lines.resize(numLines);
  return {reinterpret_cast<std::byte *>(lines.data()), type, strides};
}

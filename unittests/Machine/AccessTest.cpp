//===- AccessTest.cpp - The bytes of a region -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Machine/Access.h"

#include <gtest/gtest.h>

#include <random>
#include <set>

using namespace npu;

namespace {

TEST(AccessTest, RandomRegionsAgreeWithTheirEnumeratedBytes) {
  for (unsigned seed = 0; seed < 2000; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    int64_t elementBytes = 1 << random() % 3;
    StridedRegion region(random() % 16 * elementBytes, elementBytes);
    std::multiset<int64_t> bytes;
    for (int64_t i = 0; i < elementBytes; ++i)
      bytes.insert(region.address + i);
    for (unsigned rank = random() % 4; rank > 0; --rank) {
      int64_t extent = 1 + random() % 4,
              stride = (1 + random() % 12) * elementBytes;
      region.addLevel(extent, stride);
      for (int64_t byte : std::multiset(bytes))
        for (int64_t i = 1; i < extent; ++i)
          bytes.insert(byte + i * stride);
    }

    std::set<int64_t> expected(bytes.begin(), bytes.end()), visited;
    region.forEachRun([&](int64_t begin, int64_t end) {
      for (int64_t byte = begin; byte < end; ++byte)
        visited.insert(byte);
    });
    ASSERT_EQ(visited, expected);
    ASSERT_EQ(region.getEnd(), *expected.rbegin() + 1);
    ASSERT_EQ(region.overlapsItself(), bytes.size() != expected.size());
  }
}

} // namespace

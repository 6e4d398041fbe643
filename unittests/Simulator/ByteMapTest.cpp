//===- ByteMapTest.cpp - Tests of the map of bytes ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Simulator/ByteMap.h"

#include <gtest/gtest.h>

#include <random>
#include <utility>

namespace {

TEST(ByteMapTest, AgreesWithAnArray) {
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a test must repeat.
  std::mt19937 random(1);
  std::vector<int> expected(20000);
  npu::ByteMap<int> map;
  for (int step = 1; step < 3000; ++step) {
    int64_t begin = random() % expected.size();
    int64_t end = std::min<int64_t>(begin + 1 + random() % (1 << step % 14),
                                    expected.size());
    int64_t next = begin;
    auto visit = [&](int64_t first, int64_t last, int &value) {
      ASSERT_EQ(first, std::exchange(next, last));
      for (int64_t i = first; i < last; ++i)
        ASSERT_EQ(expected[i]++, value) << "byte " << i << ", step " << step;
      ++value;
    };
    if (step % 3) {
      map.update(begin, end, visit);
    } else {
      map.replace(begin, end, step, visit);
      std::fill(expected.begin() + begin, expected.begin() + end, step);
    }
    ASSERT_EQ(next, end);
  }
}

} // namespace

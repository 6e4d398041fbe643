//===- SlideTest.cpp - The rows that a kernel slides over -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Planner/Slide.h"

#include <gtest/gtest.h>

#include <random>
#include <tuple>
#include <vector>

using namespace npu;

namespace {

std::tuple<int, int, int> unpack(Slide::Rows rows) {
  return {rows.first, rows.count, rows.padding};
}

TEST(SlideTest, OnlyTheFirstTileStartsInPadding) {
  Slide slide{/*stride=*/1, /*dilation=*/1, /*pad=*/1, /*extent=*/112};
  EXPECT_EQ(unpack(slide.getRows(0, 28, 0, 3)), std::tuple(0, 29, 1));
  EXPECT_EQ(unpack(slide.getRows(28, 28, 0, 3)), std::tuple(27, 30, 0));
  EXPECT_EQ(unpack(slide.getRows(84, 28, 0, 3)), std::tuple(83, 29, 0));
}

TEST(SlideTest, StrideDilationAndPositionMoveTheRows) {
  Slide slide{/*stride=*/2, /*dilation=*/3, /*pad=*/0, /*extent=*/100};
  EXPECT_EQ(slide.getSpan(4, 3), 13);
  EXPECT_EQ(unpack(slide.getRows(5, 4, 1, 2)), std::tuple(13, 10, 0));
}

TEST(SlideTest, PaddingAndEmptyRangesNeedNoRows) {
  Slide slide{/*stride=*/1, /*dilation=*/1, /*pad=*/10, /*extent=*/4};
  EXPECT_EQ(slide.getRows(0, 8, 0, 3).count, 0);
  EXPECT_EQ(slide.getRows(14, 8, 0, 3).count, 0);
  EXPECT_EQ(slide.getRows(10, 0, 0, 3).count, 0);
}

TEST(SlideTest, FreshRowsLoadWhatEachTileReadsJustOnce) {
  for (unsigned seed = 0; seed < 2000; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    auto upTo = [&](int64_t max) -> int64_t { return 1 + random() % max; };
    Slide slide{upTo(4), upTo(3), upTo(8) - 1, upTo(40)};
    int64_t kernel = upTo(5), tile = upTo(6);
    std::vector<int> loads(slide.extent);
    for (int64_t at = 0; at < 8 * tile; at += tile) {
      Slide::Rows fresh = slide.getRows(at, tile, 0, kernel, /*fresh=*/true);
      ASSERT_LE(fresh.first + fresh.count, slide.extent);
      for (int64_t row = 0; row < fresh.count; ++row)
        ASSERT_EQ(++loads[fresh.first + row], 1);

      Slide::Rows all = slide.getRows(at, tile, 0, kernel);
      for (int64_t i = 0; i < tile * kernel; ++i) {
        int64_t row = (at + i / kernel) * slide.stride +
                      i % kernel * slide.dilation - slide.pad;
        if (row < 0 || row >= slide.extent)
          continue;
        ASSERT_EQ(loads[row], 1);
        ASSERT_TRUE(row >= all.first && row < all.first + all.count);
      }
    }
  }
}

} // namespace

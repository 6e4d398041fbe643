//===- AllocatorTest.cpp - The addresses of buffers -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Planner/Allocator.h"

#include <gtest/gtest.h>

#include <random>

using namespace npu;

namespace {

using Buffers = std::vector<Allocation>;

void expectValid(const Buffers &buffers, int64_t alignBytes, int64_t endBytes) {
  for (const Allocation &buffer : buffers) {
    ASSERT_TRUE(buffer.address);
    EXPECT_EQ(*buffer.address % alignBytes, 0);
    EXPECT_GE(*buffer.address, 0);
    EXPECT_LE(*buffer.address + buffer.sizeBytes, endBytes);
    for (const Allocation *other = buffers.data(); other != &buffer; ++other)
      EXPECT_TRUE(other->last < buffer.first || buffer.last < other->first ||
                  *other->address + other->sizeBytes <= *buffer.address ||
                  *buffer.address + buffer.sizeBytes <= *other->address);
  }
}

TEST(AllocatorTest, LowestReusesMemoryAfterItsLastStep) {
  Buffers buffers = {{100, 0, 1}, {100, 1, 2}, {100, 2, 3}};
  EXPECT_EQ(allocateLowest(buffers, 64), 228);
  EXPECT_EQ(buffers[1].address, 128);
  EXPECT_EQ(buffers[2].address, 0);
}

TEST(AllocatorTest, BothAvoidAFixedBufferThatComesLater) {
  Buffers lowest = {{64, 0, 5}, {64, 5, 6, /*address=*/0}}, oldest = lowest;
  allocateLowest(lowest, 8);
  ASSERT_EQ(allocateOldest(oldest, 8, 128), std::nullopt);
  for (const Buffers &buffers : {lowest, oldest}) {
    EXPECT_EQ(buffers[0].address, 64);
    EXPECT_EQ(buffers[1].address, 0);
  }
}

TEST(AllocatorTest, OldestAlternatesSoThatALoadCanStartEarly) {
  Buffers buffers;
  for (int64_t step = 0; step < 3; ++step)
    buffers.push_back({64, step, step, std::nullopt, /*isPrefetched=*/true});
  ASSERT_EQ(allocateOldest(buffers, 8, 128), std::nullopt);
  EXPECT_NE(buffers[1].address, buffers[0].address);
  EXPECT_EQ(buffers[2].address, buffers[0].address);
}

TEST(AllocatorTest, OldestNamesABufferThatDoesNotFit) {
  Buffers buffers = {{64, 0, 0}, {129, 1, 1}};
  EXPECT_EQ(allocateOldest(buffers, 8, 128), 1u);
}

TEST(AllocatorTest, RandomBuffersFitInTheirSumAndNeverCollide) {
  for (unsigned seed = 0; seed < 500 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    auto upTo = [&](int64_t max) -> int64_t { return 1 + random() % max; };
    int64_t alignBytes = 8 * upTo(4), capacityBytes = 0;
    Buffers oldest;
    // Buffers of different phases never meet, so the largest phase must do.
    for (int64_t phase = 0; phase < 4; ++phase) {
      int64_t sumBytes = 0;
      for (int64_t count = upTo(8); count > 0; --count) {
        int64_t bytes = upTo(500), first = 100 * phase + upTo(20);
        oldest.push_back(
            {bytes, first, first + upTo(20) - 1, std::nullopt, upTo(2) == 1});
        sumBytes += (bytes + alignBytes - 1) / alignBytes * alignBytes;
      }
      capacityBytes = std::max(capacityBytes, sumBytes);
    }
    Buffers lowest = oldest;
    expectValid(lowest, alignBytes, allocateLowest(lowest, alignBytes));
    ASSERT_EQ(allocateOldest(oldest, alignBytes, capacityBytes), std::nullopt);
    expectValid(oldest, alignBytes, capacityBytes);
  }
}

} // namespace

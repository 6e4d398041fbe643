//===- ClockTest.cpp - Arbitration and stalls -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Machine/Clock.h"
#include "TestCommands.h"
#include "npu/Machine/Target.h"

#include <gtest/gtest.h>

using namespace npu;
using namespace npu::test;

namespace {

/// A submit takes 200 cycles and a launch 16.
class ClockTest : public testing::Test {
protected:
  void launch(npu_queue queue, int64_t cycles, const npu_header &header = {}) {
    clock.launch(queue);
    clock.enqueue(queue, cycles, header);
  }
  void submit(npu_queue queue, int64_t cycles, const npu_header &header = {}) {
    clock.submit(1);
    clock.enqueue(queue, cycles, header);
  }
  int64_t getStart(npu_queue queue, size_t index = 0) {
    clock.drain();
    return clock.getSpan(queue, index).start;
  }

  Target target = Target::getDefault();
  Clock clock{target};
};

TEST_F(ClockTest, EnginesRunSideBySideOnceTheirCommandsAreIssued) {
  submit(NPU_QUEUE_LOAD, 1000);
  launch(NPU_QUEUE_MATRIX, 1000);
  launch(NPU_QUEUE_VECTOR, 1000);
  EXPECT_EQ(clock.drain(), 1232);
  EXPECT_EQ(getStart(NPU_QUEUE_LOAD), 200);
  EXPECT_EQ(getStart(NPU_QUEUE_MATRIX), 216);
}

TEST_F(ClockTest, ADependencyHoldsUpItsQueueButNotTheControlProcessor) {
  submit(NPU_QUEUE_LOAD, 1000);
  launch(NPU_QUEUE_MATRIX, 50, after(NPU_QUEUE_LOAD, 1));
  launch(NPU_QUEUE_MATRIX, 50);
  launch(NPU_QUEUE_VECTOR, 50);
  EXPECT_EQ(getStart(NPU_QUEUE_MATRIX, 0), 1200);
  EXPECT_EQ(getStart(NPU_QUEUE_MATRIX, 1), 1250);
  EXPECT_EQ(getStart(NPU_QUEUE_VECTOR), 248);
}

TEST_F(ClockTest, TheLoadWinsATie) {
  clock.submit(2);
  clock.enqueue(NPU_QUEUE_STORE, 30, {});
  clock.enqueue(NPU_QUEUE_LOAD, 50, {});
  EXPECT_EQ(getStart(NPU_QUEUE_LOAD), 200);
  EXPECT_EQ(getStart(NPU_QUEUE_STORE), 250);
}

TEST_F(ClockTest, TheHeadThatWasReadyFirstGoesFirst) {
  // The second load is ready only once its predecessor has ended.
  submit(NPU_QUEUE_LOAD, 1000);
  submit(NPU_QUEUE_LOAD, 50);
  submit(NPU_QUEUE_STORE, 30);
  EXPECT_EQ(getStart(NPU_QUEUE_STORE), 1200);
  EXPECT_EQ(getStart(NPU_QUEUE_LOAD, 1), 1230);
}

TEST_F(ClockTest, ALaterLoadOvertakesAStoreThatIsNotReady) {
  launch(NPU_QUEUE_MATRIX, 500);
  submit(NPU_QUEUE_STORE, 30, after(NPU_QUEUE_MATRIX, 1));
  submit(NPU_QUEUE_LOAD, 1000);
  EXPECT_EQ(getStart(NPU_QUEUE_LOAD), 416);
  EXPECT_EQ(getStart(NPU_QUEUE_STORE), 1416);
}

TEST_F(ClockTest, ASubmitStallsUntilItsWholeChainHasSlots) {
  target.descriptor_slots = 4;
  clock = Clock(target);
  clock.submit(3);
  for (int i = 0; i < 3; ++i)
    clock.enqueue(NPU_QUEUE_LOAD, 1000, {});
  Span span = clock.submit(3);
  EXPECT_EQ(span.start, 2200);
  EXPECT_EQ(span.end, 2400);
}

TEST_F(ClockTest, ALaunchStallsUntilItsOwnQueueHasRoom) {
  target.queue_depth = 2;
  clock = Clock(target);
  launch(NPU_QUEUE_MATRIX, 1000);
  launch(NPU_QUEUE_MATRIX, 1000);
  launch(NPU_QUEUE_VECTOR, 10);
  EXPECT_EQ(clock.launch(NPU_QUEUE_MATRIX).start, 1016);
  EXPECT_EQ(getStart(NPU_QUEUE_VECTOR), 48);
}

TEST_F(ClockTest, AWaitBlocksForWhatItNamesAndNoMore) {
  launch(NPU_QUEUE_MATRIX, 100);
  launch(NPU_QUEUE_MATRIX, 1000);
  Span span = clock.wait(after(NPU_QUEUE_MATRIX, 1));
  EXPECT_EQ(span.start, 32);
  EXPECT_EQ(span.end, 116);
  launch(NPU_QUEUE_VECTOR, 10);
  EXPECT_EQ(getStart(NPU_QUEUE_VECTOR), 132);
}

TEST_F(ClockTest, AHostOpRunsOnceEveryQueueHasDrained) {
  submit(NPU_QUEUE_STORE, 100);
  launch(NPU_QUEUE_VECTOR, 500);
  EXPECT_EQ(clock.runOnHost(40).start, 716);
  EXPECT_EQ(clock.drain(), 756);
}

} // namespace

//===- SimulatorTest.cpp - Whole runs on the software NPU -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Simulator/Simulator.h"
#include "TestCommands.h"
#include "npu/Program/TableBuilder.h"

#include <gmock/gmock.h>
#include <set>

using namespace npu;
using namespace npu::test;
using testing::ElementsAre;

namespace {

const npu_assertion *addOne(const npu_kernel_operand *operands, int64_t rows,
                            int64_t lanes) {
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t lane = 0; lane < lanes; ++lane) {
      auto at = [&](const npu_kernel_operand &operand) -> int8_t & {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): kernels take addresses.
        return *reinterpret_cast<int8_t *>(operand.address +
                                           row * operand.row_stride +
                                           lane * operand.lane_stride);
      };
      at(operands[1]) = at(operands[0]) + 1;
    }
  }
  return nullptr;
}

class SimulatorTest : public testing::Test {
protected:
  /// Loads the left half of a 2 x 4 matrix, adds 1, and stores it.
  npu_status run(bool isDry = false, bool hasRace = false) {
    npu_descriptor load = makeDescriptor(2, {{2, 4, 2}});
    load.dram_buffer = NPU_BUFFER_FIRST_ARGUMENT;
    npu_vector_command map = makeMap(0, 64, 4);
    map.header = after(NPU_QUEUE_LOAD, hasRace ? 0 : 1);
    npu_descriptor store = makeDescriptor(4);
    store.header = after(NPU_QUEUE_VECTOR, 1);
    store.queue = NPU_QUEUE_STORE;
    store.dram_buffer = NPU_BUFFER_FIRST_ARGUMENT + 1;
    store.sram_address = 64;

    TableBuilder builder;
    builder.addChain({load});
    builder.add(map);
    builder.addChain({store});
    std::vector<uint64_t> table = builder.finish(target, {0, 0, 8, 4}, 1);
    if (fingerprint)
      reinterpret_cast<npu_table *>(table.data())->fingerprint = *fingerprint;
    void *buffers[] = {nullptr, nullptr, argument.data(), result.data()};
    npu_kernel kernels[] = {addOne};
    return npu_run(simulator.getDriver(),
                   reinterpret_cast<const npu_table *>(table.data()),
                   isDry ? nullptr : buffers, kernels, nullptr);
  }

  Target target = Target::getDefault();
  Simulator simulator{target};
  std::array<int8_t, 8> argument = {1, 2, 3, 4, 5, 6, 7, 8};
  std::array<int8_t, 4> result{};
  /// Replaces the table's. A second run with the same one is not checked.
  std::optional<uint64_t> fingerprint;
};

TEST_F(SimulatorTest, MovesBytesThroughSramOnEveryRun) {
  ASSERT_EQ(run(), NPU_OK);
  EXPECT_THAT(result, ElementsAre(2, 3, 6, 7));
  argument[4] = 50;
  ASSERT_EQ(run(), NPU_OK);
  EXPECT_THAT(result, ElementsAre(2, 3, 51, 7));
}

TEST_F(SimulatorTest, ADryRunIsTimedAndCounted) {
  ASSERT_EQ(run(/*isDry=*/true), NPU_OK);
  Counters counters = simulator.getTimeline().count();
  // The load and the map hide behind the second submit.
  EXPECT_EQ(counters.endCycle, 200 + 16 + 200 + 25);
  EXPECT_EQ(counters.dmaCycles, (16 + 4 + 13) + (16 + 2 + 7));
  EXPECT_EQ(counters.vectorCycles, 17);
  EXPECT_EQ(counters.dramReadBytes, 4);
  EXPECT_EQ(counters.dramWriteBytes, 4);
  EXPECT_EQ(counters.chains, 2);
  EXPECT_EQ(simulator.getTimeline().sramPeakBytes, 68);
}

TEST_F(SimulatorTest, ChecksEachNewProgramAndNeverRemembersAFaultAsAPass) {
  ASSERT_EQ(run(), NPU_OK);
  result = {};
  for (int i = 0; i < 2; ++i)
    EXPECT_EQ(run(/*isDry=*/false, /*hasRace=*/true), NPU_ERROR_FAULT);
  EXPECT_THAT(simulator.getFault().message, testing::StartsWith("race"));
  EXPECT_THAT(result, testing::Each(0));
  EXPECT_EQ(run(), NPU_OK);
}

TEST_F(SimulatorTest, AShuffledRunHasTheSameResult) {
  for (uint64_t seed = 0; seed < 20; ++seed) {
    simulator.setShuffleSeed(seed);
    result = {};
    ASSERT_EQ(run(), NPU_OK);
    EXPECT_THAT(result, ElementsAre(2, 3, 6, 7));
  }
}

TEST_F(SimulatorTest, AShuffledRunShowsARaceThatTheCheckerDoesNotSee) {
  fingerprint = 1;
  ASSERT_EQ(run(), NPU_OK);
  std::set<int> firstElements;
  for (uint64_t seed = 0; seed < 20; ++seed) {
    simulator.setShuffleSeed(seed);
    ASSERT_EQ(run(/*isDry=*/false, /*hasRace=*/true), NPU_OK);
    firstElements.insert(result[0]);
  }
  // A map that overtakes the load adds 1 to junk, which is -1.
  EXPECT_THAT(firstElements, ElementsAre(0, 2));
}

TEST_F(SimulatorTest, StopsBetweenCommandsUntilItHasAnotherToken) {
  std::stop_source source;
  simulator.setStopToken(source.get_token());
  source.request_stop();
  EXPECT_EQ(run(), NPU_ERROR_INTERRUPTED);
  EXPECT_THAT(result, testing::Each(0));
  simulator.setStopToken({});
  EXPECT_EQ(run(), NPU_OK);
}

TEST_F(SimulatorTest, RefusesAProgramForAnotherMachine) {
  target.lanes = 16;
  EXPECT_EQ(run(), NPU_ERROR_TARGET);
}

} // namespace

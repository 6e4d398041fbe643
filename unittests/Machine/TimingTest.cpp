//===- TimingTest.cpp - The cycle formulas, worked by hand ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Machine/Timing.h"
#include "TestCommands.h"
#include "npu/Machine/Target.h"

#include <gtest/gtest.h>

using namespace npu;
using namespace npu::test;

namespace {

class TimingTest : public testing::Test {
protected:
  Target edge = Target::getDefault();
  Target micro = *Target::getBuiltin("micro");
};

// A descriptor takes 16 + 2 * runs + ceil(64 * bursts / 10) cycles on edge.

TEST_F(TimingTest, ALongRunGetsNearlyAllOfTheBandwidth) {
  EXPECT_EQ(getCycles(makeDescriptor(64000), edge), 16 + 2 + 6400);
  EXPECT_EQ(getCycles(makeDescriptor(64000), micro), 16 + 2 + 16000);
}

TEST_F(TimingTest, AShortRunPaysForAWholeBurst) {
  EXPECT_EQ(getCycles(makeDescriptor(4, {{100, 128, 4}}), edge),
            16 + 200 + 640);
  EXPECT_EQ(getCycles(makeDescriptor(64, {{100, 128, 64}}), edge),
            16 + 200 + 640);
}

TEST_F(TimingTest, AnUnalignedRunPaysForEveryBurstThatItTouches) {
  npu_descriptor descriptor = makeDescriptor(2);
  descriptor.dram_offset = 62;
  EXPECT_EQ(getCycles(descriptor, edge), 16 + 2 + 7);
  descriptor.dram_offset = 63;
  EXPECT_EQ(getCycles(descriptor, edge), 16 + 2 + 13);
  // Of the runs at 0, 48, 96 and 144, the second crosses a boundary.
  EXPECT_EQ(getCycles(makeDescriptor(32, {{4, 48, 32}}), edge), 16 + 8 + 32);
  EXPECT_EQ(getCycles(makeDescriptor(32, {{400, 48, 32}}), edge),
            16 + 800 + 3200);
}

TEST_F(TimingTest, ARunIsContiguousOnBothSides) {
  EXPECT_EQ(getCycles(makeDescriptor(16, {{40, 16, 16}}), edge), 16 + 2 + 64);
  EXPECT_EQ(getCycles(makeDescriptor(16, {{40, 16, 32}}), edge), 16 + 80 + 256);
}

TEST_F(TimingTest, ARepeatMultipliesTheRuns) {
  npu_descriptor descriptor =
      makeDescriptor(64, {{2, 128, 64}, {3, 512, 128}, {5, 2048, 384}});
  EXPECT_EQ(getCycles(descriptor, edge), 16 + 60 + 192);
}

// A compute command takes 16 + outer * ceil(inner / 32) * steps cycles on edge.

TEST_F(TimingTest, ADotTakesAStepFor32BytesOfItsReduction) {
  Convolution tile{28, 3, 16, 32};
  EXPECT_EQ(getCycles(tile.makeCommand(NPU_TYPE_I8, 1), edge), 16 + 784 * 5);
  EXPECT_EQ(getCycles(tile.makeCommand(NPU_TYPE_F16, 2), edge), 16 + 784 * 9);
  EXPECT_EQ(getCycles(tile.makeCommand(NPU_TYPE_F32, 4), edge), 16 + 784 * 18);
  EXPECT_EQ(getCycles(tile.makeCommand(NPU_TYPE_I8, 1), micro),
            16 + 784 * 2 * 18);

  MatrixWork work = getWork(tile.makeCommand(NPU_TYPE_F16, 2));
  EXPECT_EQ(work.getMacs(), 784 * 32 * 144);
  EXPECT_EQ(getPeakMacsPerCycle(work, edge), 512);
}

TEST_F(TimingTest, TheWiderOperandSetsTheRate) {
  npu_matrix_command command =
      Convolution{4, 1, 32, 32}.makeCommand(NPU_TYPE_I16, 2);
  command.filter.type = NPU_TYPE_I8;
  EXPECT_EQ(getCycles(command, edge), 16 + 16 * 2);
}

TEST_F(TimingTest, OneChannelTooManyTakesASecondPassOfTheLanes) {
  EXPECT_EQ(
      getCycles(Convolution{4, 1, 32, 33}.makeCommand(NPU_TYPE_I8, 1), edge),
      16 + 16 * 2);
}

TEST_F(TimingTest, ANarrowDepthwiseLayerIsFasterInNchw) {
  Convolution tile{64, 3, 1, 1, /*groups=*/4};
  EXPECT_EQ(getCycles(tile.makeCommand(NPU_TYPE_I8, 1), edge), 16 + 4096 * 3);
  tile.channelsLast = false;
  EXPECT_EQ(getCycles(tile.makeCommand(NPU_TYPE_I8, 1), edge),
            16 + 256 * 2 * 3);
}

TEST_F(TimingTest, TheOperandsDecideTheMode) {
  npu_matrix_command depthwise =
      Convolution{8, 3, 1, 1, /*groups=*/4}.makeCommand(NPU_TYPE_I8, 1);
  depthwise.operation = NPU_MATRIX_DOT;
  EXPECT_FALSE(getWork(depthwise).isDot);
  depthwise.extents[NPU_LOOP_G] = 1;
  EXPECT_FALSE(getWork(depthwise).isDot) << "a tile of one channel";

  Convolution grouped{8, 3, 2, 1, /*groups=*/4};
  EXPECT_TRUE(getWork(grouped.makeCommand(NPU_TYPE_I8, 1)).isDot);
}

TEST_F(TimingTest, RowsJoinTheLanesOnlyWhereEveryOperandIsUniform) {
  auto getInner = [](int32_t kernel, bool channelsLast) {
    Convolution tile{7, kernel, 8, 8, /*groups=*/1, channelsLast};
    return getWork(tile.makeCommand(NPU_TYPE_I8, 1)).shape.inner;
  };
  EXPECT_EQ(getInner(1, /*channelsLast=*/false), 49);
  EXPECT_EQ(getInner(3, /*channelsLast=*/false), 7);
  EXPECT_EQ(getInner(1, /*channelsLast=*/true), 8);
}

TEST_F(TimingTest, AVectorStepRunsEightOps) {
  npu_vector_command command = makeMap(0, 128, 100);
  for (auto [ops, steps] : {std::pair{0, 1}, {8, 1}, {9, 2}}) {
    command.ops = ops;
    EXPECT_EQ(getCycles(command, edge), 16 + 4 * steps) << ops << " ops";
  }
}

TEST_F(TimingTest, AStridedOperandIsGatheredAndABroadcastOneIsNot) {
  npu_vector_command command = makeMap(0, 256, 64);
  command.operands[0].strides[0] = 2;
  EXPECT_EQ(getCycles(command, edge), 16 + 2 * 4);
  command.operands[0].strides[0] = 0;
  EXPECT_EQ(getCycles(command, edge), 16 + 2);
}

TEST_F(TimingTest, ASerialReductionHasOneLaneForEachAccumulator) {
  npu_vector_command command = makeMap(0, 256, 64);
  command.operands[1].role = NPU_ROLE_ACCUMULATOR;
  command.is_serial = 1;
  EXPECT_EQ(getCycles(command, edge), 16 + 2);
  command.operands[1].strides[0] = 0;
  EXPECT_EQ(getCycles(command, edge), 16 + 64);
  command.is_serial = 0;
  EXPECT_EQ(getCycles(command, edge), 16 + 2);
}

TEST_F(TimingTest, APerChannelOperandKeepsPixelsOutOfTheLanes) {
  auto getCyclesWith = [&](int32_t inputPixelStride) {
    npu_vector_command command = makeMap(0, 256, 8);
    command.num_loops = 2;
    command.extents[1] = 16;
    command.operands[0].strides[1] = inputPixelStride;
    command.operands[1].strides[1] = 8;
    simplifyLoops(command);
    return getCycles(command, edge);
  };
  EXPECT_EQ(getCyclesWith(8), 16 + 4);
  EXPECT_EQ(getCyclesWith(0), 16 + 16);
}

TEST_F(TimingTest, AHostOpTakesTheLongerOfItsWorkAndItsTraffic) {
  EXPECT_EQ(getCycles(npu_host_command{{}, 0, 3, 100, 400, 400}, edge), 300);
  EXPECT_EQ(getCycles(npu_host_command{{}, 0, 3, 100, 4000, 1}, edge), 401);
}

} // namespace

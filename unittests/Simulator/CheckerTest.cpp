//===- CheckerTest.cpp - Each rule, kept and broken -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Simulator/Checker.h"
#include "TestCommands.h"

#include <gtest/gtest.h>

using namespace npu;
using namespace npu::test;
using testing::AssertionResult;

namespace {

constexpr uint32_t kArgument = NPU_BUFFER_FIRST_ARGUMENT,
                   kResult = kArgument + 1;

AssertionResult passes(const Checker::Result &fault) {
  return fault ? testing::AssertionFailure() << fault->message
               : testing::AssertionSuccess();
}

AssertionResult fails(const Checker::Result &fault, const std::string &text) {
  if (fault && fault->message.find(text) != std::string::npos)
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << (fault ? fault->message : "no fault");
}

/// The source of each command is its place in the program, from 1.
class CheckerTest : public testing::Test {
protected:
  Checker::Result submit(npu_descriptor descriptor, npu_queue queue,
                         uint32_t buffer) {
    descriptor.queue = queue;
    descriptor.dram_buffer = buffer;
    descriptor.header.source = ++source;
    return checker.checkChain({&descriptor, 1});
  }
  Checker::Result move(npu_queue queue, uint32_t buffer, int64_t address,
                       int64_t bytes, const npu_header &header = {}) {
    npu_descriptor descriptor = makeDescriptor(bytes);
    descriptor.header = header;
    descriptor.sram_address = address;
    return submit(descriptor, queue, buffer);
  }
  Checker::Result load(int64_t address, int64_t bytes,
                       const npu_header &header = {}) {
    return move(NPU_QUEUE_LOAD, kArgument, address, bytes, header);
  }
  Checker::Result store(int64_t address, int64_t bytes,
                        const npu_header &header = {}) {
    return move(NPU_QUEUE_STORE, kResult, address, bytes, header);
  }
  template <typename CommandT>
  Checker::Result launch(CommandT command, const npu_header &header = {}) {
    command.header = header;
    command.header.source = ++source;
    return checker.check(command);
  }

  Target target = Target::getDefault();
  int64_t bufferBytes[4] = {1024, 1024, 1024, 1024};
  npu_job job{&target, 0, 4, 1, bufferBytes, nullptr, nullptr};
  Checker checker{target, job};
  uint32_t source = 0;
  npu_header loaded = after(NPU_QUEUE_LOAD, 1);
};

TEST_F(CheckerTest, AReadRacesWithAnUnorderedWriteAndNamesBoth) {
  ASSERT_TRUE(passes(load(0, 64)));
  ASSERT_TRUE(passes(load(64, 64)));
  Checker::Result fault = store(60, 5, loaded);
  ASSERT_TRUE(fails(fault, "race: this store reads bytes [64, 65) of SRAM"));
  EXPECT_EQ(fault->source, 3u);
  EXPECT_EQ(fault->otherSource, 2u);
}

TEST_F(CheckerTest, AWriteRacesWithEveryUnorderedRead) {
  ASSERT_TRUE(passes(load(0, 64)));
  ASSERT_TRUE(passes(store(0, 64, loaded)));
  ASSERT_TRUE(passes(launch(makeMap(0, 64, 64), loaded)));
  EXPECT_TRUE(fails(load(0, 64, after(NPU_QUEUE_VECTOR, 1)),
                    "earlier store that reads"));
}

TEST_F(CheckerTest, AWriteRacesWithAnUnorderedWrite) {
  ASSERT_TRUE(passes(load(0, 64)));
  ASSERT_TRUE(passes(launch(makeMap(0, 64, 64), loaded)));
  EXPECT_TRUE(passes(load(128, 1)));
  EXPECT_TRUE(fails(load(127, 1), "earlier vector command that writes"));
}

TEST_F(CheckerTest, TransfersRaceThroughDram) {
  ASSERT_TRUE(passes(load(0, 64)));
  ASSERT_TRUE(passes(move(NPU_QUEUE_STORE, NPU_BUFFER_SCRATCH, 0, 64, loaded)));
  EXPECT_TRUE(fails(move(NPU_QUEUE_LOAD, NPU_BUFFER_SCRATCH, 64, 64),
                    "of DRAM scratch"));
}

TEST_F(CheckerTest, AMatrixCommandRacesOnItsFilter) {
  // The input takes 16 bytes, and the filter the next 16.
  npu_matrix_command command =
      Convolution{2, 1, 4, 4}.makeCommand(NPU_TYPE_I8, 1);
  ASSERT_TRUE(passes(load(0, 16)));
  ASSERT_TRUE(passes(load(16, 16)));
  EXPECT_TRUE(fails(launch(command, loaded),
                    "this matrix command reads bytes [16, 32)"));
}

TEST_F(CheckerTest, InterleavedRowsDoNotConflict) {
  npu_descriptor rows = makeDescriptor(8, {{4, 8, 16}});
  ASSERT_TRUE(passes(load(0, 64)));
  rows.header = loaded;
  ASSERT_TRUE(passes(submit(rows, NPU_QUEUE_STORE, kResult)));
  rows.sram_address = 8;
  EXPECT_TRUE(passes(submit(rows, NPU_QUEUE_LOAD, kArgument)));
  rows.sram_address = 9;
  EXPECT_TRUE(fails(submit(rows, NPU_QUEUE_LOAD, kArgument), "bytes [16, 17)"));
}

TEST_F(CheckerTest, OrderIsTransitiveThroughQueuesAndDependencies) {
  ASSERT_TRUE(passes(load(0, 64)));
  ASSERT_TRUE(passes(launch(makeMap(0, 64, 8), loaded)));
  EXPECT_TRUE(passes(launch(makeMap(8, 72, 8))));
  EXPECT_TRUE(passes(store(0, 80, after(NPU_QUEUE_VECTOR, 2))));
  EXPECT_TRUE(passes(load(0, 80, after(NPU_QUEUE_STORE, 1))));
}

TEST_F(CheckerTest, AWaitOrdersOnlyWhatItNames) {
  ASSERT_TRUE(passes(load(0, 64)));
  ASSERT_TRUE(passes(load(64, 64)));
  ASSERT_TRUE(passes(checker.checkWait(loaded)));
  EXPECT_TRUE(passes(store(0, 64)));
  EXPECT_TRUE(fails(store(64, 64), "race"));
}

TEST_F(CheckerTest, DrainingOrdersEverything) {
  ASSERT_TRUE(passes(load(0, 64)));
  checker.drain();
  EXPECT_TRUE(passes(store(0, 64)));
}

TEST_F(CheckerTest, ADependencyMustHaveBeenIssued) {
  EXPECT_TRUE(
      fails(checker.checkWait(loaded), "a load that has not been issued"));
  EXPECT_TRUE(fails(load(0, 8, loaded), "a load that has not been issued"));
}

TEST_F(CheckerTest, SramHoldsNothingAtFirst) {
  ASSERT_TRUE(passes(load(0, 63)));
  EXPECT_TRUE(fails(store(0, 64, loaded),
                    "bytes [63, 64) of SRAM, which nothing has written"));
}

TEST_F(CheckerTest, SramEndsBelowTheDescriptors) {
  EXPECT_TRUE(passes(load(260096 - 8, 8)));
  EXPECT_TRUE(fails(load(260096 - 7, 8), "leaves the 260096 bytes of SRAM"));
  EXPECT_TRUE(fails(load(-1, 8), "out of bounds"));
}

TEST_F(CheckerTest, ATransferStaysWithinItsDramBuffer) {
  EXPECT_TRUE(passes(load(0, 1024)));
  EXPECT_TRUE(fails(load(0, 1025), "leaves the 1024 bytes of argument 0"));
  EXPECT_TRUE(
      fails(move(NPU_QUEUE_LOAD, 4, 0, 8), "there is no DRAM buffer 4"));
  // The end of this one overflows to 8.
  EXPECT_TRUE(fails(submit(makeDescriptor(8, {{5, int64_t{1} << 62, 8}}),
                           NPU_QUEUE_LOAD, kArgument),
                    "out of bounds"));
}

TEST_F(CheckerTest, ArgumentsAndConstantsAreReadOnly) {
  ASSERT_TRUE(passes(load(0, 8)));
  EXPECT_TRUE(fails(move(NPU_QUEUE_STORE, kArgument, 0, 8, loaded),
                    "may not write argument 0"));
  EXPECT_TRUE(fails(move(NPU_QUEUE_STORE, NPU_BUFFER_CONSTANTS, 0, 8, loaded),
                    "may not write the constants"));
}

TEST_F(CheckerTest, ADescriptorMayReadButNotWriteAByteTwice) {
  auto loadRows = [&](int64_t dramStride, int64_t sramStride) {
    return submit(makeDescriptor(8, {{2, dramStride, sramStride}}),
                  NPU_QUEUE_LOAD, kArgument);
  };
  EXPECT_TRUE(passes(loadRows(0, 8)));
  EXPECT_TRUE(fails(loadRows(8, 7), "twice"));
  EXPECT_TRUE(fails(loadRows(8, 0), "twice"));
}

TEST_F(CheckerTest, TheTargetLimitsDescriptorsAndChains) {
  target.dma_max_rank = 1;
  EXPECT_TRUE(
      fails(submit(makeDescriptor(8, {{2, 16, 8}}), NPU_QUEUE_LOAD, kArgument),
            "'dma_max_rank' is 1"));
  std::vector chain(33, makeDescriptor(8));
  EXPECT_TRUE(passes(checker.checkChain({chain.data(), 32})));
  EXPECT_TRUE(fails(checker.checkChain({chain.data(), 33}),
                    "'descriptor_slots' is 32"));
}

TEST_F(CheckerTest, AnOutputCoincidesWithAnInputOrAvoidsIt) {
  ASSERT_TRUE(passes(load(0, 64)));
  EXPECT_TRUE(passes(launch(makeMap(0, 0, 32), loaded)));
  EXPECT_TRUE(fails(launch(makeMap(0, 31, 32)), "overlaps the operand"));
  npu_matrix_command command =
      Convolution{2, 1, 4, 4}.makeCommand(NPU_TYPE_I32, 4);
  command.output.address = command.input.address;
  EXPECT_TRUE(fails(launch(command, loaded), "overlaps the operand"));
}

} // namespace

//===- TransferTest.cpp - Limits, and splitting within them ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Machine/Transfer.h"
#include "TestCommands.h"
#include "npu/Machine/Target.h"

#include <gmock/gmock.h>

#include <random>

using namespace npu;
using namespace npu::test;
using testing::HasSubstr;
using testing::Optional;

namespace {

/// The DRAM and the SRAM address of each element that is moved.
using Moves = std::vector<std::pair<int64_t, int64_t>>;

Moves addLevel(const Moves &inner, const Transfer::Level &level) {
  Moves moves;
  for (int64_t i = 0; i < level.extent; ++i)
    for (auto [dram, sram] : inner)
      moves.emplace_back(dram + i * level.dramStride,
                         sram + i * level.sramStride);
  return moves;
}

Moves getMoves(const npu_descriptor &descriptor) {
  int64_t bytes = descriptor.element_bytes;
  Moves moves = addLevel({{descriptor.dram_offset, descriptor.sram_address}},
                         {descriptor.extents[0], bytes, bytes});
  for (uint32_t i = 1; i < descriptor.num_levels; ++i)
    moves = addLevel(moves, {descriptor.extents[i], descriptor.dram_strides[i],
                             descriptor.sram_strides[i]});
  return moves;
}

TEST(TransferTest, NamesEachBrokenLimit) {
  npu_descriptor box = makeDescriptor(8, {{6, 33, 8}, {2, 256, 64}});
  auto findWith = [&](int64_t npu_target::*key, int64_t value) {
    Target target = Target::getDefault();
    target.*key = value;
    return findBrokenLimit(box, target);
  };
  EXPECT_THAT(findWith(&npu_target::dma_max_rank, 2),
              Optional(HasSubstr("3 levels")));
  EXPECT_THAT(findWith(&npu_target::dma_max_extent, 5),
              Optional(HasSubstr("extent of 6 exceeds")));
  EXPECT_EQ(findWith(&npu_target::dma_max_extent, 6), std::nullopt);
  EXPECT_THAT(findWith(&npu_target::dma_align_bytes, 8),
              Optional(HasSubstr("stride of 33 bytes")));
  EXPECT_THAT(findWith(&npu_target::dma_pow2_extents, 1),
              Optional(HasSubstr("6 is no power of two")));
  EXPECT_THAT(findWith(&npu_target::dma_even_strides, 1),
              Optional(HasSubstr("33 elements is odd")));
  box.sram_address = 4;
  EXPECT_THAT(findWith(&npu_target::dma_align_bytes, 8),
              Optional(HasSubstr("SRAM address of 4")));
}

TEST(TransferTest, NoLimitBindsOneLevel) {
  npu_descriptor run = makeDescriptor(100001);
  run.dram_offset = run.sram_address = 3;
  for (std::string_view name : Target::kBuiltinNames)
    EXPECT_EQ(findBrokenLimit(run, *Target::getBuiltin(name)), std::nullopt);
}

TEST(TransferTest, MergesOnlyWhatIsContiguousOnBothSides) {
  Transfer transfer(/*elementBytes=*/2);
  for (Transfer::Level level :
       {Transfer::Level{8, 2, 2}, {1, 999, 999}, {4, 16, 16}, {3, 64, 128}})
    transfer.addLevel(level);
  transfer.simplify();
  ASSERT_EQ(transfer.numLevels, 2);
  EXPECT_EQ(transfer.levels[0].extent, 32);
  EXPECT_EQ(transfer.levels[1].extent, 3);
  EXPECT_EQ(transfer.getSizeBytes(), 192);
}

TEST(TransferTest, EstimatesAnAlignedTransferExactly) {
  Transfer transfer(/*elementBytes=*/1);
  transfer.addLevel({128, 1, 1});
  transfer.addLevel({2500, 256, 128});
  TransferCost cost = estimateCost(transfer, *Target::getBuiltin("micro"));
  EXPECT_EQ(cost.descriptors, 3);
  EXPECT_EQ(cost.cycles, 3 * 16 + 2500 * (2 + 128 / 4));
}

TEST(TransferTest, SplitsRandomTransfersLegallyAndExactly) {
  for (unsigned seed = 0; seed < 4000; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    auto pick = [&](std::initializer_list<int64_t> choices) {
      return choices.begin()[random() % choices.size()];
    };
    Target target = Target::getDefault();
    target.dma_max_rank = pick({1, 2, 3, 3});
    target.dma_max_extent = pick({1, 3, 4, 65535});
    target.dma_align_bytes = pick({1, 1, 4, 16, 24});
    target.dma_pow2_extents = pick({0, 1});
    target.dma_even_strides = pick({0, 1});

    int64_t bytes = pick({1, 2, 4, 8});
    Transfer transfer(bytes);
    transfer.dramOffset = bytes * pick({0, 0, 1, 48});
    transfer.sramOffset = bytes * pick({0, 0, 3, 48});
    Moves expected = {{transfer.dramOffset, transfer.sramOffset}};
    Transfer::Level level{1, bytes, bytes};
    for (int64_t rank = pick({1, 2, 3, 4, 5}); rank > 0; --rank) {
      level = {pick({1, 2, 3, 4, 7, 12}),
               level.dramStride * level.extent + bytes * pick({0, 0, 1, 16}),
               level.sramStride * level.extent + bytes * pick({0, 0, 0, 2})};
      transfer.addLevel(level);
      expected = addLevel(expected, level);
    }

    Moves moves;
    forEachDescriptor(transfer, target, [&](const npu_descriptor &descriptor) {
      EXPECT_EQ(findBrokenLimit(descriptor, target), std::nullopt);
      EXPECT_EQ(descriptor.element_bytes, bytes);
      Moves own = getMoves(descriptor);
      EXPECT_FALSE(own.empty());
      moves.insert(moves.end(), own.begin(), own.end());
    });
    std::sort(moves.begin(), moves.end());
    ASSERT_EQ(moves, expected);
  }
}

} // namespace

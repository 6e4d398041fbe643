//===- MatrixEngineTest.cpp - Tests of the matrix engine ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Simulator/MatrixEngine.h"

#include "Conformance/RandomCommand.h"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <algorithm>
#include <cmath>

namespace {

using namespace npu::conformance;

/// Expects all of SRAM to be as the reference leaves it, on each instruction
/// set of the host.
void check(const npu_matrix_command &command, Sram sram) {
  sram.resize(sram.size() + npu::MatrixEngine::kOverreadBytes, std::byte{0xa5});
  const npu_matrix_operand &output = command.output;
  Sram expected = execute(command, sram);

  // A target that the engine was not compiled for gets the portable one.
  static const int64_t kTargets = hwy::SupportedTargets();
  for (int64_t rest = kTargets; rest != 0; rest &= rest - 1) {
    int64_t target = rest & -rest;
    Sram actual = sram;
    hwy::SetSupportedTargetsForTest(target);
    npu::MatrixEngine().execute(command, actual.data());
    hwy::SetSupportedTargetsForTest(0);

    if (isFloat(output.type) && actual != expected) {
      FloatFormat format(output.type);
      forEach(getOutputLoops(), command.extents, {}, [&](const Index &point) {
        if (std::isnan(format.decode(load(actual, output, point))))
          store(actual, output, point, format.encode(NAN));
      });
    }
    ASSERT_TRUE(actual == expected) << "on " << hwy::TargetName(target);
  }
}

//===----------------------------------------------------------------------===//
// Random commands
//===----------------------------------------------------------------------===//

void checkRandomCommands(const Types &operandTypes, const Types &resultTypes) {
  for (unsigned seed = 0; seed < 500; ++seed) {
    RandomCommand made =
        makeRandomCommand(seed, operandTypes, resultTypes, Severity::Extreme);
    ASSERT_NO_FATAL_FAILURE(check(made.command, made.sram)) << "seed " << seed;
  }
}

TEST(MatrixEngineTest, Bytes) {
  checkRandomCommands({NPU_TYPE_I8, NPU_TYPE_I8, NPU_TYPE_U8}, {NPU_TYPE_I32});
}

TEST(MatrixEngineTest, MixedIntegers) {
  Types operands = {NPU_TYPE_I8, NPU_TYPE_U8, NPU_TYPE_I16, NPU_TYPE_U16,
                    NPU_TYPE_I32};
  Types results = operands;
  results.insert(results.end(), {NPU_TYPE_I32, NPU_TYPE_I64, NPU_TYPE_I64});
  checkRandomCommands(operands, results);
}

TEST(MatrixEngineTest, F32) {
  checkRandomCommands({NPU_TYPE_F32}, {NPU_TYPE_F32});
}

TEST(MatrixEngineTest, MixedFloats) {
  Types types = {NPU_TYPE_F16, NPU_TYPE_BF16, NPU_TYPE_F32};
  checkRandomCommands(types, types);
}

TEST(MatrixEngineTest, SeesEachWriteToAnOperandThatItHasUsed) {
  npu::MatrixEngine engine;
  for (unsigned seed = 0; seed < 200; ++seed) {
    auto [command, sram] = makeRandomCommand(seed, {NPU_TYPE_I8, NPU_TYPE_I16},
                                             {NPU_TYPE_I32}, Severity::Extreme);
    size_t sizeBytes = sram.size();
    sram.resize(sizeBytes + npu::MatrixEngine::kOverreadBytes);
    engine.noteWrite(0, sizeBytes);
    for (unsigned round = 0; round < 4; ++round) {
      Sram expected = execute(command, sram);
      engine.execute(command, sram.data());
      ASSERT_TRUE(sram == expected) << "seed " << seed << ", round " << round;
      for (size_t byte = round; byte < sizeBytes; byte += sizeBytes / 5 + 1) {
        sram[byte] = ~sram[byte];
        engine.noteWrite(byte, byte + 1);
      }
    }
  }
}

//===----------------------------------------------------------------------===//
// Directed commands
//===----------------------------------------------------------------------===//

/// Returns a pool with windows of one element along a row of `width`.
npu_matrix_command makeRowPool(uint32_t operation, uint32_t inputType,
                               uint32_t outputType, int32_t width) {
  npu_matrix_command command = {};
  command.operation = operation;
  std::fill_n(command.extents, NPU_NUM_LOOPS, 1);
  std::fill_n(command.axes, NPU_NUM_AXES, npu_axis{1, 1, 1, 0, 0, 0});
  command.extents[NPU_LOOP_W] = command.axes[2].input_extent = width;
  command.input = {inputType, 0, {}};
  command.input.strides[NPU_LOOP_W] = getSizeBytes(inputType);
  command.output = {outputType, 4 * width, {}};
  command.output.strides[NPU_LOOP_W] = getSizeBytes(outputType);
  return command;
}

TEST(MatrixEngineTest, ConvertsEveryHalfAndEveryTie) {
  constexpr int32_t kCount = 1 << 16;
  Sram sram(8 * kCount);
  for (uint32_t type : {NPU_TYPE_F16, NPU_TYPE_BF16}) {
    auto widen = makeRowPool(NPU_MATRIX_POOL_MAX, type, NPU_TYPE_F32, kCount);
    for (int32_t bits = 0; bits < kCount; ++bits)
      store(sram, widen.input, {0, 0, 0, bits}, bits);
    check(widen, sram);

    auto narrow = makeRowPool(NPU_MATRIX_POOL_MAX, NPU_TYPE_F32, type, kCount);
    uint64_t halfStep = type == NPU_TYPE_F16 ? 1 << 12 : 1 << 15;
    FloatFormat half(type), single(NPU_TYPE_F32);
    for (uint64_t offset : {halfStep - 1, halfStep, halfStep + 1}) {
      for (int32_t bits = 0; bits < kCount; ++bits)
        store(sram, narrow.input, {0, 0, 0, bits},
              single.encode(half.decode(bits)) + offset);
      check(narrow, sram);
    }
  }
}

TEST(MatrixEngineTest, CutsCommandsWhoseWindowsDwarfTheInput) {
  constexpr int32_t kWidth = 1500;
  auto command =
      makeRowPool(NPU_MATRIX_POOL_SUM, NPU_TYPE_I8, NPU_TYPE_I32, kWidth);
  command.extents[NPU_LOOP_S] = 1000;
  command.axes[2] = {kWidth, 1009, 1013, 1000000, 0, 0};
  command.pad_bits = 3;
  Sram sram(8 * kWidth);
  for (int32_t i = 0; i < kWidth; ++i)
    sram[i] = static_cast<std::byte>(i);
  check(command, sram);
}

} // namespace

//===- MatrixEngineTest.cpp - Tests of the matrix engine ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Simulator/MatrixEngine.h"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <random>
#include <vector>

namespace {

using Index = std::array<int64_t, NPU_NUM_LOOPS>;
using Loops = std::vector<int>;
using Sram = std::vector<std::byte>;

const Loops kOutputLoops = {NPU_LOOP_N, NPU_LOOP_D, NPU_LOOP_H,
                            NPU_LOOP_W, NPU_LOOP_G, NPU_LOOP_F};
const Loops kReductionLoops = {NPU_LOOP_T, NPU_LOOP_R, NPU_LOOP_S, NPU_LOOP_C};

//===----------------------------------------------------------------------===//
// Elements
//===----------------------------------------------------------------------===//

bool isFloat(uint32_t type) { return type >= NPU_TYPE_F16; }

int getSizeBytes(uint32_t type) {
  constexpr int kSizes[] = {0, 1, 1, 2, 2, 4, 8, 2, 2, 4};
  return kSizes[type];
}

int64_t decodeInteger(uint64_t bits, uint32_t type) {
  int unused = 64 - 8 * getSizeBytes(type);
  if (type == NPU_TYPE_U8 || type == NPU_TYPE_U16)
    return bits << unused >> unused;
  return static_cast<int64_t>(bits << unused) >> unused;
}

/// An IEEE format, converted by arithmetic rather than by moving bits.
struct FloatFormat {
  explicit FloatFormat(uint32_t type)
      : signShift(8 * getSizeBytes(type) - 1),
        fractionBits(type == NPU_TYPE_F16 ? 10 : signShift - 8),
        minExponent(type == NPU_TYPE_F16 ? -14 : -126),
        one(uint64_t{1} << fractionBits),
        infinity((uint64_t{1} << signShift) - one) {}

  float decode(uint64_t bits) const {
    uint64_t magnitude = bits & (infinity | (one - 1));
    float value = magnitude == infinity ? INFINITY : NAN;
    if (magnitude < infinity) {
      int scale = std::max<int>(magnitude >> fractionBits, 1) - 1;
      value = std::ldexp(static_cast<float>(magnitude - scale * one),
                         scale + minExponent - fractionBits);
    }
    return bits >> signShift & 1 ? -value : value;
  }

  uint64_t encode(float value) const {
    if (std::isnan(value))
      return infinity | one / 2;
    uint64_t magnitude = infinity;
    if (std::isfinite(value)) {
      int exponent = std::max(std::ilogb(value), minExponent);
      auto steps = static_cast<uint64_t>(
          std::nearbyint(std::ldexp(std::abs(value), fractionBits - exponent)));
      magnitude = std::min(infinity, (exponent - minExponent) * one + steps);
    }
    return uint64_t{std::signbit(value)} << signShift | magnitude;
  }

  int signShift, fractionBits, minExponent;
  uint64_t one, infinity;
};

int64_t getAddress(const npu_matrix_operand &operand, const Index &index) {
  int64_t address = operand.address;
  for (int loop = 0; loop < NPU_NUM_LOOPS; ++loop)
    address += index[loop] * operand.strides[loop];
  return address;
}

uint64_t load(const Sram &sram, const npu_matrix_operand &operand,
              const Index &index) {
  uint64_t bits = 0;
  std::memcpy(&bits, &sram[getAddress(operand, index)],
              getSizeBytes(operand.type));
  return bits;
}

void store(Sram &sram, const npu_matrix_operand &operand, const Index &index,
           uint64_t bits) {
  std::memcpy(&sram[getAddress(operand, index)], &bits,
              getSizeBytes(operand.type));
}

/// Calls `body` at each point of `loops`, the last of which is the innermost.
template <typename Body>
void forEach(const Loops &loops, const int32_t *extents, Index index,
             const Body &body) {
  for (auto loop = loops.rbegin(); loop != loops.rend();) {
    body(index);
    loop = loops.rbegin();
    for (; loop != loops.rend() && ++index[*loop] == extents[*loop]; ++loop)
      index[*loop] = 0;
  }
}

//===----------------------------------------------------------------------===//
// Reference
//===----------------------------------------------------------------------===//

uint64_t loadInput(const npu_matrix_command &command, const Sram &sram,
                   Index index) {
  for (int i = 0; i < NPU_NUM_AXES; ++i) {
    const npu_axis &axis = command.axes[i];
    int64_t &row = index[NPU_LOOP_D + i];
    row = row * axis.stride + index[NPU_LOOP_T + i] * axis.dilation - axis.pad;
    if (row < 0 || row >= axis.input_extent)
      return command.pad_bits;
    if (axis.ring_rows != 0)
      row = (axis.ring_start + row) % axis.ring_rows;
  }
  return load(sram, command.input, index);
}

uint64_t computeInteger(const npu_matrix_command &command, const Sram &sram,
                        const Index &point) {
  auto wrap = [&](uint64_t value) {
    bool isWide = command.output.type == NPU_TYPE_I64;
    return decodeInteger(value, isWide ? NPU_TYPE_I64 : NPU_TYPE_I32);
  };
  auto read = [&](const npu_matrix_operand &operand, const Index &index) {
    return decodeInteger(load(sram, operand, index), operand.type);
  };
  int64_t result = command.operation == NPU_MATRIX_POOL_MAX   ? INT64_MIN
                   : command.operation == NPU_MATRIX_POOL_MIN ? INT64_MAX
                                                              : 0;
  if (command.init.type != NPU_TYPE_NONE)
    result = wrap(read(command.init, point));
  forEach(kReductionLoops, command.extents, point, [&](const Index &index) {
    int64_t x =
        decodeInteger(loadInput(command, sram, index), command.input.type);
    if (command.operation == NPU_MATRIX_POOL_MAX)
      result = std::max(result, x);
    else if (command.operation == NPU_MATRIX_POOL_MIN)
      result = std::min(result, x);
    else if (command.operation == NPU_MATRIX_POOL_SUM)
      result = wrap(result + static_cast<uint64_t>(x));
    else
      result =
          wrap(result +
               static_cast<uint64_t>(x - command.input_zero_point) *
                   (read(command.filter, index) - command.filter_zero_point));
  });
  return result;
}

float maximum(float a, float b) {
  if (std::isnan(a) || std::isnan(b))
    return NAN;
  return a > b || (a == b && std::signbit(b)) ? a : b;
}

uint64_t computeFloat(const npu_matrix_command &command, const Sram &sram,
                      const Index &point) {
  auto read = [&](const npu_matrix_operand &operand, const Index &index) {
    return FloatFormat(operand.type).decode(load(sram, operand, index));
  };
  float result = command.operation == NPU_MATRIX_POOL_MAX   ? -INFINITY
                 : command.operation == NPU_MATRIX_POOL_MIN ? INFINITY
                                                            : 0;
  if (command.init.type != NPU_TYPE_NONE)
    result = read(command.init, point);
  forEach(kReductionLoops, command.extents, point, [&](const Index &index) {
    float x =
        FloatFormat(command.input.type).decode(loadInput(command, sram, index));
    if (command.operation == NPU_MATRIX_POOL_MAX)
      result = maximum(result, x);
    else if (command.operation == NPU_MATRIX_POOL_MIN)
      result = -maximum(-result, -x);
    else if (command.operation == NPU_MATRIX_POOL_SUM)
      result += x;
    else
      result = std::fma(x, read(command.filter, index), result);
  });
  return FloatFormat(command.output.type).encode(result);
}

/// Expects all of SRAM to be as the reference leaves it, on each instruction
/// set of the host.
void check(npu::MatrixEngine &engine, const npu_matrix_command &command,
           Sram sram) {
  sram.resize(sram.size() + npu::MatrixEngine::kOverreadBytes, std::byte{0xa5});
  const npu_matrix_operand &output = command.output;
  auto *compute = isFloat(output.type) ? computeFloat : computeInteger;
  Sram expected = sram;
  forEach(kOutputLoops, command.extents, {}, [&](const Index &point) {
    store(expected, output, point, compute(command, sram, point));
  });

  // A target that the engine was not compiled for gets the portable one.
  static const int64_t kTargets = hwy::SupportedTargets();
  for (int64_t rest = kTargets; rest != 0; rest &= rest - 1) {
    int64_t target = rest & -rest;
    Sram actual = sram;
    hwy::SetSupportedTargetsForTest(target);
    engine.execute(command, actual.data());
    hwy::SetSupportedTargetsForTest(0);

    if (isFloat(output.type) && actual != expected) {
      FloatFormat format(output.type);
      forEach(kOutputLoops, command.extents, {}, [&](const Index &point) {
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

using Types = std::vector<uint32_t>;

/// Makes a command of random shape and layout, and its operands.
class Generator {
public:
  Generator(unsigned seed, uint32_t operation, const Types &operandTypes,
            const Types &resultTypes)
      : random(seed), hasSpecialFloats(oneIn(4)) {
    command.operation = operation;
    chooseExtents();
    addInput(pick(operandTypes));
    if (operation <= NPU_MATRIX_DEPTHWISE)
      addFilter(pick(operandTypes));
    command.output = place(pick(resultTypes), kOutputLoops, command.extents);
    addInit(pick(resultTypes));
  }

  npu_matrix_command command = {};
  Sram sram;

private:
  int between(int low, int high) { return low + random() % (high - low + 1); }
  bool oneIn(int count) { return random() % count == 0; }

  template <typename T>
  T pick(const std::vector<T> &choices) {
    return choices[random() % choices.size()];
  }

  void shuffle(Loops &loops) {
    for (size_t i = 1; i < loops.size(); ++i)
      std::swap(loops[i], loops[random() % (i + 1)]);
  }

  uint64_t makeElement(uint32_t type) {
    if (!isFloat(type) || (hasSpecialFloats && oneIn(8)))
      return random();
    FloatFormat format(type);
    if (hasSpecialFloats && oneIn(2))
      return format.encode(pick<float>(
          {0.0F, -0.0F, 0.0F, -0.0F, 1e-40F, 3e-6F, -INFINITY, INFINITY, NAN}));
    return format.encode(between(-9999999, 9999999) * 1e-6F);
  }

  /// Spends a budget of points on the loops, in random order.
  void chooseExtents() {
    std::fill_n(command.extents, NPU_NUM_LOOPS, 1);
    Loops loops = {NPU_LOOP_N, NPU_LOOP_D, NPU_LOOP_H, NPU_LOOP_W,
                   NPU_LOOP_G, NPU_LOOP_T, NPU_LOOP_R, NPU_LOOP_S};
    shuffle(loops);
    if (command.operation <= NPU_MATRIX_DEPTHWISE)
      loops.insert(loops.begin() + between(0, 3), NPU_LOOP_F);
    if (command.operation == NPU_MATRIX_DOT)
      loops.insert(loops.begin() + between(0, 3), NPU_LOOP_C);
    int budget = 20000;
    for (int loop : loops) {
      bool isKernel = loop >= NPU_LOOP_T && loop <= NPU_LOOP_S;
      int limit = isKernel ? 3 : pick<int>({1, 1, 4, 9, 20, 100});
      command.extents[loop] = between(1, std::min(limit, budget));
      budget /= command.extents[loop];
    }
  }

  /// Appends an operand that nests `loops` in random order, at times with gaps.
  npu_matrix_operand place(uint32_t type, Loops loops, const int32_t *extents) {
    int elementBytes = getSizeBytes(type);
    npu_matrix_operand operand = {type, 0, {}};
    operand.address =
        (sram.size() / elementBytes + between(1, 3)) * elementBytes;
    shuffle(loops);
    int sizeBytes = elementBytes;
    for (int loop : loops) {
      if (oneIn(12))
        sizeBytes += between(1, 2) * elementBytes;
      operand.strides[loop] = sizeBytes;
      sizeBytes *= std::max(extents[loop], 1);
    }
    sram.resize(operand.address + sizeBytes, std::byte{0x5a});
    for (size_t i = operand.address; i < sram.size(); i += elementBytes) {
      uint64_t bits = makeElement(type);
      std::memcpy(&sram[i], &bits, elementBytes);
    }
    return operand;
  }

  npu_axis makeAxis(int outputs, int positions) {
    npu_axis axis = {};
    axis.stride = pick<int>({1, 1, 1, 2, 2, 3});
    axis.dilation = pick<int>({1, 1, 1, 2, 5});
    int span =
        (outputs - 1) * axis.stride + (positions - 1) * axis.dilation + 1;
    axis.pad = oneIn(2) ? 0 : between(-1, std::min(2, span - 1));
    axis.input_extent = std::max(1, span - axis.pad - between(0, 1));
    if (oneIn(40))
      axis.input_extent = 0;
    for (int32_t *field : {&axis.stride, &axis.dilation, &axis.pad})
      if (oneIn(60))
        *field = INT32_MAX;
    return axis;
  }

  void addInput(uint32_t type) {
    int32_t stored[NPU_NUM_LOOPS];
    std::copy_n(command.extents, NPU_NUM_LOOPS, stored);
    int ringAxis = between(0, 2 * NPU_NUM_AXES);
    for (int i = 0; i < NPU_NUM_AXES; ++i) {
      npu_axis &axis = command.axes[i];
      axis = makeAxis(stored[NPU_LOOP_D + i], stored[NPU_LOOP_T + i]);
      if (i == ringAxis) {
        axis.ring_rows = axis.input_extent + between(1, 3);
        axis.ring_start = between(0, axis.ring_rows - 1);
      }
      stored[NPU_LOOP_D + i] = std::max(axis.input_extent, axis.ring_rows);
    }
    command.input = place(type,
                          {NPU_LOOP_N, NPU_LOOP_D, NPU_LOOP_H, NPU_LOOP_W,
                           NPU_LOOP_G, NPU_LOOP_C},
                          stored);
    command.pad_bits = makeElement(type);
    broadcastAtTimes(command.input);
  }

  void addFilter(uint32_t type) {
    command.filter = place(type,
                           {NPU_LOOP_G, NPU_LOOP_F, NPU_LOOP_T, NPU_LOOP_R,
                            NPU_LOOP_S, NPU_LOOP_C},
                           command.extents);
    broadcastAtTimes(command.filter);
    if (isFloat(type))
      return;
    for (int32_t *zero :
         {&command.input_zero_point, &command.filter_zero_point})
      *zero = pick<int32_t>({0, 0, 0, -128, 128, between(-255, 255), INT32_MIN,
                             static_cast<int32_t>(random())});
  }

  void addInit(uint32_t type) {
    if (oneIn(4))
      command.init = command.output;
    else if (oneIn(3))
      command.init = place(type, kOutputLoops, command.extents);
    else if (!oneIn(3))
      command.init = place(type, {pick(kOutputLoops)}, command.extents);
  }

  void broadcastAtTimes(npu_matrix_operand &operand) {
    if (oneIn(8))
      operand.strides[between(0, NPU_NUM_LOOPS - 1)] = 0;
  }

  std::mt19937_64 random;
  bool hasSpecialFloats;
};

void checkRandomCommands(const Types &operandTypes, const Types &resultTypes) {
  constexpr uint32_t kOperations[] = {
      NPU_MATRIX_DOT,      NPU_MATRIX_DOT,       NPU_MATRIX_DOT,
      NPU_MATRIX_DOT,      NPU_MATRIX_DEPTHWISE, NPU_MATRIX_DEPTHWISE,
      NPU_MATRIX_POOL_SUM, NPU_MATRIX_POOL_MAX,  NPU_MATRIX_POOL_MIN};
  npu::MatrixEngine engine;
  for (unsigned seed = 0; seed < 500; ++seed) {
    Generator made(seed, kOperations[seed % std::size(kOperations)],
                   operandTypes, resultTypes);
    ASSERT_NO_FATAL_FAILURE(check(engine, made.command, made.sram))
        << "seed " << seed;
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
  npu::MatrixEngine engine;
  Sram sram(8 * kCount);
  for (uint32_t type : {NPU_TYPE_F16, NPU_TYPE_BF16}) {
    auto widen = makeRowPool(NPU_MATRIX_POOL_MAX, type, NPU_TYPE_F32, kCount);
    for (int32_t bits = 0; bits < kCount; ++bits)
      store(sram, widen.input, {0, 0, 0, bits}, bits);
    check(engine, widen, sram);

    auto narrow = makeRowPool(NPU_MATRIX_POOL_MAX, NPU_TYPE_F32, type, kCount);
    uint64_t halfStep = type == NPU_TYPE_F16 ? 1 << 12 : 1 << 15;
    FloatFormat half(type), single(NPU_TYPE_F32);
    for (uint64_t offset : {halfStep - 1, halfStep, halfStep + 1}) {
      for (int32_t bits = 0; bits < kCount; ++bits)
        store(sram, narrow.input, {0, 0, 0, bits},
              single.encode(half.decode(bits)) + offset);
      check(engine, narrow, sram);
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
  npu::MatrixEngine engine;
  check(engine, command, sram);
}

} // namespace

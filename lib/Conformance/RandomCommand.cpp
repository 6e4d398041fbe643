//===- RandomCommand.cpp - Matrix commands of every form ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "RandomCommand.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>

using namespace npu::conformance;

namespace {
/// Makes a command of random shape and layout, and its operands.
class Generator {
public:
  Generator(unsigned seed, uint32_t operation, const Types &operandTypes,
            const Types &resultTypes, Severity severity)
      : random(seed), isExtreme(severity == Severity::Extreme),
        hasSpecialFloats(rarely(4)), isChannelsLast(oneIn(2)) {
    command.operation = operation;
    chooseExtents();
    addInput(pick(operandTypes));
    if (operation <= NPU_MATRIX_DEPTHWISE)
      addFilter(pick(operandTypes));
    command.output =
        place(pick(resultTypes), getOutputLoops(), command.extents);
    addInit(pick(resultTypes));
  }

  RandomCommand made;

private:
  int between(int low, int high) { return low + random() % (high - low + 1); }
  bool oneIn(int count) { return random() % count == 0; }

  bool rarely(int count) { return isExtreme && oneIn(count); }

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
    if (!isExtreme)
      return format.encode(pick<float>({-7, -4, -2, -1, 1, 2, 3, 5}));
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
    int budget = isExtreme ? 20000 : 1000;
    for (int loop : loops) {
      bool isKernel = loop >= NPU_LOOP_T && loop <= NPU_LOOP_S;
      int limit = isKernel ? 3 : pick<int>({1, 1, 4, 9, 20, 100});
      command.extents[loop] = between(1, std::min(limit, budget));
      budget /= command.extents[loop];
    }
  }

  /// Appends an operand that nests `loops`, at times with gaps.
  npu_matrix_operand place(uint32_t type, Loops loops, const int32_t *extents) {
    int elementBytes = getSizeBytes(type);
    npu_matrix_operand operand = {type, 0, {}};
    operand.address =
        (sram.size() / elementBytes + between(1, 3)) * elementBytes;
    std::ranges::reverse(loops);
    if (isExtreme)
      shuffle(loops);
    else if (!isChannelsLast)
      std::ranges::sort(loops, [](int lhs, int rhs) {
        auto getKey = [](int loop) {
          return std::pair(loop >= NPU_LOOP_D && loop <= NPU_LOOP_W, loop);
        };
        return getKey(lhs) > getKey(rhs);
      });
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
    if (rarely(40))
      axis.input_extent = 0;
    for (int32_t *field : {&axis.stride, &axis.dilation, &axis.pad})
      if (rarely(60))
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
      *zero = rarely(4)
                  ? pick<int32_t>({INT32_MIN, static_cast<int32_t>(random())})
                  : pick<int32_t>({0, 0, 0, -128, 128, between(-255, 255)});
  }

  void addInit(uint32_t type) {
    if (oneIn(4))
      command.init = command.output;
    else if (oneIn(3))
      command.init = place(type, getOutputLoops(), command.extents);
    else if (!oneIn(3))
      command.init = place(type, {pick(getOutputLoops())}, command.extents);
  }

  void broadcastAtTimes(npu_matrix_operand &operand) {
    if (rarely(8))
      operand.strides[between(0, NPU_NUM_LOOPS - 1)] = 0;
  }

  npu_matrix_command &command = made.command;
  Sram &sram = made.sram;
  std::mt19937_64 random;
  bool isExtreme, hasSpecialFloats, isChannelsLast;
};
} // namespace

RandomCommand npu::conformance::makeRandomCommand(unsigned seed,
                                                  const Types &operandTypes,
                                                  const Types &resultTypes,
                                                  Severity severity) {
  constexpr uint32_t kOperations[] = {
      NPU_MATRIX_DOT,      NPU_MATRIX_DOT,       NPU_MATRIX_DOT,
      NPU_MATRIX_DOT,      NPU_MATRIX_DEPTHWISE, NPU_MATRIX_DEPTHWISE,
      NPU_MATRIX_POOL_SUM, NPU_MATRIX_POOL_MAX,  NPU_MATRIX_POOL_MIN};
  return Generator(seed, kOperations[seed % std::size(kOperations)],
                   operandTypes, resultTypes, severity)
      .made;
}

//===- MatrixReference.cpp - What a matrix command means ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "MatrixReference.h"

#include <algorithm>
#include <cmath>
#include <cstring>

using namespace npu::conformance;

int npu::conformance::getSizeBytes(uint32_t type) {
  constexpr int kSizes[] = {0, 1, 1, 2, 2, 4, 8, 2, 2, 4};
  return kSizes[type];
}

static int64_t decodeInteger(uint64_t bits, uint32_t type) {
  int unused = 64 - 8 * getSizeBytes(type);
  if (type == NPU_TYPE_U8 || type == NPU_TYPE_U16)
    return bits << unused >> unused;
  return static_cast<int64_t>(bits << unused) >> unused;
}

FloatFormat::FloatFormat(uint32_t type)
    : signShift(8 * getSizeBytes(type) - 1),
      fractionBits(type == NPU_TYPE_F16 ? 10 : signShift - 8),
      minExponent(type == NPU_TYPE_F16 ? -14 : -126),
      one(uint64_t{1} << fractionBits),
      infinity((uint64_t{1} << signShift) - one) {}

float FloatFormat::decode(uint64_t bits) const {
  uint64_t magnitude = bits & (infinity | (one - 1));
  float value = magnitude == infinity ? INFINITY : NAN;
  if (magnitude < infinity) {
    int scale = std::max<int>(magnitude >> fractionBits, 1) - 1;
    value = std::ldexp(static_cast<float>(magnitude - scale * one),
                       scale + minExponent - fractionBits);
  }
  return bits >> signShift & 1 ? -value : value;
}

uint64_t FloatFormat::encode(float value) const {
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

static int64_t getAddress(const npu_matrix_operand &operand,
                          const Index &index) {
  int64_t address = operand.address;
  for (int loop = 0; loop < NPU_NUM_LOOPS; ++loop)
    address += index[loop] * operand.strides[loop];
  return address;
}

uint64_t npu::conformance::load(const Sram &sram,
                                const npu_matrix_operand &operand,
                                const Index &index) {
  uint64_t bits = 0;
  std::memcpy(&bits, &sram[getAddress(operand, index)],
              getSizeBytes(operand.type));
  return bits;
}

void npu::conformance::store(Sram &sram, const npu_matrix_operand &operand,
                             const Index &index, uint64_t bits) {
  std::memcpy(&sram[getAddress(operand, index)], &bits,
              getSizeBytes(operand.type));
}

static Loops getReductionLoops() {
  return {NPU_LOOP_T, NPU_LOOP_R, NPU_LOOP_S, NPU_LOOP_C};
}

static uint64_t loadInput(const npu_matrix_command &command, const Sram &sram,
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

static uint64_t computeInteger(const npu_matrix_command &command,
                               const Sram &sram, const Index &point) {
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
  forEach(getReductionLoops(), command.extents, point, [&](const Index &index) {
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

static float maximum(float a, float b) {
  if (std::isnan(a) || std::isnan(b))
    return NAN;
  return a > b || (a == b && std::signbit(b)) ? a : b;
}

static uint64_t computeFloat(const npu_matrix_command &command,
                             const Sram &sram, const Index &point) {
  auto read = [&](const npu_matrix_operand &operand, const Index &index) {
    return FloatFormat(operand.type).decode(load(sram, operand, index));
  };
  float result = command.operation == NPU_MATRIX_POOL_MAX   ? -INFINITY
                 : command.operation == NPU_MATRIX_POOL_MIN ? INFINITY
                                                            : 0;
  if (command.init.type != NPU_TYPE_NONE)
    result = read(command.init, point);
  forEach(getReductionLoops(), command.extents, point, [&](const Index &index) {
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

Sram npu::conformance::execute(const npu_matrix_command &command,
                               const Sram &sram) {
  auto *compute = isFloat(command.output.type) ? computeFloat : computeInteger;
  Sram result = sram;
  forEach(getOutputLoops(), command.extents, {}, [&](const Index &point) {
    store(result, command.output, point, compute(command, sram, point));
  });
  return result;
}

//===- TestCommands.h - Commands for tests --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_UNITTESTS_TESTCOMMANDS_H
#define NPU_UNITTESTS_TESTCOMMANDS_H

#include "npu/Machine/Transfer.h"

#include <algorithm>
#include <initializer_list>

namespace npu::test {

/// Returns a load of bytes into SRAM address 0: a run, and levels above it.
inline npu_descriptor
makeDescriptor(int64_t runBytes,
               std::initializer_list<Transfer::Level> levels = {}) {
  Transfer transfer(/*elementBytes=*/1);
  transfer.addLevel({runBytes, 1, 1});
  for (const Transfer::Level &level : levels)
    transfer.addLevel(level);
  return transfer.asDescriptor();
}

/// Returns a header that waits for the first `count` commands of `queue`.
inline npu_header after(npu_queue queue, uint32_t count) {
  npu_header header{};
  header.after[queue] = count;
  return header;
}

/// Returns a command that maps `count` consecutive bytes to as many others.
inline npu_vector_command makeMap(int64_t from, int64_t to, int32_t count) {
  npu_vector_command command{};
  command.ops = 1;
  command.num_loops = 1;
  command.extents[0] = count;
  command.num_operands = 2;
  command.operands[0] = {NPU_ROLE_INPUT, 1, 0, from, {1}};
  command.operands[1] = {NPU_ROLE_OUTPUT, 1, 0, to, {1}};
  return command;
}

/// The sizes of an unpadded convolution with a square output and kernel.
struct Convolution {
  int32_t side;
  int32_t kernel;
  int32_t inputChannels;
  int32_t outputChannels;
  int32_t groups = 1;
  bool channelsLast = true;

  /// The input, the filter and the 32-bit sums lie densely, in that order.
  npu_matrix_command makeCommand(npu_type type, int32_t elementBytes) const {
    npu_matrix_command command{};
    command.operation = groups > 1 ? NPU_MATRIX_DEPTHWISE : NPU_MATRIX_DOT;
    int32_t rows = side + kernel - 1;
    std::array<int32_t, NPU_NUM_LOOPS> extents = {
        1, 1,      side,   side,         groups, outputChannels,
        1, kernel, kernel, inputChannels};
    std::copy(extents.begin(), extents.end(), command.extents);
    command.axes[0] = {1, 1, 1, 0, 0, 0};
    command.axes[1] = command.axes[2] = {rows, 1, 1, 0, 0, 0};

    int32_t address = 0;
    auto place = [&](npu_type operandType, int32_t bytes,
                     std::array<npu_loop, 5> loops) {
      npu_matrix_operand operand{operandType, address, {}};
      for (npu_loop loop : loops) {
        operand.strides[loop] = extents[loop] > 1 ? bytes : 0;
        bytes *= extents[loop];
      }
      address += bytes;
      return operand;
    };
    auto getImage = [&](npu_loop channel) {
      return channelsLast ? std::array{channel, NPU_LOOP_G, NPU_LOOP_W,
                                       NPU_LOOP_H, NPU_LOOP_N}
                          : std::array{NPU_LOOP_W, NPU_LOOP_H, channel,
                                       NPU_LOOP_G, NPU_LOOP_N};
    };
    extents[NPU_LOOP_H] = extents[NPU_LOOP_W] = rows;
    command.input = place(type, elementBytes, getImage(NPU_LOOP_C));
    extents[NPU_LOOP_H] = extents[NPU_LOOP_W] = side;
    command.filter =
        place(type, elementBytes,
              {NPU_LOOP_F, NPU_LOOP_G, NPU_LOOP_C, NPU_LOOP_S, NPU_LOOP_R});
    command.output = place(type >= NPU_TYPE_F16 ? NPU_TYPE_F32 : NPU_TYPE_I32,
                           4, getImage(NPU_LOOP_F));
    return command;
  }
};

} // namespace npu::test

#endif // NPU_UNITTESTS_TESTCOMMANDS_H

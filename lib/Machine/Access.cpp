//===- Access.cpp - The bytes that a command touches ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Machine/Access.h"

#include <algorithm>
#include <span>

using namespace npu;

int64_t StridedRegion::getNumElements() const {
  int64_t count = 1;
  for (int i = 0; i < numLevels; ++i)
    count *= levels[i].extent;
  return count;
}

int64_t StridedRegion::getEnd() const {
  int64_t end = address + elementBytes;
  for (int i = 0; i < numLevels; ++i)
    end += (levels[i].extent - 1) * levels[i].strideBytes;
  return end;
}

StridedRegion StridedRegion::normalize() const {
  std::array<Level, kMaxLevels> sorted = levels;
  std::ranges::sort(std::span(sorted).first(numLevels), {},
                    [](const Level &level) {
                      return std::pair(level.strideBytes, level.extent);
                    });
  StridedRegion result(address, elementBytes);
  for (int i = 0; i < numLevels; ++i) {
    Level *last =
        result.numLevels ? &result.levels[result.numLevels - 1] : nullptr;
    if (last && last->extent * last->strideBytes == sorted[i].strideBytes)
      last->extent *= sorted[i].extent;
    else
      result.addLevel(sorted[i].extent, sorted[i].strideBytes);
  }
  return result;
}

bool StridedRegion::overlapsItself() const {
  // The usual case: each level steps over all of those inside it.
  StridedRegion region = normalize();
  int64_t spanBytes = elementBytes;
  int nested = 0;
  for (; nested < region.numLevels &&
         region.levels[nested].strideBytes >= spanBytes;
       ++nested)
    spanBytes +=
        (region.levels[nested].extent - 1) * region.levels[nested].strideBytes;
  if (nested == region.numLevels)
    return false;
  if (getNumElements() > (getEnd() - address) / elementBytes)
    return true;

  // Levels that interleave may or may not collide.
  std::vector<std::pair<int64_t, int64_t>> runs;
  forEachRun(
      [&](int64_t begin, int64_t end) { runs.emplace_back(begin, end); });
  std::ranges::sort(runs);
  return std::ranges::adjacent_find(runs, [](auto run, auto next) {
           return run.second > next.first;
         }) != runs.end();
}

void npu::appendAccesses(const npu_descriptor &descriptor,
                         std::vector<Access> &accesses) {
  bool isLoad = descriptor.queue == NPU_QUEUE_LOAD;
  Access dram{{descriptor.dram_offset, descriptor.element_bytes},
              descriptor.dram_buffer,
              !isLoad};
  Access sram{{descriptor.sram_address, descriptor.element_bytes},
              Access::kSram,
              isLoad};
  for (uint32_t i = 0; i < descriptor.num_levels; ++i) {
    dram.region.addLevel(descriptor.extents[i], descriptor.dram_strides[i]);
    sram.region.addLevel(descriptor.extents[i], descriptor.sram_strides[i]);
  }
  accesses.push_back(isLoad ? dram : sram);
  accesses.push_back(isLoad ? sram : dram);
}

/// Returns the region of `operand` over loops of the given extents.
static StridedRegion getRegion(const npu_matrix_operand &operand,
                               const int32_t *extents) {
  StridedRegion region(operand.address, getSizeBytes(npu_type(operand.type)));
  for (int loop = NPU_NUM_LOOPS - 1; loop >= 0; --loop)
    region.addLevel(extents[loop], operand.strides[loop]);
  return region;
}

TouchedRows npu::getTouchedRows(const npu_matrix_command &command, int index) {
  const npu_axis &axis = command.axes[index];
  int64_t span =
      int64_t{command.extents[NPU_LOOP_D + index] - 1} * axis.stride +
      int64_t{command.extents[NPU_LOOP_T + index] - 1} * axis.dilation + 1;
  int64_t first = std::max<int64_t>(-int64_t{axis.pad}, 0);
  int64_t count = std::max<int64_t>(
      std::min<int64_t>(span - axis.pad, axis.input_extent) - first, 0);
  return {first, count, span - count};
}

/// Appends the touched rows of the input: nothing if all is padding, and two
/// regions if they wrap.
static void appendInput(const npu_matrix_command &command,
                        std::vector<Access> &accesses) {
  npu_matrix_operand input = command.input;
  std::array<int32_t, NPU_NUM_LOOPS> extents;
  std::copy_n(command.extents, NPU_NUM_LOOPS, extents.begin());
  int wrappedLoop = -1;
  int64_t wrappedRows = 0, firstWrappedRow = 0;
  for (int i = 0; i < NPU_NUM_AXES; ++i) {
    const npu_axis &axis = command.axes[i];
    int loop = NPU_LOOP_D + i;
    auto [first, rows, padding] = getTouchedRows(command, i);
    if (rows <= 0)
      return;
    if (axis.ring_rows) {
      first = (first + axis.ring_start) % axis.ring_rows;
      if (first + rows > axis.ring_rows) {
        wrappedLoop = loop;
        wrappedRows = first + rows - axis.ring_rows;
        firstWrappedRow = first;
        rows -= wrappedRows;
      }
    }
    input.address += first * input.strides[loop];
    extents[loop] = rows;
  }
  accesses.push_back({getRegion(input, extents.data()), Access::kSram, false});
  if (wrappedLoop < 0)
    return;
  input.address -= firstWrappedRow * input.strides[wrappedLoop];
  extents[wrappedLoop] = wrappedRows;
  accesses.push_back({getRegion(input, extents.data()), Access::kSram, false});
}

void npu::appendAccesses(const npu_matrix_command &command,
                         std::vector<Access> &accesses) {
  appendInput(command, accesses);
  if (command.filter.type != NPU_TYPE_NONE)
    accesses.push_back(
        {getRegion(command.filter, command.extents), Access::kSram, false});
  if (command.init.type != NPU_TYPE_NONE) {
    bool likeOutput = true;
    for (int loop = 0; loop < NPU_NUM_LOOPS; ++loop)
      likeOutput &= command.extents[loop] == 1 ||
                    command.init.strides[loop] == command.output.strides[loop];
    accesses.push_back({getRegion(command.init, command.extents), Access::kSram,
                        false, likeOutput});
  }
  accesses.push_back(
      {getRegion(command.output, command.extents), Access::kSram, true});
}

void npu::appendAccesses(const npu_vector_command &command,
                         std::vector<Access> &accesses) {
  auto append = [&](npu_vector_role role, bool isWrite) {
    for (uint32_t i = 0; i < command.num_operands; ++i) {
      const npu_vector_operand &operand = command.operands[i];
      if (operand.role != role)
        continue;
      Access access{
          {operand.address, operand.element_bytes}, Access::kSram, isWrite};
      if (role == NPU_ROLE_TABLE) {
        access.region.addLevel(operand.table_bytes / operand.element_bytes,
                               operand.element_bytes);
      } else {
        bool isBroadcast = false;
        for (uint32_t loop = 0; loop < command.num_loops; ++loop) {
          access.region.addLevel(command.extents[loop], operand.strides[loop]);
          isBroadcast |= command.extents[loop] > 1 && !operand.strides[loop];
        }
        access.isElementwise =
            !isWrite && (role == NPU_ROLE_ACCUMULATOR || !isBroadcast);
      }
      accesses.push_back(access);
    }
  };
  append(NPU_ROLE_INPUT, false);
  append(NPU_ROLE_TABLE, false);
  append(NPU_ROLE_ACCUMULATOR, false);
  append(NPU_ROLE_ACCUMULATOR, true);
  append(NPU_ROLE_OUTPUT, true);
}

//===- Trial.cpp - One small program, and its buffers ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Trial.h"

#include <algorithm>
#include <format>
#include <random>

using namespace npu::conformance;

Trial::Trial(const npu_target &target, size_t sizeBytes, unsigned seed)
    : target(target) {
  std::mt19937 random(seed);
  for (Bytes &buffer : buffers)
    std::generate_n(std::back_inserter(buffer), sizeBytes,
                    [&] { return std::byte(random()); });
  expected = buffers[kResult];
}

npu_header Trial::after(std::initializer_list<npu_queue> queues) const {
  npu_header header{};
  for (npu_queue queue : queues)
    header.after[queue] = counts[queue];
  return header;
}

npu_descriptor Trial::describe(npu_queue queue, uint32_t buffer,
                               int64_t dramOffset, int64_t sramAddress,
                               int64_t sizeBytes) const {
  npu_header header = after(
      {NPU_QUEUE_LOAD, NPU_QUEUE_STORE, NPU_QUEUE_MATRIX, NPU_QUEUE_VECTOR});
  header.after[queue] = 0;
  return {.header = header,
          .queue = queue,
          .element_bytes = 1,
          .num_levels = 1,
          .dram_buffer = buffer,
          .dram_offset = dramOffset,
          .sram_address = sramAddress,
          .extents = {sizeBytes},
          .dram_strides = {1},
          .sram_strides = {1}};
}

void Trial::add(const npu_descriptor &descriptor) {
  chain.push_back(descriptor);
  ++counts[descriptor.queue];
  if (int64_t(chain.size()) == target.descriptor_slots)
    endChain();
}

void Trial::endChain() {
  if (!chain.empty())
    table.addChain(chain);
  chain.clear();
}

void Trial::copy(npu_queue queue, uint32_t buffer, int64_t dramOffset,
                 int64_t sramAddress, int64_t sizeBytes) {
  add(describe(queue, buffer, dramOffset, sramAddress, sizeBytes));
  endChain();
}

void Trial::fillResult() {
  expected = buffers[NPU_BUFFER_CONSTANTS];
  int64_t step = Target{target, ""}.getUsableSramBytes();
  for (int64_t offset = 0; offset < std::ssize(expected); offset += step) {
    int64_t sizeBytes = std::min<int64_t>(step, std::ssize(expected) - offset);
    copy(NPU_QUEUE_LOAD, NPU_BUFFER_CONSTANTS, offset, 0, sizeBytes);
    copy(NPU_QUEUE_STORE, kResult, offset, 0, sizeBytes);
  }
}

npu_status Trial::execute(const npu_driver &driver, bool isDry) {
  std::vector<int64_t> sizes;
  std::vector<void *> pointers;
  for (Bytes &buffer : buffers) {
    sizes.push_back(int64_t(buffer.size()));
    pointers.push_back(buffer.data());
  }
  std::vector<uint64_t> words = table.finish(target, sizes, /*numArguments=*/1);
  return npu_run(&driver, reinterpret_cast<const npu_table *>(words.data()),
                 isDry ? nullptr : pointers.data(),
                 isDry ? nullptr : kernels.data(), hostFunctions.data());
}

std::optional<std::string> Trial::findProblem(const npu_driver &driver) {
  auto before = buffers;
  if (npu_status status = execute(driver))
    return std::string("the run failed: ") + npu_status_message(status);
  for (uint32_t buffer : {uint32_t{NPU_BUFFER_CONSTANTS}, kArgument})
    if (buffers[buffer] != before[buffer])
      return "a buffer that may only be read has changed";
  auto [actual, wanted] = std::ranges::mismatch(buffers[kResult], expected);
  if (wanted == expected.end())
    return std::nullopt;
  return std::format("byte {} of the result is {}, but should be {}",
                     wanted - expected.begin(), int(*actual), int(*wanted));
}

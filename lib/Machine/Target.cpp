//===- Target.cpp - The parameters of a machine ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Machine/Target.h"

#include <algorithm>
#include <format>
#include <numeric>

using namespace npu;

const std::array<TargetKey, Target::kNumKeys> &Target::getKeys() {
  // The bounds keep SRAM addresses within 32 bits and cycle counts within 64.
  constexpr int64_t kLarge = 1 << 20;
#define NPU_KEY(NAME, MIN, MAX)                                                \
  TargetKey { #NAME, &npu_target::NAME, MIN, MAX }
  static constexpr std::array<TargetKey, kNumKeys> keys = {
      NPU_KEY(clock_mhz, 1, kLarge),
      NPU_KEY(sram_bytes, 1, 1 << 30),
      NPU_KEY(lanes, 1, kLarge),
      NPU_KEY(dot_bytes, 1, kLarge),
      NPU_KEY(window_bytes, 1, kLarge),
      NPU_KEY(vector_ops, 1, kLarge),
      NPU_KEY(gather_factor, 1, 1024),
      NPU_KEY(compute_setup_cycles, 0, kLarge),
      NPU_KEY(queue_depth, 1, kLarge),
      NPU_KEY(launch_cycles, 0, kLarge),
      NPU_KEY(submit_cycles, 0, kLarge),
      NPU_KEY(dram_bytes_per_cycle, 1, kLarge),
      NPU_KEY(dram_burst_bytes, 1, 4096),
      NPU_KEY(dma_setup_cycles, 0, kLarge),
      NPU_KEY(dma_run_cycles, 0, kLarge),
      NPU_KEY(descriptor_bytes, 0, kLarge),
      NPU_KEY(descriptor_slots, 1, kLarge),
      NPU_KEY(dma_max_rank, 1, 3),
      NPU_KEY(dma_max_extent, 1, int64_t{1} << 40),
      NPU_KEY(dma_align_bytes, 1, 4096),
      NPU_KEY(dma_pow2_extents, 0, 1),
      NPU_KEY(dma_even_strides, 0, 1)};
#undef NPU_KEY
  return keys;
}

const TargetKey *Target::findKey(std::string_view name) {
  for (const TargetKey &key : getKeys())
    if (key.name == name)
      return &key;
  return nullptr;
}

Target Target::getDefault() {
  return {{.clock_mhz = 1000,
           .sram_bytes = 256 << 10,
           .lanes = 32,
           .dot_bytes = 32,
           .window_bytes = 4,
           .vector_ops = 8,
           .gather_factor = 4,
           .compute_setup_cycles = 16,
           .queue_depth = 16,
           .launch_cycles = 16,
           .submit_cycles = 200,
           .dram_bytes_per_cycle = 10,
           .dram_burst_bytes = 64,
           .dma_setup_cycles = 16,
           .dma_run_cycles = 2,
           .descriptor_bytes = 64,
           .descriptor_slots = 32,
           .dma_max_rank = 3,
           .dma_max_extent = 65535,
           .dma_align_bytes = 1},
          "edge"};
}

std::optional<Target> Target::getBuiltin(std::string_view name) {
  Target target = getDefault();
  if (name == "micro") {
    target.clock_mhz = 400;
    target.sram_bytes = 32 << 10;
    target.lanes = 16;
    target.dot_bytes = 8;
    target.window_bytes = 2;
    target.dram_bytes_per_cycle = 4;
    target.dram_burst_bytes = 32;
    target.descriptor_slots = 8;
    target.dma_max_rank = 2;
    target.dma_max_extent = 1023;
  } else if (name == "strict") {
    target.dma_align_bytes = 128;
    target.dma_pow2_extents = 1;
    target.dma_even_strides = 1;
  } else if (name == "large") {
    target.sram_bytes = 2 << 20;
    target.lanes = 64;
    target.dot_bytes = 64;
    target.window_bytes = 8;
    target.dram_bytes_per_cycle = 32;
    target.descriptor_slots = 128;
  } else if (name != target.name) {
    return std::nullopt;
  }
  target.name = name;
  return target;
}

std::optional<std::string> Target::findProblem() const {
  for (const TargetKey &key : getKeys()) {
    int64_t value = this->*key.field;
    if (value < key.min || value > key.max)
      return std::format("'{}' is {}, but must be between {} and {}", key.name,
                         value, key.min, key.max);
  }
  if (getUsableSramBytes() <= 0)
    return std::format("'sram_bytes' is {}, but must exceed the {} bytes that "
                       "'descriptor_slots' x 'descriptor_bytes' reserve",
                       sram_bytes, getReservedSramBytes());
  return std::nullopt;
}

int64_t Target::getSramAlignBytes() const {
  return std::lcm(int64_t{8}, dma_align_bytes);
}

int64_t Target::getDramAlignBytes() const {
  return std::lcm(std::lcm(int64_t{128}, dram_burst_bytes), dma_align_bytes);
}

bool npu::isSameMachine(const npu_target &lhs, const npu_target &rhs) {
  return std::ranges::all_of(Target::getKeys(), [&](const TargetKey &key) {
    return lhs.*key.field == rhs.*key.field;
  });
}

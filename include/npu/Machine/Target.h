//===- Target.h - The parameters of a machine -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_MACHINE_TARGET_H
#define NPU_MACHINE_TARGET_H

#include "npu/Machine/Commands.h"

#include <array>
#include <optional>
#include <string>
#include <string_view>

namespace npu {

/// A key of a target file, with the values that it may take.
struct TargetKey {
  std::string_view name;
  int64_t npu_target::*field;
  int64_t min;
  int64_t max;

  bool isFlag() const { return min == 0 && max == 1; }
};

struct Target : npu_target {
  static constexpr size_t kNumKeys = sizeof(npu_target) / sizeof(int64_t);
  static constexpr std::array<std::string_view, 4> kBuiltinNames = {
      "edge", "micro", "strict", "large"};

  static const std::array<TargetKey, kNumKeys> &getKeys();
  static const TargetKey *findKey(std::string_view name);

  static Target getDefault();
  static std::optional<Target> getBuiltin(std::string_view name);

  /// Says why no such machine can exist, if it cannot. Every other function in
  /// this library requires a valid target.
  std::optional<std::string> findProblem() const;

  /// The SRAM at the top that holds descriptors, and the SRAM below it.
  int64_t getReservedSramBytes() const {
    return descriptor_slots * descriptor_bytes;
  }
  int64_t getUsableSramBytes() const {
    return sram_bytes - getReservedSramBytes();
  }

  /// Every buffer starts on a multiple of these, so that the legality and the
  /// duration of a descriptor follow from its offsets into its buffers.
  int64_t getSramAlignBytes() const;
  int64_t getDramAlignBytes() const;

  std::string name;
};

/// Compares the parameters of two machines.
bool isSameMachine(const npu_target &lhs, const npu_target &rhs);

} // namespace npu

#endif // NPU_MACHINE_TARGET_H

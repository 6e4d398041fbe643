//===- Trial.h - One small program, and its buffers -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_CONFORMANCE_TRIAL_H
#define NPU_LIB_CONFORMANCE_TRIAL_H

#include "npu/Machine/Target.h"
#include "npu/Program/TableBuilder.h"

namespace npu::conformance {

using Bytes = std::vector<std::byte>;

/// A program with one argument and one result, which start as random bytes.
class Trial {
public:
  static constexpr uint32_t kArgument = NPU_BUFFER_FIRST_ARGUMENT;
  static constexpr uint32_t kResult = kArgument + 1;

  Trial(const npu_target &target, size_t sizeBytes, unsigned seed = 0);

  /// Returns a header that waits for all that is in `queues` so far.
  npu_header after(std::initializer_list<npu_queue> queues) const;

  /// Returns a 1D descriptor that follows all that is in the other queues.
  npu_descriptor describe(npu_queue queue, uint32_t buffer, int64_t dramOffset,
                          int64_t sramAddress, int64_t sizeBytes) const;
  /// Descriptors count as issued once they are added, and are submitted when
  /// the chain is full or ended.
  void add(const npu_descriptor &descriptor);
  void endChain();
  /// Adds such a descriptor as a chain of its own.
  void copy(npu_queue queue, uint32_t buffer, int64_t dramOffset,
            int64_t sramAddress, int64_t sizeBytes);

  /// Copies the constants to the result, for a program that writes only a part
  /// of it.
  void fillResult();

  template <typename CommandT>
  void launch(npu_queue queue, const CommandT &command) {
    table.add(command);
    ++counts[queue];
  }

  npu_status execute(const npu_driver &driver, bool isDry = false);
  /// Runs it, and says what is not as `expected`, if anything is.
  std::optional<std::string> findProblem(const npu_driver &driver);

  npu_target target;
  TableBuilder table;
  std::vector<npu_kernel> kernels;
  std::vector<npu_host_function> hostFunctions;
  std::array<Bytes, kResult + 1> buffers;
  /// What the result is to hold. It starts as the result does.
  Bytes expected;

private:
  std::array<uint32_t, NPU_NUM_QUEUES> counts{};
  std::vector<npu_descriptor> chain;
};

} // namespace npu::conformance

#endif // NPU_LIB_CONFORMANCE_TRIAL_H

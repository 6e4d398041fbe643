//===- TableBuilder.h - Writes a command table ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_PROGRAM_TABLEBUILDER_H
#define NPU_PROGRAM_TABLEBUILDER_H

#include "npu/Runtime/Runtime.h"

#include <cstddef>
#include <vector>

namespace npu {

/// Collects the steps of a program, in order, into the table that `npu_run`
/// reads.
class TableBuilder {
public:
  void addChain(const std::vector<npu_descriptor> &chain);
  void add(const npu_matrix_command &command);
  void add(const npu_vector_command &command);
  /// Sets the `num_operands` of the command.
  void add(npu_host_command command,
           const std::vector<npu_host_operand> &operands = {});
  void addWait(const npu_header &header);

  /// Returns the table, which starts with an `npu_table`.
  std::vector<uint64_t> finish(const npu_target &target,
                               const std::vector<int64_t> &bufferBytes,
                               uint32_t numArguments) const;

private:
  void addRecord(npu_record_kind kind, const void *payload, size_t sizeBytes);

  std::vector<uint64_t> records;
  uint32_t numRecords = 0;
};

} // namespace npu

#endif // NPU_PROGRAM_TABLEBUILDER_H

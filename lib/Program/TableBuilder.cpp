//===- TableBuilder.cpp - Writes a command table --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Program/TableBuilder.h"

#include <cstring>
#include <type_traits>

using namespace npu;

// Padding would make equal programs differ in their bytes.
static_assert(std::has_unique_object_representations_v<npu_table> &&
              std::has_unique_object_representations_v<npu_descriptor> &&
              std::has_unique_object_representations_v<npu_matrix_command> &&
              std::has_unique_object_representations_v<npu_vector_command> &&
              std::has_unique_object_representations_v<npu_host_command> &&
              std::has_unique_object_representations_v<npu_host_operand>);

/// Appends bytes, and zeros up to a whole word.
static void append(std::vector<uint64_t> &words, const void *data,
                   size_t sizeBytes) {
  size_t first = words.size();
  words.resize(first + (sizeBytes + 7) / 8);
  std::memcpy(&words[first], data, sizeBytes);
}

void TableBuilder::addRecord(npu_record_kind kind, const void *payload,
                             size_t sizeBytes) {
  npu_record record{kind, uint32_t((sizeBytes + 7) / 8 * 8)};
  append(records, &record, sizeof(record));
  append(records, payload, sizeBytes);
  ++numRecords;
}

void TableBuilder::addChain(const std::vector<npu_descriptor> &chain) {
  addRecord(NPU_RECORD_CHAIN, chain.data(),
            chain.size() * sizeof(npu_descriptor));
}

void TableBuilder::add(const npu_matrix_command &command) {
  addRecord(NPU_RECORD_MATRIX, &command, sizeof(command));
}

void TableBuilder::add(const npu_vector_command &command) {
  addRecord(NPU_RECORD_VECTOR, &command,
            offsetof(npu_vector_command, operands) +
                command.num_operands * sizeof(npu_vector_operand));
}

void TableBuilder::add(npu_host_command command,
                       const std::vector<npu_host_operand> &operands) {
  command.num_operands = operands.size();
  std::vector<uint64_t> payload;
  append(payload, &command, sizeof(command));
  for (const npu_host_operand &operand : operands)
    append(payload, &operand, sizeof(operand));
  addRecord(NPU_RECORD_HOST, payload.data(), payload.size() * sizeof(uint64_t));
}

void TableBuilder::addWait(const npu_header &header) {
  addRecord(NPU_RECORD_WAIT, &header, sizeof(header));
}

std::vector<uint64_t>
TableBuilder::finish(const npu_target &target,
                     const std::vector<int64_t> &bufferBytes,
                     uint32_t numArguments) const {
  npu_table table{NPU_ABI_VERSION,
                  uint32_t(bufferBytes.size()),
                  numArguments,
                  numRecords,
                  0,
                  target};
  std::vector<uint64_t> words;
  append(words, &table, sizeof(table));
  words.insert(words.end(), bufferBytes.begin(), bufferBytes.end());
  words.insert(words.end(), records.begin(), records.end());

  // Each round is a bijection of the state, so a change to any one word shows.
  for (uint64_t word : words) {
    table.fingerprint = (table.fingerprint ^ word) * 0x9E3779B97F4A7C15;
    table.fingerprint ^= table.fingerprint >> 29;
  }
  std::memcpy(words.data(), &table, sizeof(table));
  return words;
}

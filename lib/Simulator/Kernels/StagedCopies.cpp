//===- StagedCopies.cpp - Staged operands that are still good -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "StagedCopies.h"

#include <algorithm>

using namespace npu::kernels;

/// Enough for the weights and inputs of the layers that take turns in a group.
constexpr size_t kMaxEntries = 16;

const std::byte *StagedCopies::get(const CopyList &copies,
                                   const std::byte *sram, int64_t address,
                                   Buffer &scratch) {
  auto found =
      std::find_if(entries.rbegin(), entries.rend(), [&](const Entry &entry) {
        return entry.address == address &&
               (entry.copies == &copies || *entry.copies == copies);
      });
  if (found != entries.rend()) {
    std::rotate(std::prev(found.base()), found.base(), entries.end());
    return entries.back().buffer.getData();
  }

  Buffer buffer;
  if (entries.size() == kMaxEntries) {
    buffer = std::move(entries.front().buffer);
    entries.erase(entries.begin());
  } else if (!spares.empty()) {
    buffer = std::move(spares.back());
    spares.pop_back();
  }
  copies.run(buffer.reserve(copies.getDestination().end), sram + address,
             scratch);
  auto [begin, end] = copies.getSource();
  entries.push_back(
      {&copies, address, {address + begin, address + end}, std::move(buffer)});
  return entries.back().buffer.getData();
}

void StagedCopies::invalidate(ByteRange written) {
  for (auto entry = entries.begin(); entry != entries.end();) {
    if (!entry->source.overlaps(written)) {
      ++entry;
      continue;
    }
    spares.push_back(std::move(entry->buffer));
    entry = entries.erase(entry);
  }
}

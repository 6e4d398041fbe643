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
  ++numUses;
  for (Entry &entry : entries) {
    if (entry.address == address &&
        (entry.copies == &copies || *entry.copies == copies)) {
      entry.lastUse = numUses;
      return entry.buffer.getData();
    }
  }

  if (entries.size() == kMaxEntries)
    drop(*std::ranges::min_element(entries, {}, &Entry::lastUse));
  auto [begin, end] = copies.getSource();
  Entry &entry = entries.emplace_back(
      &copies, address, ByteRange{address + begin, address + end}, numUses);
  if (!spares.empty()) {
    entry.buffer = std::move(spares.back());
    spares.pop_back();
  }
  copies.run(entry.buffer.reserve(copies.getDestination().end), sram + address,
             scratch);
  return entry.buffer.getData();
}

void StagedCopies::drop(Entry &entry) {
  spares.push_back(std::move(entry.buffer));
  if (&entry != &entries.back())
    entry = std::move(entries.back());
  entries.pop_back();
}

void StagedCopies::invalidate(ByteRange written) {
  for (size_t i = entries.size(); i-- > 0;)
    if (entries[i].source.overlaps(written))
      drop(entries[i]);
}

//===- StagedCopies.h - Staged operands that are still good ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_SIMULATOR_KERNELS_STAGEDCOPIES_H
#define NPU_LIB_SIMULATOR_KERNELS_STAGEDCOPIES_H

#include "Copy.h"

namespace npu::kernels {

/// Keeps the operands that were staged last, until the bytes of SRAM that they
/// were made from are written. Weights that stay in SRAM while a layer steps
/// through its rows are thus rearranged once, and not for each row.
class StagedCopies {
public:
  /// Returns what `copies` make of the operand at `address`. It stays in place
  /// for the next two calls. `copies` must live as long as `this`.
  const std::byte *get(const CopyList &copies, const std::byte *sram,
                       int64_t address, Buffer &scratch);

  void invalidate(ByteRange written);

private:
  struct Entry {
    const CopyList *copies;
    int64_t address;
    ByteRange source;
    /// The value of `numUses` when it was last asked for.
    uint64_t lastUse;
    Buffer buffer;
  };

  /// Removes `entry`, whose place the last entry takes, and keeps its buffer.
  void drop(Entry &entry);

  uint64_t numUses = 0;
  std::vector<Entry> entries;
  /// The last is the likeliest to be in the host's cache.
  std::vector<Buffer> spares;
};

} // namespace npu::kernels

#endif // NPU_LIB_SIMULATOR_KERNELS_STAGEDCOPIES_H

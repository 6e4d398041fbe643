//===- Copy.h - Copies between views --------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_SIMULATOR_KERNELS_COPY_H
#define NPU_LIB_SIMULATOR_KERNELS_COPY_H

#include "Buffer.h"
#include "CopyKernels.h"

namespace npu::kernels {

/// Returns whether converting elements leaves their bits as they are.
bool isVerbatim(npu_type to, npu_type from, int64_t zeroPoint);

/// Copies from one operand to another that it does not overlap. They are worked
/// out once, and can then run at any addresses.
class CopyList {
public:
  /// Adds a copy between views of any layouts. Integers are extended, less
  /// `zeroPoint`, and truncated. Floats convert to or from f32. The rest of a
  /// pack that is partly copied may be zeroed.
  void addCopy(const View &to, const View &from, const PerLoop &extents,
               int64_t zeroPoint = 0);
  /// Adds a copy from one element of `type`, which has the low bytes of `bits`.
  void addFill(const View &to, uint64_t bits, npu_type type,
               const PerLoop &extents, int64_t zeroPoint = 0);

  void run(std::byte *to, const std::byte *from, Buffer &scratch) const;

  bool empty() const { return passes.empty(); }
  /// All that the copies read, and all that they write.
  ByteRange getSource() const { return source; }
  ByteRange getDestination() const { return destination; }
  /// The memory that the list itself takes.
  size_t getMemorySize() const;

  /// Equal lists make the same of the same source.
  bool operator==(const CopyList &other) const {
    return passes == other.passes;
  }

private:
  enum class Place { Operand, Scratch, Bits };

  struct Pass {
    void run(std::byte *to, const std::byte *from, size_t depth) const;
    bool operator==(const Pass &) const = default;

    CopyKernel kernel;
    /// From the innermost out. There are at least the two of the kernel.
    std::vector<CopyLoop> loops;
    Place toPlace, fromPlace;
    int64_t toOffset, fromOffset, zeroPoint;
    uint64_t bits = 0;
  };

  void addPass(Place toPlace, const View &to, Place fromPlace, const View &from,
               const PerLoop &extents, int64_t zeroPoint);

  /// Adds one pass that fills packs of bytes from planes, if that is the copy.
  bool tryAddPacks(const View &to, const View &from, PerLoop extents,
                   int64_t zeroPoint);

  std::vector<Pass> passes;
  ByteRange source, destination, scratchRange;
};

} // namespace npu::kernels

#endif // NPU_LIB_SIMULATOR_KERNELS_COPY_H

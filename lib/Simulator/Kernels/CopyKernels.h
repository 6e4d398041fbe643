//===- CopyKernels.h - The inner loops of a copy --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_SIMULATOR_KERNELS_COPYKERNELS_H
#define NPU_LIB_SIMULATOR_KERNELS_COPYKERNELS_H

#include "View.h"

namespace npu::kernels {

struct CopyLoop {
  bool operator==(const CopyLoop &) const = default;

  int64_t extent = 1;
  int64_t toStride = 0;
  int64_t fromStride = 0;
};

/// Runs the two innermost loops of a copy. The two sides do not overlap.
using CopyKernel = void (*)(std::byte *to, const std::byte *from,
                            CopyLoop inner, CopyLoop outer, int64_t zeroPoint);

/// Returns the kernel that converts elements, at any strides. Both types are
/// integers, or both are floats and one is f32.
CopyKernel getConvertKernel(npu_type to, npu_type from);

/// The least extent of either loop of a transposition.
constexpr int64_t kMinTransposeExtent = 4;

/// Returns the kernel that moves 32-bit words from a source that is contiguous
/// along the outer loop to a destination that is contiguous along the inner.
CopyKernel getTransposeKernel();

/// Returns its counterpart for 2 bytes, where the inner loop fills
/// one word and the destination is contiguous along both loops.
CopyKernel getInterleaveKernel();

/// Returns the kernel that makes a word of the up to four bytes of the inner
/// loop, and zeros. Along the outer loop the words are contiguous, and the
/// source takes each byte or every other. It converts as it goes.
CopyKernel getPackKernel(int64_t step);

} // namespace npu::kernels

#endif // NPU_LIB_SIMULATOR_KERNELS_COPYKERNELS_H

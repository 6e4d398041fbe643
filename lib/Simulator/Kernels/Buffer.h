//===- Buffer.h - Memory that kernels work in -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_SIMULATOR_KERNELS_BUFFER_H
#define NPU_LIB_SIMULATOR_KERNELS_BUFFER_H

#include "npu/Machine/Arithmetic.h"
#include "npu/Simulator/MatrixEngine.h"

#include <cstddef>
#include <cstdint>
#include <vector>

namespace npu::kernels {

/// Aligned memory, which the matrix engine may overread.
class Buffer {
public:
  /// Returns room for `sizeBytes`, which holds what it last held, or zeros.
  std::byte *reserve(int64_t sizeBytes) {
    size_t numLines =
        ceilDiv(sizeBytes + MatrixEngine::kOverreadBytes, sizeof(CacheLine));
    if (lines.size() < numLines)
      lines.resize(numLines);
    return getData();
  }

  std::byte *getData() { return reinterpret_cast<std::byte *>(lines.data()); }

private:
  struct alignas(64) CacheLine {
    std::byte bytes[64];
  };
  std::vector<CacheLine> lines;
};

} // namespace npu::kernels

#endif // NPU_LIB_SIMULATOR_KERNELS_BUFFER_H

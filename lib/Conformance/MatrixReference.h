//===- MatrixReference.h - What a matrix command means --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_CONFORMANCE_MATRIXREFERENCE_H
#define NPU_LIB_CONFORMANCE_MATRIXREFERENCE_H

// Plain loops that share nothing with the simulator's kernels, which they test.

#include "npu/Machine/Commands.h"

#include <array>
#include <cstddef>
#include <vector>

namespace npu::conformance {

using Index = std::array<int64_t, NPU_NUM_LOOPS>;
using Loops = std::vector<int>;
using Sram = std::vector<std::byte>;

inline Loops getOutputLoops() {
  return {NPU_LOOP_N, NPU_LOOP_D, NPU_LOOP_H,
          NPU_LOOP_W, NPU_LOOP_G, NPU_LOOP_F};
}

inline bool isFloat(uint32_t type) { return type >= NPU_TYPE_F16; }
int getSizeBytes(uint32_t type);

/// An IEEE format, converted by arithmetic rather than by moving bits.
struct FloatFormat {
  explicit FloatFormat(uint32_t type);

  float decode(uint64_t bits) const;
  uint64_t encode(float value) const;

  int signShift, fractionBits, minExponent;
  uint64_t one, infinity;
};

uint64_t load(const Sram &sram, const npu_matrix_operand &operand,
              const Index &index);
void store(Sram &sram, const npu_matrix_operand &operand, const Index &index,
           uint64_t bits);

/// Calls `body` at each point of `loops`, the last of which is the innermost.
template <typename Body>
void forEach(const Loops &loops, const int32_t *extents, Index index,
             const Body &body) {
  for (auto loop = loops.rbegin(); loop != loops.rend();) {
    body(index);
    loop = loops.rbegin();
    for (; loop != loops.rend() && ++index[*loop] == extents[*loop]; ++loop)
      index[*loop] = 0;
  }
}

/// Returns `sram` as `command` leaves it.
Sram execute(const npu_matrix_command &command, const Sram &sram);

} // namespace npu::conformance

#endif // NPU_LIB_CONFORMANCE_MATRIXREFERENCE_H

//===- SramUse.h - What SRAM holds, and when ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_COMPILER_SRAMUSE_H
#define NPU_LIB_COMPILER_SRAMUSE_H

#include "npu/Simulator/Timeline.h"

namespace npu {

/// A range of SRAM, from the start of the command that fills it to the end of
/// the last that reads it.
struct SramTile {
  enum class Contents : uint8_t {
    Constant,
    Loaded,
    MatrixResult,
    VectorResult
  };

  int64_t begin;
  int64_t end;
  Span span;
  /// The layer of the command that fills it, as its header has it.
  uint32_t layer;
  Contents contents;
};

/// Follows the commands of a run through SRAM. A strided operand takes up its
/// gaps too. No two tiles hold the same byte in the same cycle.
std::vector<SramTile> findSramTiles(const Timeline &timeline);

} // namespace npu

#endif // NPU_LIB_COMPILER_SRAMUSE_H

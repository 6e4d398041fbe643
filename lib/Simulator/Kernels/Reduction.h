//===- Reduction.h - The kernels that accumulate --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_SIMULATOR_KERNELS_REDUCTION_H
#define NPU_LIB_SIMULATOR_KERNELS_REDUCTION_H

#include "View.h"

namespace npu::kernels {

/// What a lane of an operand holds. A lane is as wide as its accumulator.
enum class Format {
  F32,
  I32,
  I64,
  Bytes, ///< A u8 of the input, and an i32 of the filter that would fit an i16.
  Pairs, ///< Two i16 channels, summed in i32.
  Quads  ///< Four channels, u8 of the input and i8 of the filter, likewise.
};

/// What the lanes of a vector lie along. The input does not depend on the
/// output channel, nor the filter on the pixel, so these are broadcast.
enum class LaneKind { Filters, Groups, Pixels };

/// Computes a matrix of outputs, a row of which is contiguous:
///
///   output[row, lane] = init[row, lane] + sum over taps, in order, of
///       input[row + tap, lane] * filter[tap, lane]
///
/// Each output has one accumulator, so floats do not depend on how the matrix
/// is tiled. Operands may be read up to a vector past their last lane.
struct Reduction {
  /// Offsets in bytes into the input, the init and the output.
  using Row = std::array<int64_t, 3>;
  /// Offsets in bytes into the input and the filter.
  using Tap = std::array<int64_t, 2>;

  const std::vector<Row> &rows;
  const std::vector<Tap> &taps;
  int64_t numLanes;
  const std::byte *input;
  const std::byte *filter;
  const std::byte *init;
  std::byte *output;
  /// What `Bytes` and `Quads` subtract from each input. It is 0 otherwise.
  int32_t inputZeroPoint;
};

using ReductionKernel = void (*)(const Reduction &);

/// Returns the kernel for `operation`. `Pairs` and `Quads` exist only along
/// filters, and `Bytes` and pools only along groups and pixels.
ReductionKernel getReductionKernel(npu_matrix_operation operation,
                                   Format format, LaneKind laneKind);

struct HostFeatures {
  int64_t vectorBytes;
  bool hasQuads;
};

HostFeatures getHostFeatures();

} // namespace npu::kernels

#endif // NPU_LIB_SIMULATOR_KERNELS_REDUCTION_H

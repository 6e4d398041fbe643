//===- RandomCommand.h - Matrix commands of every form --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_CONFORMANCE_RANDOMCOMMAND_H
#define NPU_LIB_CONFORMANCE_RANDOMCOMMAND_H

#include "MatrixReference.h"

namespace npu::conformance {

using Types = std::vector<uint32_t>;

enum class Severity {
  /// Small, in one layout, and with floats whose sums are exact in any order.
  Ordinary,
  /// With any strides, extreme amounts, NaN and denormals.
  Extreme
};

struct RandomCommand {
  npu_matrix_command command = {};
  /// Holds its operands.
  Sram sram;
};

/// Successive seeds go through the operations.
RandomCommand makeRandomCommand(unsigned seed, const Types &operandTypes,
                                const Types &resultTypes, Severity severity);

} // namespace npu::conformance

#endif // NPU_LIB_CONFORMANCE_RANDOMCOMMAND_H

//===- Reductions.h - What the body of a reduction computes ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_DIALECT_REDUCTIONS_H
#define NPU_DIALECT_REDUCTIONS_H

// Each function takes the body of a reduction. Its first `numInputs` arguments
// are the inputs. The accumulators follow, one for each value that it yields.

#include "mlir/IR/Block.h"

#include <array>
#include <optional>

namespace npu {

/// Returns true if lanes may share the points of one accumulator. That holds if
/// each accumulator is a sum, a product, an extreme, the position of an
/// extreme, or a bitwise and, or or xor, of terms that no accumulator affects.
bool mayReorder(mlir::Block &body, unsigned numInputs);

/// If `body` adds the product of two inputs to an accumulator, returns their
/// positions. The factors may be cast, and may have zero points.
std::optional<std::array<unsigned, 2>> findSummedFactors(mlir::Block &body,
                                                         unsigned numInputs);

} // namespace npu

#endif // NPU_DIALECT_REDUCTIONS_H

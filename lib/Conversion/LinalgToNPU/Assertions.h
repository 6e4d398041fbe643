//===- Assertions.h - Keeps assertions out of the engines' way ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_CONVERSION_LINALGTONPU_ASSERTIONS_H
#define NPU_LIB_CONVERSION_LINALGTONPU_ASSERTIONS_H

#include "npu/Machine/Target.h"

#include "mlir/IR/Block.h"

namespace npu {

/// Rewrites the ops of `block` so that none loses its engine to an assertion.
///
/// - An assertion that constants show to hold is erased.
/// - The matrix engine cannot assert, so the assertions of a convolution, a
///   pool or a product move to elementwise ops of their own.
/// - So do those of an op without results, since a command needs an output.
void fitAssertions(mlir::Block &block, const Target &target);

} // namespace npu

#endif // NPU_LIB_CONVERSION_LINALGTONPU_ASSERTIONS_H

//===- Wrapping.h - Resolves windows that wrap ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_TRANSFORMS_WRAPPING_H
#define NPU_LIB_TRANSFORMS_WRAPPING_H

#include "npu/Dialect/NPU.h"

namespace npu {

/// Calls `emit` with commands that together do what `op` does with the constant
/// amounts of `state`, and in which only a matrix command's input wraps.
void splitAtWraps(CommandOpInterface op, CommandState state,
                  llvm::function_ref<void(CommandState &)> emit);

/// Returns true if the command has no elements in `state`, and so no pieces.
bool isEmpty(CommandOpInterface op, const CommandState &state);

} // namespace npu

#endif // NPU_LIB_TRANSFORMS_WRAPPING_H

//===- HostFallback.h - Leaves an op to the host --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_CONVERSION_LINALGTONPU_HOSTFALLBACK_H
#define NPU_LIB_CONVERSION_LINALGTONPU_HOSTFALLBACK_H

#include "TensorStore.h"

namespace npu {

/// Emits an `npu.host` that runs `op`, and sets the views of its results. Fails
/// with an error if it has an operand or a result that no buffer can hold.
mlir::LogicalResult emitHostOp(TensorStore &store, mlir::Operation *op,
                               llvm::StringRef reason);

} // namespace npu

#endif // NPU_LIB_CONVERSION_LINALGTONPU_HOSTFALLBACK_H

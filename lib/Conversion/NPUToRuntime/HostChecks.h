//===- HostChecks.h - What the body of a host op may hold -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_CONVERSION_NPUTORUNTIME_HOSTCHECKS_H
#define NPU_LIB_CONVERSION_NPUTORUNTIME_HOSTCHECKS_H

#include "npu/Dialect/NPU.h"

namespace npu {

/// Checks that upstream can lower the body of `op`, that it reaches memory only
/// in ways that are checked or clamped, and that its work is within the limits.
mlir::LogicalResult checkHostBody(HostOp op);

} // namespace npu

#endif // NPU_LIB_CONVERSION_NPUTORUNTIME_HOSTCHECKS_H

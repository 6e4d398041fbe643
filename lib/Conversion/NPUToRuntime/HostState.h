//===- HostState.h - What a host function tells the runtime ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_CONVERSION_NPUTORUNTIME_HOSTSTATE_H
#define NPU_LIB_CONVERSION_NPUTORUNTIME_HOSTSTATE_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace npu {

class AssertionSet;

/// What the fields of a C struct are aligned to on every control processor.
constexpr unsigned kFieldAlignBytes = 4;

/// Makes an `npu_host_function` of what `createHostFunction` returns. It gives
/// the function its `npu_host_state`, and makes it leave there the ops that it
/// ran in loops whose trips data decides, and the first assertion that failed.
void addHostState(mlir::func::FuncOp function, AssertionSet &assertions);

/// Returns the `npu_host_state` of such a function, or null for any other. The
/// function is no longer recognised afterwards.
mlir::Value takeHostState(mlir::func::FuncOp function);

/// Builds code that is true until an assertion has failed or a stop has been
/// requested.
mlir::Value createIsRunning(mlir::ImplicitLocOpBuilder &b, mlir::Value state);

} // namespace npu

#endif // NPU_LIB_CONVERSION_NPUTORUNTIME_HOSTSTATE_H

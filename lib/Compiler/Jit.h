//===- Jit.h - Compiles the LLVM dialect for this process -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_COMPILER_JIT_H
#define NPU_LIB_COMPILER_JIT_H

#include "mlir/ExecutionEngine/ExecutionEngine.h"
#include "mlir/IR/BuiltinOps.h"

namespace npu {

/// Compiles `module`, whose large constants are used where they lie and so must
/// outlive the engine. With `optimize` LLVM's optimiser runs, which plain loops
/// need and vector kernels do not. Returns null after emitting an error.
std::unique_ptr<mlir::ExecutionEngine> compileForHost(mlir::ModuleOp module,
                                                      bool optimize);

/// Returns the bytes of a global that holds a resource, if `op` is one.
std::optional<llvm::ArrayRef<char>> getResourceBytes(mlir::Operation *op);

} // namespace npu

#endif // NPU_LIB_COMPILER_JIT_H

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

/// What LLVM's optimiser does, which plain loops need and vector kernels do
/// not.
enum class Optimization {
  None,
  /// No loop is unrolled or vectorised, which halves the time to compile.
  Quick,
  Full
};

/// Compiles `module`, whose large constants are used where they lie and so must
/// outlive the engine. Returns null after emitting an error.
std::unique_ptr<mlir::ExecutionEngine> compileForHost(mlir::ModuleOp module,
                                                      Optimization level);

/// Returns the bytes of a global that holds a resource, if `op` is one.
std::optional<llvm::ArrayRef<char>> getResourceBytes(mlir::Operation *op);

} // namespace npu

#endif // NPU_LIB_COMPILER_JIT_H

//===- Offload.h - Compiles the marked functions of a module --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_COMPILER_OFFLOAD_H
#define NPU_LIB_COMPILER_OFFLOAD_H

#include "mlir/Pass/PassManager.h"

namespace npu {

/// Returns the pass that runs `compilation` on a module of its own for each
/// function marked `npu.offload`, and gives the function the body of the
/// wrapper that this leaves.
std::unique_ptr<mlir::Pass> createOffloadPass(mlir::OpPassManager compilation);

} // namespace npu

#endif // NPU_LIB_COMPILER_OFFLOAD_H

//===- Kernels.h - Compiles vector bodies ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_CONVERSION_NPUTORUNTIME_KERNELS_H
#define NPU_LIB_CONVERSION_NPUTORUNTIME_KERNELS_H

#include "npu/Machine/Commands.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace npu {

/// What a kernel is specialised for: the role of each operand of `command`, and
/// how it moves along the lanes.
std::string getKernelVariant(const npu_vector_command &command);

/// Creates an `npu_kernel` that runs `body`, on vectors, for any command of the
/// same variant as `command`.
mlir::func::FuncOp createKernel(mlir::OpBuilder &builder, mlir::Location loc,
                                llvm::StringRef name, mlir::Block &body,
                                const npu_vector_command &command);

} // namespace npu

#endif // NPU_LIB_CONVERSION_NPUTORUNTIME_KERNELS_H

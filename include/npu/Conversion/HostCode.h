//===- HostCode.h - Upstream ops as code for the host ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_CONVERSION_HOSTCODE_H
#define NPU_CONVERSION_HOSTCODE_H

#include "npu/Dialect/MemoryMap.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Pass/PassManager.h"

namespace npu {

/// Creates a function that takes the buffers of a run, and runs a copy of
/// `body`. It reads the tensors or scalars that the body takes from `inputs`,
/// and writes those that its terminator has to `outputs`.
mlir::func::FuncOp createHostFunction(mlir::OpBuilder &builder,
                                      mlir::Location loc, llvm::StringRef name,
                                      mlir::Block &body,
                                      llvm::ArrayRef<Address> inputs,
                                      llvm::ArrayRef<Address> outputs);

/// Creates the pass that makes the long loops of each `npu_host_function` end
/// once an assertion has failed or a stop is requested. The loops must be `scf`
/// ops on buffers.
std::unique_ptr<mlir::Pass> createStopLoopsPass();

/// Adds upstream's plain lowering of a module of such functions, of kernels and
/// of the host's own functions, to the LLVM dialect. Transcendentals become
/// polynomials.
void addLLVMLowering(mlir::OpPassManager &passes);

} // namespace npu

#endif // NPU_CONVERSION_HOSTCODE_H

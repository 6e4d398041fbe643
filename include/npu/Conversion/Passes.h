//===- Passes.h - The passes into and out of npu --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_CONVERSION_PASSES_H
#define NPU_CONVERSION_PASSES_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace npu {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "npu/Conversion/Passes.h.inc"

/// What the passes do. One that fails has emitted an error.
void sinkDequantizations(mlir::func::FuncOp function);
void foldBatchNorms(mlir::func::FuncOp function);
mlir::LogicalResult convertLinalgToNPU(mlir::func::FuncOp function,
                                       bool allowHost = true);
mlir::LogicalResult convertNPUToRuntime(mlir::func::FuncOp function,
                                        bool dryRun = true);

mlir::LogicalResult emitWrappers(mlir::ModuleOp module);

} // namespace npu

#endif // NPU_CONVERSION_PASSES_H

//===- Normalize.h - The steps of preparation -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_TRANSFORMS_NORMALIZE_H
#define NPU_LIB_TRANSFORMS_NORMALIZE_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/PassManager.h"

namespace npu {

/// Adds the passes that lower all of TOSA but `tosa.apply_scale`.
void addTosaLowering(mlir::OpPassManager &passes);

/// Replaces with `scf` loops each linalg op that leaves elements of its result
/// unwritten, or writes one at several points of a parallel loop. Fails with an
/// error if such an op leaves its operands.
mlir::LogicalResult expandIrregularWrites(mlir::func::FuncOp function);

/// Canonicalises `function`, which spreads static shapes through it, and
/// rewrites the tensor ops that later passes know only in another form.
void normalize(mlir::func::FuncOp function);

/// Returns true if TFLite's converter to TOSA made `module`.
bool isFromTflite(mlir::ModuleOp module);
/// That converter lets a quantisation wrap around, where TFLite saturates.
/// Mends this in TOSA.
void saturateQuantizations(mlir::func::FuncOp function);
/// Upstream lowers a resize of integers with a division that truncates, and so
/// extrapolates before the first row and column. Mends this in linalg.
void floorResizePositions(mlir::func::FuncOp function);

} // namespace npu

#endif // NPU_LIB_TRANSFORMS_NORMALIZE_H

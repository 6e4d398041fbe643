//===- Normalize.h - The steps of preparation -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_TRANSFORMS_NORMALIZE_H
#define NPU_LIB_TRANSFORMS_NORMALIZE_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/PatternMatch.h"

namespace npu {

/// Returns false for a tensor type with a dynamic size or rank.
bool isStatic(mlir::Type type);

/// Adds the patterns that spread static shapes from op to op.
void addShapeRefinement(mlir::RewritePatternSet &patterns);

/// Makes the integer tensors of `function` signless, as linalg needs them.
void dropSigns(mlir::func::FuncOp function);

/// Lowers all of TOSA but `tosa.apply_scale`, with the meaning that its
/// specification gives it. The tensors must be signless.
mlir::LogicalResult lowerTosa(mlir::func::FuncOp function);

/// Adds the patterns that lower the TOSA ops that upstream lowers wrongly.
void addOwnTosaLowerings(mlir::RewritePatternSet &patterns);

/// Replaces with `scf` loops each linalg op that leaves elements of its result
/// unwritten, or writes one at several points of a parallel loop. Fails with an
/// error if such an op leaves its operands.
mlir::LogicalResult expandIrregularWrites(mlir::func::FuncOp function);

/// Spreads static shapes through `function`, folds its constants, and rewrites
/// the ops that later passes know only in another form.
void normalize(mlir::func::FuncOp function);

/// Returns true if TFLite's converter to TOSA made `module`.
bool isFromTflite(mlir::ModuleOp module);
/// That converter lets a quantisation wrap around, where TFLite saturates.
/// Mends this in TOSA.
void saturateQuantizations(mlir::func::FuncOp function);

} // namespace npu

#endif // NPU_LIB_TRANSFORMS_NORMALIZE_H

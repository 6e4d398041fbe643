//===- FitToEngines.h - Rewrites ops so that engines take them ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_CONVERSION_LINALGTONPU_FITTOENGINES_H
#define NPU_LIB_CONVERSION_LINALGTONPU_FITTOENGINES_H

#include "npu/Machine/Target.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace npu {

/// Rewrites the ops that no engine takes as they are, or only wastefully, with
/// the functions below.
void fitToEngines(mlir::Block &block, const Target &target);

/// Rewrites a sum of products that the matrix engine cannot run into one that
/// it may, with elementwise ops and reshapes around it.
void bringToMatrixForm(mlir::RewriterBase &rewriter, mlir::linalg::LinalgOp op);

/// If the input of a convolution or a pool is a smaller tensor among copies of
/// one constant, rewrites the op to read that tensor through a plain padding.
/// A transposed convolution, whose input is spread out with zeros, becomes one
/// convolution for each phase of its output, with the taps that meet no zeros.
void skipFiller(mlir::RewriterBase &rewriter, mlir::linalg::LinalgOp op);

/// If the tables of `op` are too large, replaces it where it can with ops that
/// each need a slice of them.
void splitTables(mlir::RewriterBase &rewriter, mlir::linalg::GenericOp op,
                 const Target &target);

} // namespace npu

#endif // NPU_LIB_CONVERSION_LINALGTONPU_FITTOENGINES_H

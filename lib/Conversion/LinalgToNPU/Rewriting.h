//===- Rewriting.h - Builds linalg on tensors -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_CONVERSION_LINALGTONPU_REWRITING_H
#define NPU_LIB_CONVERSION_LINALGTONPU_REWRITING_H

#include "Movement.h"

namespace npu {

mlir::Value createEmpty(mlir::OpBuilder &builder, mlir::Location loc,
                        llvm::ArrayRef<int64_t> shape, mlir::Type elementType);
mlir::Value createSlice(mlir::OpBuilder &builder, mlir::Location loc,
                        mlir::Value tensor, const Box &box);
mlir::Value createInsertion(mlir::OpBuilder &builder, mlir::Location loc,
                            const Piece &piece, mlir::Value whole);
mlir::Value createTranspose(mlir::OpBuilder &builder, mlir::Location loc,
                            mlir::Value tensor,
                            llvm::ArrayRef<int64_t> permutation);

/// Builds an op that computes a `resultType` element by element, from inputs
/// that `maps` index by its dimensions.
mlir::Value createPointwise(
    mlir::OpBuilder &builder, mlir::Location loc, mlir::ShapedType resultType,
    mlir::ValueRange inputs, llvm::ArrayRef<mlir::AffineMap> maps,
    llvm::function_ref<mlir::Value(mlir::OpBuilder &, mlir::ValueRange)>
        compute);

/// Builds a constant of `values`, one for each point of the `channels`: the
/// extents of some parallel loops of `op`, and 1 for the others. Returns it
/// with its map from the dimensions of the result of `op`.
std::pair<mlir::Value, mlir::AffineMap>
createVector(mlir::OpBuilder &builder, mlir::linalg::LinalgOp op,
             llvm::ArrayRef<int64_t> channels, llvm::ArrayRef<float> values);

/// Returns `op` itself, or the generic op that has taken its place.
mlir::linalg::GenericOp generalize(mlir::RewriterBase &rewriter,
                                   mlir::linalg::LinalgOp op);

/// Returns true if each index of an operand is one loop or 0.
bool hasPlainMap(mlir::linalg::LinalgOp op, mlir::OpOperand &operand);

/// Returns a copy of `op` that visits only a `box` of its loops. Its operands
/// are slices and need plain maps, except that `given` takes `replacement`.
mlir::linalg::GenericOp createPart(mlir::RewriterBase &rewriter,
                                   mlir::linalg::GenericOp op, const Box &box,
                                   mlir::OpOperand *given = nullptr,
                                   mlir::Value replacement = {});

/// Returns the box of the result of `op` that a box of its loops gives.
Box getResultBox(mlir::linalg::LinalgOp op, const Box &loops);

/// Erases the ops of `block`, and of the bodies in it, that nothing needs.
void eraseDeadOps(mlir::Block &block);

} // namespace npu

#endif // NPU_LIB_CONVERSION_LINALGTONPU_REWRITING_H

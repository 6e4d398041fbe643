//===- Movement.h - Recognises ops that only move elements ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_CONVERSION_LINALGTONPU_MOVEMENT_H
#define NPU_LIB_CONVERSION_LINALGTONPU_MOVEMENT_H

#include "LinearMap.h"

namespace npu {

/// Returns true for an op whose result has the elements of its first operand,
/// in the same order.
bool isReshape(mlir::Operation *op);

/// Returns true if each point of `op` gives one element of its one result.
bool isPointwise(mlir::linalg::LinalgOp op);

/// Returns true if `op` is pointwise, and takes the elements of `operand` in
/// the order in which it gives those of its result.
bool keepsOrder(mlir::linalg::LinalgOp op, mlir::OpOperand &operand);

/// Returns the one use of the one result of `op`, if it is by a linalg op that
/// takes an element of its own at each point.
mlir::OpOperand *findPointwiseUse(mlir::Operation *op);

/// Returns the attribute of a constant of any dialect, or null if it has none
/// of its own type, as poison has not.
mlir::TypedAttr getConstantValue(mlir::Value value);

/// Returns the value that the body of `op` gives for its first result.
mlir::Value getYielded(mlir::linalg::LinalgOp op);

/// Returns the operand whose element `value` is in the body of `op`, or null.
mlir::OpOperand *getOperandOf(mlir::linalg::LinalgOp op, mlir::Value value);

/// If `op` only permutes the dimensions of a tensor, returns that operand.
mlir::OpOperand *matchPermutation(mlir::Operation *op);

/// If all that `op` does is extract from a tensor outside, returns that op.
mlir::tensor::ExtractOp matchExtraction(mlir::Operation *op);

/// Returns true if the slice is static, and none of its steps runs backwards.
bool isForwardSlice(mlir::OffsetSizeAndStrideOpInterface op);

/// Returns true if `pad` adds static amounts of one value, constant or not.
bool isUniformPadding(mlir::tensor::PadOp pad);

/// Returns the value that `pad` pads with, or null unless it is one constant.
mlir::TypedAttr getConstantPadding(mlir::tensor::PadOp pad);

/// Static offsets, sizes and steps along dimensions or loops.
struct Box {
  static Box getWhole(llvm::ArrayRef<int64_t> shape);
  static Box of(mlir::OffsetSizeAndStrideOpInterface op);

  bool intersects(const Box &other) const;

  llvm::SmallVector<int64_t> offsets, sizes, steps;
};

/// A tensor that lies in a box of a larger one, or a scalar that fills it.
struct Piece {
  mlir::Value value;
  Box box;
};

/// A tensor that is one piece, and one constant everywhere else.
struct Spread {
  Piece piece;
  mlir::TypedAttr filler;
};

/// Matches a padding with a constant, or an insertion into a tensor of one.
std::optional<Spread> matchSpread(mlir::Value tensor);

/// A tensor that is made of others, later ones over earlier ones.
struct Assembly {
  /// What lies under the pieces, or null if they cover the tensor.
  mlir::Value background;
  llvm::SmallVector<Piece> pieces;
};

/// Returns true if `op` only serves as the destination of the next of a chain
/// of insertions, which is what TOSA's concatenation becomes.
bool isOverwritten(mlir::Operation *op);

/// Matches a concatenation, a uniform padding, or the last of a chain of
/// insertions.
std::optional<Assembly> matchAssembly(mlir::Operation *op);

} // namespace npu

#endif // NPU_LIB_CONVERSION_LINALGTONPU_MOVEMENT_H

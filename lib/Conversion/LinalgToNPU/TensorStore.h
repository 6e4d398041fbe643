//===- TensorStore.h - Where each tensor's elements are -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_CONVERSION_LINALGTONPU_TENSORSTORE_H
#define NPU_LIB_CONVERSION_LINALGTONPU_TENSORSTORE_H

#include "Destinations.h"

#include "npu/Dialect/Builders.h"

namespace npu {

/// Knows the view of each value of a function, and emits the layers that move
/// elements where a view will not do.
class TensorStore {
public:
  explicit TensorStore(mlir::OpBuilder &builder,
                       Destinations destinations = Destinations())
      : builder(builder), destinations(std::move(destinations)) {}

  void set(mlir::Value value, TensorView view) {
    views[value] = std::move(view);
  }
  /// A padded tensor is built only now, since its user may not need it.
  TensorView get(mlir::Value value);

  /// If `value` is a narrower tensor extended, returns the view of that.
  TensorView getUnextended(mlir::Value value);
  void setUndefined(mlir::Value value);
  /// Sets the view of the result of an op that only names, fills or moves
  /// elements, or computes a few from constants. Fails for any other op.
  mlir::LogicalResult define(mlir::Operation *op);

  /// Sets and returns the view that `result` is to be written to by a layer
  /// whose other operands are `used`.
  TensorView place(mlir::Value result,
                   llvm::ArrayRef<LetteredBuffer> used = {});
  /// Returns true if layers write neighbouring elements of `buffer` by turns. A
  /// transfer for each element is slow, so it must be free to change its
  /// layout.
  bool isInterleaved(mlir::Value buffer) const {
    return interleaved.contains(buffer);
  }

  /// Allocates a dense tensor. Its buffer has no dimensions of size 1.
  TensorView allocate(mlir::Location loc, llvm::ArrayRef<int64_t> shape,
                      mlir::Type elementType);
  void copy(mlir::Location loc, const TensorView &from, const TensorView &to);
  /// A copy of a constant is a constant.
  TensorView copyToNew(mlir::Location loc, const TensorView &view);
  TensorView makeDense(mlir::Location loc, const TensorView &view) {
    return view.isDense() ? view : copyToNew(loc, view);
  }

  /// Returns a buffer with the shape of `view`, which may not be a splat.
  mlir::Value getBuffer(mlir::Location loc, const TensorView &view);
  /// Returns `view`, whose dimensions have `letters`, as an operand: in the
  /// order in which they lie, and without those along which it does not vary,
  /// unless their letters are in `kept`.
  LetteredBuffer getOperand(mlir::Location loc, const TensorView &view,
                            llvm::StringRef letters, llvm::StringRef kept = "");

  /// Returns the name that `loc` has, or else one made of `kind`.
  std::string getLayerName(mlir::Location loc, llvm::StringRef kind);

  mlir::OpBuilder &builder;

private:
  mlir::LogicalResult definePointwise(mlir::linalg::LinalgOp op);
  /// If `op` reads `element` from a tensor, at indices that are linear in its
  /// loops, returns its view by loop.
  std::optional<TensorView> getByLoop(mlir::linalg::LinalgOp op,
                                      mlir::Value element);
  TensorView buildAssembled(mlir::Operation *op);
  std::optional<TensorView> getDestination(mlir::Value tensor);

  llvm::DenseMap<mlir::Value, TensorView> views;
  llvm::DenseMap<mlir::Value, TensorView> unextended;
  Destinations destinations;
  /// The buffer for each root of `destinations`.
  llvm::DenseMap<mlir::Value, mlir::Value> wholes;
  /// The tensors that have been copied to their destinations.
  llvm::DenseSet<mlir::Value> delivered;
  llvm::DenseSet<mlir::Value> interleaved;
  unsigned numLayers = 0;
};

/// The letters of loops that have no role.
constexpr llvm::StringLiteral kPlainLetters = "ijklmnopqabcefuvxyz";

/// Allocates the buffer that one command of a layer passes to the next. It has
/// no dimensions of size 1.
LetteredBuffer createAccumulator(mlir::OpBuilder &builder, mlir::Location loc,
                                 llvm::StringRef letters,
                                 llvm::ArrayRef<int64_t> shape,
                                 mlir::Type elementType);

} // namespace npu

#endif // NPU_LIB_CONVERSION_LINALGTONPU_TENSORSTORE_H

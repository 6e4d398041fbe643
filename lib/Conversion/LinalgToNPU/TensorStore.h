//===- TensorStore.h - Where each tensor's elements are -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_CONVERSION_LINALGTONPU_TENSORSTORE_H
#define NPU_LIB_CONVERSION_LINALGTONPU_TENSORSTORE_H

#include "VectorMatch.h"

#include "npu/Dialect/Builders.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace npu {

/// A tensor, or a scalar, as strides over a buffer in DRAM or as one repeated
/// value. Amounts are in elements.
struct TensorView {
  static TensorView getSplat(llvm::ArrayRef<int64_t> shape,
                             mlir::TypedAttr value);
  static TensorView getDense(mlir::Value buffer, llvm::ArrayRef<int64_t> shape);

  /// Returns a dense view that has no buffer yet.
  static TensorView getLayout(llvm::ArrayRef<int64_t> shape,
                              mlir::Type elementType);

  bool isEmpty() const { return llvm::is_contained(shape, 0); }
  bool isDense() const;
  /// Returns true if one element stands for several.
  bool isBroadcast() const;

  /// Returns the view whose dimensions are loops of the given extents, and
  /// whose element at a point is this view's at the point's image under `map`.
  TensorView index(const LinearMap &map, llvm::ArrayRef<int64_t> extents) const;
  TensorView slice(llvm::ArrayRef<int64_t> offsets,
                   llvm::ArrayRef<int64_t> sizes,
                   llvm::ArrayRef<int64_t> steps = {}) const;
  /// Fails if no strides give the elements that shape in the same order.
  mlir::FailureOr<TensorView> reshape(llvm::ArrayRef<int64_t> newShape) const;

  mlir::Type elementType;
  /// Null for a splat.
  mlir::Value root;
  mlir::TypedAttr splat;
  int64_t offset = 0;
  llvm::SmallVector<int64_t> shape;
  llvm::SmallVector<int64_t> strides;
};

/// Elements, and the place in a layout where they go.
struct Part {
  TensorView from;
  TensorView to;
};

/// Returns those `letters` of its dimensions along which `view` varies, in the
/// order in which they lie.
std::string getStoredOrder(const TensorView &view, llvm::StringRef letters);

/// Returns the value that `pad` pads with, or null unless it is one constant.
mlir::TypedAttr getConstantPadding(mlir::tensor::PadOp pad);

/// Returns true if `pad` adds static amounts of one value, constant or not.
bool isUniformPadding(mlir::tensor::PadOp pad);

/// Knows the view of each value of a function, and emits the layers that move
/// elements where a view will not do.
class TensorStore {
public:
  explicit TensorStore(mlir::OpBuilder &builder) : builder(builder) {}

  void set(mlir::Value value, TensorView view) {
    views[value] = std::move(view);
  }
  /// A padded tensor is built only now, since its user may not need it.
  TensorView get(mlir::Value value);

  /// If `value` is a narrower tensor extended, returns the view of that.
  TensorView getUnextended(mlir::Value value);
  /// Sets the view of the result of an op that only fills or rearranges, or
  /// fails if the op does more.
  mlir::LogicalResult defineAsView(const VectorMatch &match);
  /// Likewise for an op that only extracts from a tensor, at indices that are
  /// linear in its loops. That is how front ends reverse one.
  mlir::LogicalResult defineAsExtraction(mlir::linalg::LinalgOp op);

  /// Allocates a dense tensor. Its buffer has no dimensions of size 1.
  TensorView allocate(mlir::Location loc, llvm::ArrayRef<int64_t> shape,
                      mlir::Type elementType);
  void copy(mlir::Location loc, const TensorView &from, const TensorView &to);
  /// Returns a new tensor with `layout` that holds `parts`, later ones over
  /// earlier ones. If they are constants, so is the tensor.
  TensorView assemble(mlir::Location loc, const TensorView &layout,
                      llvm::ArrayRef<Part> parts);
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
  TensorView buildPadded(mlir::tensor::PadOp pad);

  llvm::DenseMap<mlir::Value, TensorView> views;
  llvm::DenseMap<mlir::Value, TensorView> unextended;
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

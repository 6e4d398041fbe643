//===- TensorView.h - A tensor as strides over a buffer -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_CONVERSION_LINALGTONPU_TENSORVIEW_H
#define NPU_LIB_CONVERSION_LINALGTONPU_TENSORVIEW_H

#include "LinearMap.h"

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
  bool variesAlong(unsigned dim) const {
    return shape[dim] > 1 && strides[dim] != 0;
  }
  /// Returns true if the two have the same elements of one buffer, in order.
  bool isSameAs(const TensorView &other) const;

  /// Returns the view whose dimensions are loops of the given extents, and
  /// whose element at a point is this view's at the point's image under `map`.
  TensorView index(const LinearMap &map, llvm::ArrayRef<int64_t> extents) const;
  /// Returns the view that repeats each dimension of size 1 to fill `newShape`.
  TensorView broadcast(llvm::ArrayRef<int64_t> newShape) const;
  /// Undoes `index` for a `map` that only permutes loops, or drops them.
  TensorView project(mlir::AffineMap map) const;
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

/// Returns the shape of a tensor, and none for a scalar.
llvm::ArrayRef<int64_t> getShape(mlir::Type type);

/// Returns those `letters` of its dimensions along which `view` varies, in the
/// order in which they lie.
std::string getStoredOrder(const TensorView &view, llvm::StringRef letters);
/// Returns the view that has those of its `letters` that are in `order`.
TensorView getOrdered(const TensorView &view, llvm::StringRef letters,
                      llvm::StringRef order);

} // namespace npu

#endif // NPU_LIB_CONVERSION_LINALGTONPU_TENSORVIEW_H

//===- TensorView.cpp - A tensor as strides over a buffer -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TensorView.h"

#include "npu/Dialect/Buffers.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace npu;

TensorView TensorView::getSplat(ArrayRef<int64_t> shape, TypedAttr value) {
  return {value.getType(),
          Value(),
          value,
          0,
          SmallVector<int64_t>(shape),
          SmallVector<int64_t>(shape.size())};
}

TensorView TensorView::getLayout(ArrayRef<int64_t> shape, Type elementType) {
  return {elementType,
          Value(),
          TypedAttr(),
          0,
          SmallVector<int64_t>(shape),
          computeSuffixProduct(shape)};
}

TensorView TensorView::getDense(Value buffer, ArrayRef<int64_t> shape) {
  TensorView view = getLayout(shape, getElementTypeOrSelf(buffer));
  view.root = buffer;
  return view;
}

bool TensorView::isDense() const {
  return root && getStridedType(shape, strides, elementType, {})
                     .getLayout()
                     .isIdentity();
}

bool TensorView::isBroadcast() const {
  return !root || llvm::any_of(llvm::zip_equal(shape, strides), [](auto dim) {
    return std::get<0>(dim) > 1 && std::get<1>(dim) == 0;
  });
}

bool TensorView::isSameAs(const TensorView &other) const {
  return root && root == other.root && offset == other.offset &&
         shape == other.shape &&
         llvm::all_of(llvm::seq(shape.size()), [&](size_t dim) {
           return shape[dim] == 1 || strides[dim] == other.strides[dim];
         });
}

TensorView TensorView::index(const LinearMap &map,
                             ArrayRef<int64_t> extents) const {
  TensorView view = *this;
  view.shape.assign(extents);
  view.strides.assign(extents.size(), 0);
  for (auto [index, stride] : llvm::zip_equal(map, strides)) {
    view.offset += index.constant * stride;
    for (auto [loopStride, coefficient] :
         llvm::zip_equal(view.strides, index.coefficients))
      loopStride += coefficient * stride;
  }
  return view;
}

TensorView TensorView::broadcast(ArrayRef<int64_t> newShape) const {
  TensorView view = *this;
  view.shape.assign(newShape);
  for (auto [size, stride] : llvm::zip_equal(shape, view.strides))
    stride = size == 1 ? 0 : stride;
  return view;
}

TensorView TensorView::project(AffineMap map) const {
  TensorView view = *this;
  view.shape.clear();
  view.strides.clear();
  for (AffineExpr index : map.getResults()) {
    auto loop = dyn_cast<AffineDimExpr>(index);
    view.shape.push_back(loop ? shape[loop.getPosition()] : 1);
    view.strides.push_back(loop ? strides[loop.getPosition()] : 0);
  }
  return view;
}

TensorView TensorView::slice(ArrayRef<int64_t> offsets, ArrayRef<int64_t> sizes,
                             ArrayRef<int64_t> steps) const {
  TensorView view = *this;
  view.shape.assign(sizes);
  view.offset += linearize(offsets, strides);
  for (auto [stride, step, size] : llvm::zip(view.strides, steps, sizes))
    stride *= size > 1 ? step : 1;
  return view;
}

FailureOr<TensorView> TensorView::reshape(ArrayRef<int64_t> newShape) const {
  TensorView view = *this;
  view.shape.assign(newShape);
  view.strides.assign(newShape.size(), 0);
  // From the inside out, new dimensions use up runs of evenly spaced elements.
  int64_t old = shape.size(), left = 1, stride = 0;
  for (int64_t dim = newShape.size() - 1; dim >= 0; --dim) {
    while (left % newShape[dim]) {
      if (shape[--old] == 1)
        continue;
      if (left == 1)
        stride = strides[old];
      else if (strides[old] != left * stride)
        return failure();
      left *= shape[old];
    }
    view.strides[dim] = stride;
    stride *= newShape[dim];
    left /= newShape[dim];
  }
  return view;
}

ArrayRef<int64_t> npu::getShape(Type type) {
  auto shaped = dyn_cast<ShapedType>(type);
  return shaped ? shaped.getShape() : ArrayRef<int64_t>();
}

std::string npu::getStoredOrder(const TensorView &view, StringRef letters) {
  SmallVector<std::pair<int64_t, char>> dims;
  for (auto [letter, size, stride] :
       llvm::zip_equal(letters, view.shape, view.strides))
    if (size != 1 && stride != 0)
      dims.emplace_back(-stride, letter);
  llvm::sort(dims);
  auto ordered = llvm::make_second_range(dims);
  return {ordered.begin(), ordered.end()};
}

TensorView npu::getOrdered(const TensorView &view, StringRef letters,
                           StringRef order) {
  TensorView ordered = view;
  ordered.shape = llvm::map_to_vector(
      order, [&](char letter) { return view.shape[letters.rfind(letter)]; });
  ordered.strides = llvm::map_to_vector(
      order, [&](char letter) { return view.strides[letters.rfind(letter)]; });
  return ordered;
}

//===- View.cpp - Strided walks over arrays -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "View.h"

#include "mlir/IR/Diagnostics.h"

using namespace mlir;
using namespace npu;
using namespace npu::reference;

View View::repeating(ArrayRef<int64_t> sizes) {
  return {0, Shape(sizes), Shape(sizes.size())};
}

View View::of(ArrayRef<int64_t> shape) {
  View view = repeating(shape);
  int64_t stride = 1;
  for (size_t dim = shape.size(); dim--; stride *= shape[dim])
    view.strides[dim] = stride;
  return view;
}

View View::slice(ArrayRef<int64_t> starts, ArrayRef<int64_t> newSizes,
                 ArrayRef<int64_t> steps) const {
  View part{locate(starts), Shape(newSizes), strides};
  for (auto [stride, step] : llvm::zip(part.strides, steps))
    stride *= step;
  return part;
}

View View::select(ArrayRef<int64_t> loops) const {
  View selected{offset};
  for (int64_t loop : loops)
    selected.insertLoop(selected.sizes.size(), sizes[loop], strides[loop]);
  return selected;
}

void View::insertLoop(size_t position, int64_t size, int64_t stride) {
  sizes.insert(sizes.begin() + position, size);
  strides.insert(strides.begin() + position, stride);
}

int64_t View::locate(ArrayRef<int64_t> point) const {
  int64_t cell = offset;
  for (size_t loop = 0; loop < point.size(); ++loop)
    cell += point[loop] * strides[loop];
  return cell;
}

void reference::transfer(const Array &from, const View &fromView, Array &to,
                         const View &toView,
                         function_ref<Cell(Cell, Cell)> combine) {
  ArrayRef<int64_t> outer = fromView.sizes;
  int64_t length = 1, fromStride = 0, toStride = 0;
  if (!outer.empty()) {
    length = outer.consume_back();
    fromStride = fromView.strides.back();
    toStride = toView.strides.back();
  }
  ArrayRef<Cell> sources = from.getCells();
  MutableArrayRef<Cell> targets = to.edit();
  for (Odometer row(outer); row; ++row) {
    int64_t fromStart = fromView.locate(*row), toStart = toView.locate(*row);
    for (int64_t i = 0; i < length; ++i) {
      Cell source = sources[fromStart + i * fromStride];
      Cell &target = targets[toStart + i * toStride];
      target = combine ? combine(target, source) : source;
    }
  }
}

Array reference::read(const Array &array, const View &view) {
  Array result(array.getElementType(), view.sizes);
  result.isWide = array.isWide;
  transfer(array, view, result, View::of(view.sizes));
  return result;
}

void reference::place(const Array &part, Array &whole,
                      ArrayRef<int64_t> starts) {
  transfer(part, View::of(part.getShape()), whole,
           View::of(whole.getShape()).slice(starts, part.getShape()));
}

Array reference::pad(const Array &array, ArrayRef<int64_t> low,
                     ArrayRef<int64_t> high, Cell fill) {
  Shape shape(array.getShape());
  for (auto [size, before, after] : llvm::zip_equal(shape, low, high))
    size += before + after;
  if (shape == array.getShape())
    return array;
  Array padded(array.getElementType(), shape, fill);
  padded.isWide = array.isWide;
  place(array, padded, low);
  return padded;
}

FailureOr<Array> reference::concatenate(Location loc, ArrayRef<Array> parts,
                                        int64_t axis) {
  Shape shape(parts.front().getShape());
  for (const Array &part : parts.drop_front()) {
    Shape other(part.getShape());
    other[axis] = shape[axis];
    if (other != shape)
      return emitMisfit(loc, parts.front().getShape(), part.getShape());
    shape[axis] += part.getShape()[axis];
  }
  Array whole(parts.front().getElementType(), shape);
  Shape starts(shape.size());
  for (const Array &part : parts) {
    place(part, whole, starts);
    starts[axis] += part.getShape()[axis];
  }
  return whole;
}

FailureOr<Array> reference::reshape(Location loc, const Array &array,
                                    ArrayRef<int64_t> shape) {
  if (llvm::any_of(shape, [](int64_t size) { return size < 0; }) ||
      llvm::product_of(shape) != array.size())
    return emitMisfit(loc, array.getShape(), shape);
  return array.reshape(shape);
}

LogicalResult reference::emitMisfit(Location loc, ArrayRef<int64_t> first,
                                    ArrayRef<int64_t> second) {
  return emitError(loc) << "in the reference, the shapes [" << first
                        << "] and [" << second
                        << "] do not fit this op; give the arguments shapes "
                           "that fit the model";
}

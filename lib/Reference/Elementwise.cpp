//===- Elementwise.cpp - Functions of the elements of arrays --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Elementwise.h"

#include "View.h"

using namespace mlir;
using namespace npu;
using namespace npu::reference;

FailureOr<Array> reference::detail::broadcast(Location loc, Type type,
                                              MutableArrayRef<Array> operands) {
  Shape shape;
  for (const Array &operand : operands) {
    if (int64_t missing = operand.getRank() - shape.size(); missing > 0)
      shape.insert(shape.begin(), missing, 1);
    for (auto [size, own] :
         llvm::zip_equal(MutableArrayRef(shape).take_back(operand.getRank()),
                         operand.getShape())) {
      if (size == 1)
        size = own;
      else if (own != 1 && own != size)
        return emitMisfit(loc, shape, operand.getShape());
    }
  }

  Array result(type, shape);
  for (Array &operand : operands) {

    result.isWide |= operand.isWide && isHalf(type);
    if (operand.size() == 1 || operand.size() == result.size())
      continue;
    View own = View::of(operand.getShape()), view = View::repeating(shape);
    size_t first = shape.size() - operand.getRank();
    for (auto [dim, size] : llvm::enumerate(own.sizes))
      view.strides[first + dim] = size == 1 ? 0 : own.strides[dim];
    operand = read(operand, view);
  }
  return result;
}

FailureOr<Array> reference::locateCells(Location loc, ArrayRef<int64_t> shape,
                                        ArrayRef<Array> indices) {
  if (llvm::is_contained(shape, 0))
    return emitError(loc, "in the reference, this indexes a tensor that has no "
                          "elements");
  Type type = IndexType::get(loc.getContext());
  FailureOr<Array> cells = Array(type, {});
  for (size_t dim = 0; dim < shape.size() && succeeded(cells); ++dim)
    cells = compute(loc, type, {*cells, indices[dim]},
                    [size = shape[dim]](int64_t outer, int64_t index) {
                      return outer * size + clampIndex(index, size);
                    });
  return cells;
}

Array reference::gather(const Array &array, const Array &offsets,
                        int64_t base) {
  Array result(array.getElementType(), offsets.getShape());
  result.isWide = array.isWide;
  ArrayRef<Cell> cells = array.getCells();
  llvm::transform(offsets.getCells(), result.edit().begin(),
                  [&](int64_t offset) { return cells[base + offset]; });
  return result;
}

//===- Array.cpp - The values of the reference ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Reference/Array.h"

#include "Numbers.h"

using namespace mlir;
using namespace npu::reference;

Array::Array(Type elementType, ArrayRef<int64_t> shape, Cell fill)
    : elementType(elementType), shape(shape),
      cells(std::make_shared<Cells>(llvm::product_of(shape), fill)) {}

size_t Array::getElementBytes(Type elementType) {
  return std::bit_ceil((getWidth(elementType) + 7) / 8);
}

Array Array::fromBytes(Type elementType, ArrayRef<int64_t> shape,
                       ArrayRef<char> bytes) {
  Array array(elementType, shape);
  Format format(elementType);
  size_t elementBytes = getElementBytes(elementType);
  for (Cell &cell : array.edit()) {
    uint64_t bits = 0;
    for (size_t byte = 0; byte < elementBytes; ++byte)
      bits |= uint64_t(uint8_t(bytes[byte])) << 8 * byte;
    cell = format.decode(bits);
    bytes = bytes.drop_front(elementBytes);
  }
  return array;
}

void Array::toBytes(MutableArrayRef<char> bytes) const {
  Format format(elementType);
  size_t elementBytes = getElementBytes(elementType);
  bool hasSign = !isReal(elementType) && !elementType.isUnsignedInteger() &&
                 !elementType.isInteger(1);
  for (Cell cell : getCells()) {
    uint64_t bits = hasSign ? cell : format.encode(cell);
    for (size_t byte = 0; byte < elementBytes; ++byte)
      bytes[byte] = char(bits >> 8 * byte);
    bytes = bytes.drop_front(elementBytes);
  }
}

MutableArrayRef<Cell> Array::edit() {
  if (cells.use_count() > 1)
    cells = std::make_shared<Cells>(*cells);
  return *cells;
}

Array Array::reshape(ArrayRef<int64_t> newShape) const {
  assert(llvm::product_of(newShape) == size() && "the shape does not fit");
  Array reshaped = *this;
  reshaped.shape.assign(newShape);
  return reshaped;
}

//===- Array.h - The values of the reference ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_REFERENCE_ARRAY_H
#define NPU_REFERENCE_ARRAY_H

#include "mlir/IR/Types.h"

#include <memory>

namespace npu::reference {

/// One element. An integer is extended by its sign, whatever its type, so an i1
/// that is true is -1. A float is the bits of a double that has its value.
using Cell = int64_t;
using Shape = llvm::SmallVector<int64_t, 4>;

/// A tensor in row-major order, or a scalar, whose shape is empty. Copies share
/// their elements until one of them is edited.
class Array {
public:
  Array() = default;
  Array(mlir::Type elementType, llvm::ArrayRef<int64_t> shape, Cell fill = 0);

  /// Reads elements that each take `getElementBytes` little-endian bytes.
  static Array fromBytes(mlir::Type elementType, llvm::ArrayRef<int64_t> shape,
                         llvm::ArrayRef<char> bytes);
  /// Writes them in the same form.
  void toBytes(llvm::MutableArrayRef<char> bytes) const;
  /// Returns the least power of two of bytes that holds an element.
  static size_t getElementBytes(mlir::Type elementType);

  mlir::Type getElementType() const { return elementType; }
  llvm::ArrayRef<int64_t> getShape() const { return shape; }
  int64_t getRank() const { return shape.size(); }
  int64_t size() const { return cells->size(); }
  Cell front() const { return cells->front(); }
  llvm::ArrayRef<Cell> getCells() const { return *cells; }
  llvm::MutableArrayRef<Cell> edit();

  /// Returns the same elements in a shape that has as many.
  Array reshape(llvm::ArrayRef<int64_t> newShape) const;

  /// Whether the elements have the precision of f32 although their type has 16
  /// bits, as those of a sum do.
  bool isWide = false;
  /// Whether a 16-bit float other than a constant went into the elements.
  bool isAfterHalf = false;

private:
  using Cells = llvm::SmallVector<Cell, 1>;

  mlir::Type elementType;
  Shape shape;
  std::shared_ptr<Cells> cells;
};

using Arrays = llvm::SmallVector<Array, 2>;

} // namespace npu::reference

#endif // NPU_REFERENCE_ARRAY_H

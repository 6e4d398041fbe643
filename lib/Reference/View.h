//===- View.h - Strided walks over arrays ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_REFERENCE_VIEW_H
#define NPU_LIB_REFERENCE_VIEW_H

#include "npu/Reference/Array.h"

#include "mlir/IR/Location.h"

namespace npu::reference {

/// Counts through the points of a nest of loops, the last loop fastest:
///
///     for (Odometer point(sizes); point; ++point)
class Odometer {
public:
  explicit Odometer(llvm::ArrayRef<int64_t> sizes)
      : sizes(sizes), point(sizes.size()),
        isDone(llvm::is_contained(sizes, 0)) {}

  explicit operator bool() const { return !isDone; }
  llvm::ArrayRef<int64_t> operator*() const { return point; }
  int64_t operator[](size_t loop) const { return point[loop]; }
  void operator++() {
    for (size_t loop = sizes.size(); loop--; point[loop] = 0)
      if (++point[loop] < sizes[loop])
        return;
    isDone = true;
  }

private:
  Shape sizes, point;
  bool isDone;
};

/// A nest of loops over the cells of an array. The point `p` stands for the
/// cell `offset + p[0] * strides[0] + p[1] * strides[1] + ...`.
struct View {
  /// Returns the view of all of an array, with a loop for each dimension.
  static View of(llvm::ArrayRef<int64_t> shape);
  /// Returns a view with a loop for each of `sizes` that stays on one cell.
  static View repeating(llvm::ArrayRef<int64_t> sizes);

  /// Keeps `newSizes` points of each loop, which begin at `starts` and are
  /// `steps` apart, or adjacent if there are no steps.
  View slice(llvm::ArrayRef<int64_t> starts, llvm::ArrayRef<int64_t> newSizes,
             llvm::ArrayRef<int64_t> steps = {}) const;
  /// Returns the view of just these `loops`, in their order.
  View select(llvm::ArrayRef<int64_t> loops) const;
  void insertLoop(size_t position, int64_t size, int64_t stride);
  /// `point` may leave out loops at the end.
  int64_t locate(llvm::ArrayRef<int64_t> point) const;

  int64_t offset = 0;
  Shape sizes, strides;
};

/// Sets each cell of `toView` to what `combine` makes of it and of the cell of
/// `fromView` at the same point, in the order of the points. Without `combine`,
/// it copies.
void transfer(const Array &from, const View &fromView, Array &to,
              const View &toView,
              llvm::function_ref<Cell(Cell, Cell)> combine = nullptr);

/// Returns the cells of `view` as an array whose shape is its sizes.
Array read(const Array &array, const View &view);

/// Copies `part` into `whole`, with its first element at `starts`.
void place(const Array &part, Array &whole, llvm::ArrayRef<int64_t> starts);

/// Returns `array` with `low` and `high` more elements of `fill` in each
/// dimension.
Array pad(const Array &array, llvm::ArrayRef<int64_t> low,
          llvm::ArrayRef<int64_t> high, Cell fill);

/// Joins `parts` along `axis`. Their other sizes must be equal.
mlir::FailureOr<Array> concatenate(mlir::Location loc,
                                   llvm::ArrayRef<Array> parts, int64_t axis);

/// Returns `array` in `shape`, which must have as many elements.
mlir::FailureOr<Array> reshape(mlir::Location loc, const Array &array,
                               llvm::ArrayRef<int64_t> shape);

/// Emits the error that these two shapes do not fit an op.
mlir::LogicalResult emitMisfit(mlir::Location loc,
                               llvm::ArrayRef<int64_t> first,
                               llvm::ArrayRef<int64_t> second);

} // namespace npu::reference

#endif // NPU_LIB_REFERENCE_VIEW_H

//===- Elementwise.h - Functions of the elements of arrays ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_REFERENCE_ELEMENTWISE_H
#define NPU_LIB_REFERENCE_ELEMENTWISE_H

#include "Numbers.h"

#include "mlir/IR/Operation.h"
#include "mlir/IR/TypeUtilities.h"

namespace npu::reference {

namespace detail {

/// Reads an operand as the type that a function takes it in.
template <typename T>
class Reader {
public:
  explicit Reader(const Array &array)
      : cells(array.getCells().data()), step(array.size() != 1),
        mask(llvm::maxUIntN(getWidth(array.getElementType()))) {}

  T operator[](size_t index) const {
    Cell cell = cells[index * step];
    if constexpr (std::is_same_v<T, double>)
      return toReal(cell);
    else if constexpr (std::is_same_v<T, uint64_t>)
      return cell & mask;
    else
      return cell;
  }

private:
  const Cell *cells;
  size_t step;
  uint64_t mask;
};

/// Returns an array for the result of a function of `operands`, and makes each
/// of them either a single element or an array of the same size.
mlir::FailureOr<Array> broadcast(mlir::Location loc, mlir::Type type,
                                 llvm::MutableArrayRef<Array> operands);

template <typename Fn, typename... Readers>
void fill(llvm::MutableArrayRef<Cell> cells, Fn fn, Readers... readers) {
  for (size_t i = 0, count = cells.size(); i < count; ++i) {
    auto value = fn(readers[i]...);
    if constexpr (std::is_floating_point_v<decltype(value)>)
      cells[i] = toCell(value);
    else
      cells[i] = value;
  }
}

} // namespace detail

/// Returns what `fn` makes of each element of the first few `operands`, rounded
/// or wrapped to `type`. Shapes are broadcast as in NumPy.
///
/// The parameters of `fn` say how it reads the operands: `double` for a float,
/// `int64_t` for an integer with a sign, `uint64_t` for one without, and
/// `bool`.
template <typename Fn>
mlir::FailureOr<Array> compute(mlir::Location loc, mlir::Type type,
                               llvm::ArrayRef<Array> operands, Fn fn) {
  using Traits = llvm::function_traits<Fn>;
  llvm::SmallVector<Array, 3> inputs(operands.take_front(Traits::num_args));
  mlir::FailureOr<Array> result = detail::broadcast(loc, type, inputs);
  if (mlir::failed(result))
    return result;
  [&]<size_t... I>(std::index_sequence<I...>) {
    detail::fill(
        result->edit(), fn,
        detail::Reader<typename Traits::template arg_t<I>>(inputs[I])...);
  }(std::make_index_sequence<Traits::num_args>());
  Format(*result).fit(result->edit());
  return result;
}

/// Returns the element type of the first result of `op`.
inline mlir::Type getResultType(mlir::Operation *op) {
  return mlir::getElementTypeOrSelf(op->getResult(0));
}

/// Computes the first result of `op`.
template <typename Fn>
mlir::FailureOr<Array> compute(mlir::Operation *op,
                               llvm::ArrayRef<Array> operands, Fn fn) {
  return compute(op->getLoc(), getResultType(op), operands, fn);
}

/// Returns which cells of an array of `shape` the `indices`, one array for each
/// dimension, stand for.
mlir::FailureOr<Array> locateCells(mlir::Location loc,
                                   llvm::ArrayRef<int64_t> shape,
                                   llvm::ArrayRef<Array> indices);

/// Returns the cells of `array` that are `offsets` after the cell `base`.
Array gather(const Array &array, const Array &offsets, int64_t base = 0);

} // namespace npu::reference

#endif // NPU_LIB_REFERENCE_ELEMENTWISE_H

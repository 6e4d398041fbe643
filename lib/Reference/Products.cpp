//===- Products.cpp - Sums of products ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// Nearly all the work of a network is here. Any such nest of loops is a batch
// of matrix products, whose rows, columns and terms lie at offsets that are
// listed once.

#include "Products.h"

#include "Numbers.h"

using namespace mlir;
using namespace npu;
using namespace npu::reference;

namespace {
struct Factor {
  const Cell *cells;
  const View *view;
};

/// The loops of a nest, by what they move through.
struct Roles {
  /// Both factors and the sums.
  Shape batch;
  /// The sums, and only the left factor.
  Shape rows;
  /// The sums, and only the right factor.
  Shape columns;
  /// The terms of one sum.
  Shape terms;
};
} // namespace

/// Lists how far each point of `loops` is from the start of `view`.
static std::vector<int64_t> listOffsets(const View &view,
                                        ArrayRef<int64_t> loops) {
  View part = view.select(loops);
  std::vector<int64_t> offsets;
  for (Odometer point(part.sizes); point; ++point)
    offsets.push_back(part.locate(*point) - part.offset);
  return offsets;
}

template <typename T>
static T load(Cell cell) {
  if constexpr (std::is_floating_point_v<T>)
    return T(toReal(cell));
  else
    return T(cell);
}

template <typename T>
static Cell store(T value) {
  if constexpr (std::is_floating_point_v<T>)
    return toCell(value);
  else
    return Cell(value);
}

/// Computes in the type `T`.
template <typename T>
static void multiply(Factor lhs, Factor rhs, Cell *sums, const View &sumView,
                     const Roles &roles) {
  constexpr size_t kMaxColumns = 64;
  std::vector<int64_t> lhsRows = listOffsets(*lhs.view, roles.rows),
                       sumRows = listOffsets(sumView, roles.rows),
                       rhsColumns = listOffsets(*rhs.view, roles.columns),
                       sumColumns = listOffsets(sumView, roles.columns),
                       lhsTerms = listOffsets(*lhs.view, roles.terms),
                       rhsTerms = listOffsets(*rhs.view, roles.terms);
  View lhsBatch = lhs.view->select(roles.batch),
       rhsBatch = rhs.view->select(roles.batch),
       sumBatch = sumView.select(roles.batch);
  // A few columns of the right factor, with those of each term side by side.
  std::vector<T> panel;
  std::array<T, kMaxColumns> partial;
  for (Odometer batch(sumBatch.sizes); batch; ++batch) {
    const Cell *left = lhs.cells + lhsBatch.locate(*batch),
               *right = rhs.cells + rhsBatch.locate(*batch);
    Cell *matrix = sums + sumBatch.locate(*batch);
    for (size_t first = 0; first < sumColumns.size(); first += kMaxColumns) {
      size_t count = std::min(kMaxColumns, sumColumns.size() - first);
      panel.clear();
      for (int64_t term : rhsTerms)
        for (int64_t column : ArrayRef(rhsColumns).slice(first, count))
          panel.push_back(load<T>(right[term + column]));

      for (auto [lhsRow, sumRow] : llvm::zip_equal(lhsRows, sumRows)) {
        for (size_t i = 0; i < count; ++i)
          partial[i] = load<T>(matrix[sumRow + sumColumns[first + i]]);
        const T *factors = panel.data();
        for (int64_t term : lhsTerms) {
          T factor = load<T>(left[lhsRow + term]);
          for (size_t i = 0; i < count; ++i)
            partial[i] += factor * factors[i];
          factors += count;
        }
        for (size_t i = 0; i < count; ++i)
          matrix[sumRow + sumColumns[first + i]] = store(partial[i]);
      }
    }
  }
}

void reference::addProducts(const Array &lhs, const View &lhsView,
                            const Array &rhs, const View &rhsView, Array &sums,
                            const View &sumView) {
  Type type = sums.getElementType();
  sums.isWide = isHalf(type);
  if (llvm::is_contained(sumView.sizes, 0))
    return;
  Roles roles;
  for (auto [loop, stride] : llvm::enumerate(sumView.strides))
    (!stride                  ? roles.terms
     : !rhsView.strides[loop] ? roles.rows
     : !lhsView.strides[loop] ? roles.columns
                              : roles.batch)
        .push_back(loop);

  // The innermost loop runs over the columns, so it pays to have many.
  Factor left{lhs.getCells().data(), &lhsView},
      right{rhs.getCells().data(), &rhsView};
  auto count = [&](ArrayRef<int64_t> loops) {
    return llvm::product_of(sumView.select(loops).sizes);
  };
  if (count(roles.columns) < std::min<int64_t>(count(roles.rows), 16)) {
    std::swap(left, right);
    std::swap(roles.rows, roles.columns);
  }

  bool isLong = getWidth(type) > 32;
  auto *kernel = isReal(type)
                     ? (isLong ? multiply<double> : multiply<float>)
                     : (isLong ? multiply<uint64_t> : multiply<uint32_t>);
  MutableArrayRef<Cell> cells = sums.edit();
  kernel(left, right, cells.data(), sumView, roles);
  if (!isReal(type))
    Format(type).fit(cells);
}

void reference::addTerms(const Array &terms, const View &termView, Array &sums,
                         const View &sumView) {
  Array one(terms.getElementType(), {}, isReal(terms) ? toCell(1.0) : 1);
  addProducts(terms, termView, one, View::repeating(termView.sizes), sums,
              sumView);
}

//===- Products.h - Sums of products --------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_REFERENCE_PRODUCTS_H
#define NPU_LIB_REFERENCE_PRODUCTS_H

#include "View.h"

namespace npu::reference {

/// Adds to each cell of `sumView` the product of the cells of the two other
/// views, at each point of the loops that all three share. The terms of one sum
/// are added in order. Only loops whose stride in `sumView` is 0 may reach a
/// sum twice. Sums of 16-bit floats become wide.
void addProducts(const Array &lhs, const View &lhsView, const Array &rhs,
                 const View &rhsView, Array &sums, const View &sumView);

/// Adds the cells of `termView` in the same way.
void addTerms(const Array &terms, const View &termView, Array &sums,
              const View &sumView);

} // namespace npu::reference

#endif // NPU_LIB_REFERENCE_PRODUCTS_H

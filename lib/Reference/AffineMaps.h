//===- AffineMaps.h - The values of affine expressions --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_REFERENCE_AFFINEMAPS_H
#define NPU_LIB_REFERENCE_AFFINEMAPS_H

#include "View.h"

#include "mlir/IR/AffineMap.h"

namespace npu::reference {

/// Returns the results of `map` for `operands`, which are its dimensions and
/// then its symbols. Each may be a scalar, or a row of points.
Arrays evaluate(mlir::AffineMap map, llvm::ArrayRef<Array> operands);

/// Returns the view through `map` of an array of `shape` from loops of `sizes`.
/// There is none if the map divides, or leaves the array.
std::optional<View> getView(mlir::AffineMap map, llvm::ArrayRef<int64_t> sizes,
                            llvm::ArrayRef<int64_t> shape);

} // namespace npu::reference

#endif // NPU_LIB_REFERENCE_AFFINEMAPS_H

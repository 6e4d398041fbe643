//===- TosaExtremum.h - TOSA's maxima and minima --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_REFERENCE_TOSAEXTREMUM_H
#define NPU_LIB_REFERENCE_TOSAEXTREMUM_H

#include "Numbers.h"

#include "mlir/Dialect/Tosa/IR/TosaOps.h"

namespace npu::reference {

/// The specification's `apply_max_s` or `apply_min_s` on the cells of one type.
class Extremum {
public:
  Extremum(mlir::Type type, bool isMaximum, mlir::tosa::NanPropagationMode mode)
      : width(getWidth(type)), isFloat(isReal(type)), isMaximum(isMaximum),
        ignoresNan(mode == mlir::tosa::NanPropagationMode::IGNORE) {}

  Cell operator()(Cell a, Cell b) const {
    if (!isFloat)
      return isMaximum ? std::max(a, b) : std::min(a, b);
    double x = toReal(a), y = toReal(b);
    if (ignoresNan)
      return toCell(isMaximum ? maximumNumber(x, y) : minimumNumber(x, y));
    return toCell(isMaximum ? maximum(x, y) : minimum(x, y));
  }

  /// Returns the value that every other replaces.
  Cell getIdentity() const {
    if (!isFloat)
      return isMaximum ? llvm::minIntN(width) : llvm::maxIntN(width);
    return toCell(ignoresNan ? NAN : isMaximum ? -INFINITY : INFINITY);
  }

private:
  unsigned width;
  bool isFloat, isMaximum, ignoresNan;
};

} // namespace npu::reference

#endif // NPU_LIB_REFERENCE_TOSAEXTREMUM_H
